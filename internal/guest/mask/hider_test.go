package mask_test

import (
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guest/mask"
)

func TestAHiderTakesEachTextByItself(t *testing.T) {
	t.Parallel()
	hide := mask.Hider([]string{"swordfish"})

	got := []string{hide("a swordfish"), hide("swordfish"), hide("a sword"), hide("fish"), hide("")}

	check.Equal(t, "texts", got, []string{"a ***", "***", "a sword", "fish", ""})
}
