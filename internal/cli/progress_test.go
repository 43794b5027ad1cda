package cli

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestTheSpinnerKeepsOutOfOtherOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		s := &spinner{to: &screen}
		tick := func() {
			time.Sleep(spinnerPace)
			synctest.Wait()
		}
		s.show("Quick")
		s.stop()
		s.show("Slow")
		tick()
		fmt.Fprint(s.above(&screen), "half")
		tick()
		fmt.Fprint(s.above(&screen), " a line\n")
		s.show("Slower")
		tick()
		s.stop()
		tick()
		check.Equal(t, "the screen", strings.ReplaceAll(screen.String(), clearLine, "|"), "|⠋ Slow|half a line\n|⠹ Slower|")
	})
}
