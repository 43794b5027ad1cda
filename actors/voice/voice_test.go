package voice

import (
	"testing"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestAnOutageDoesNotUseUpTheRefusals(t *testing.T) {
	t.Parallel()
	var s state
	s.speak(&kernel.Step{}, message.Speak{Standing: &message.Standing{TaskID: "task_a"}})
	fail := func(times int, setback message.Setback) {
		for range times {
			s.spoken(&kernel.Step{}, message.Spoken{Round: s.Round, Setback: setback})
		}
	}
	refusal := message.Setback{Error: "not found", Refused: true}

	fail(3*maxRefusals, message.Setback{Error: "bad gateway"})
	fail(maxRefusals, refusal)
	check.Equal(t, "whether the status is still due", s.hasSomethingToSay(), true)
	fail(1, refusal)
	check.Equal(t, "whether it is after one refusal more", s.hasSomethingToSay(), false)
}
