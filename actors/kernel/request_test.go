package kernel_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestARepeatedIDHasOneEffectAndTheSameAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(setup{})
	n.create("a")
	first := write{Book: "a", Note: "one"}
	n.wantAnswer("key", first, 1)
	n.wantAnswer("", write{Book: "a", Note: "two"}, 2)

	n.wantAnswer("key", first, 1)
	n.Stop()
	w.start(setup{}).wantAnswer("key", first, 1)

	w.wantNotes("a", "one", "two")
}

func TestARepeatedIDThatHadNothingToDoStillHasNothing(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{})
	n.create("a")
	check.NoError(t, n.Tell(patient(t), kernel.Origin{ID: "key"}, erase{"a", "later"}))
	n.tell(write{Book: "a", Note: "later"})

	check.NoError(t, n.Tell(patient(t), kernel.Origin{ID: "key"}, erase{"a", "later"}))

	n.wantNotes("a", "later")
}

func TestAnIDBelongsToOneCommandOfOneActor(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{})
	n.create("a", "b")
	n.wantAnswer("key", write{Book: "a", Note: "one"}, 1)

	for _, other := range []kernel.Command{write{Book: "a", Note: "two"}, erase{"a", "one"}} {
		if err := n.Tell(patient(t), kernel.Origin{ID: "key"}, other); contracts.CodeOf(err) != contracts.CodeInvalid {
			t.Errorf("%+v under a used id = %v, want it refused as invalid", other, err)
		}
	}
	n.wantAnswer("key", write{Book: "b", Note: "elsewhere"}, 1)

	n.wantNotes("a", "one")
}

func TestACommandThatGoesWrongLeavesNoTrace(t *testing.T) {
	t.Parallel()
	for note, code := range map[string]contracts.Code{refused: contracts.CodeConflict, panicking: "", unencodable: "", forbidden: ""} {
		t.Run(note, func(t *testing.T) {
			t.Parallel()
			n := newWorld(t).start(setup{})
			n.create("a")
			n.tell(write{Book: "a", Note: "before"})

			err := n.Tell(patient(t), kernel.Origin{ID: "key"}, write{Book: "a", Note: note})
			if err == nil || errors.Is(err, kernel.ErrUnavailable) || contracts.CodeOf(err) != code {
				t.Fatalf("the answer is %v, want a final error with the code %q", err, code)
			}
			if strings.Contains(err.Error(), "goroutine") {
				t.Errorf("the caller is shown a stack: %v", err)
			}

			n.wantAnswer("key", write{Book: "a", Note: "after"}, 2)
			n.wantNotes("a", "before", "after")
			n.wantEvents("a", `1 noted "before"`, `2 noted "after"`)
		})
	}
}

type stray struct{ to kernel.Route }

func (s stray) Route() kernel.Route { return s.to }

func TestACommandThatNobodyHandlesIsAnError(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{})
	n.create("a")
	for want, to := range map[string]kernel.Route{
		"no actor is of this kind": {To: kernel.Kind("diary").At("a"), Name: "write"},
		"no handler has this name": route("a", "burn"),
	} {
		if err := n.try(stray{to}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v = %v, want %q", to, err, want)
		}
	}
}

func TestACallerCanLeaveACommandThatIsInHand(t *testing.T) {
	t.Parallel()
	slow := newGate()
	n := newWorld(t).start(slow.before("slow"))
	n.create("a")
	command := write{Book: "a", Note: "slow"}
	ctx, leave := context.WithCancel(t.Context())
	done := n.begin(ctx, kernel.Origin{ID: "key"}, command)
	slow.await(t)

	leave()
	if err := receive(t, done, "the caller to return"); !errors.Is(err, kernel.ErrUnavailable) {
		t.Errorf("the caller got %v, want ErrUnavailable", err)
	}

	slow.open()
	n.wantAnswer("key", command, 1)
	n.wantNotes("a", "slow")
}
