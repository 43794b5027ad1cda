package kernel_test

import (
	"testing"
	"time"
)

const sweepOften = 2 * time.Millisecond

func TestATimerFiresOnceAndOnlyWhenDue(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{sweepEvery: sweepOften})
	n.create("a")
	n.tell(remind{Book: "a", Timer: "far", Note: "too early", Delay: never})

	n.tell(remind{Book: "a", Timer: "near", Note: "one", Delay: 10 * time.Millisecond})
	n.awaitNotes("a", "one")

	n.tell(remind{Book: "a", Timer: "near", Note: "two", Delay: 10 * time.Millisecond})
	n.awaitNotes("a", "one", "two")
	if got := n.count(`SELECT count(*) FROM outbox`); got != 1 {
		t.Errorf("%d timers are left, want only the far one", got)
	}
}

func TestATimerSurvivesARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(setup{})
	n.create("a")
	n.tell(remind{Book: "a", Timer: "alarm", Note: "rang", Delay: never})
	n.Stop()

	w.exec(`UPDATE outbox SET due_at = due_at - interval '2 days'`)

	w.start(setup{}).awaitNotes("a", "rang")
	w.wantEmptyOutbox()
}

func TestAReplacedTimerNeverFires(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{sweepEvery: sweepOften})
	n.create("a")
	n.tell(remind{Book: "a", Timer: "alarm", Note: "old", Delay: never})

	n.tell(remind{Book: "a", Timer: "alarm", Note: "new"})

	n.awaitNotes("a", "new")
	n.wantEmptyOutbox()
}

func TestATimerThatIsReplacedOnItsWayNeverFires(t *testing.T) {
	t.Parallel()
	receiver := newGate()
	s := receiver.before("old")
	s.sweepEvery = sweepOften
	n := newWorld(t).start(s)
	n.create("a", "b")
	n.tell(remind{Book: "a", To: "b", Timer: "alarm", Note: "old"})
	receiver.await(t)

	n.tell(remind{Book: "a", To: "b", Timer: "alarm", Note: "new"})
	receiver.open()

	n.awaitNotes("b", "new")
	n.wantEmptyOutbox()
}
