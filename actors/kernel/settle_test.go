package kernel_test

import (
	"testing"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestSettleHoldsTheAnswerAndNotTheMailbox(t *testing.T) {
	t.Parallel()
	receiver := newGate()
	n := newWorld(t).start(receiver.before("two"))
	n.create("a", "b")
	done := n.begin(patient(t), kernel.Origin{Settle: true}, relay{Book: "a", To: "b", Notes: []string{"one", "two"}})
	receiver.await(t)

	n.tell(write{Book: "a", Note: "meanwhile"})
	if len(done) > 0 {
		t.Error("the answer came before the last letter was handled")
	}

	receiver.open()
	check.NoError(t, receive(t, done, "the answer"))
	n.wantNotes("b", "one", "two")
}

func TestSettleGivesUpOnAReceiverThatIsStuck(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{settleFor: time.Millisecond})
	n.create("a")

	check.NoError(t, n.Tell(patient(t), kernel.Origin{Settle: true}, relay{Book: "a", To: "late", Notes: []string{"one"}}))

	n.create("late")
	n.awaitNotes("late", "one")
}
