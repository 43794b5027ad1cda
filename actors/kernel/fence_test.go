package kernel_test

import (
	"testing"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestAStaleActivationCannotCommit(t *testing.T) {
	t.Parallel()
	w, deciding := newWorld(t), newGate()
	stale, other := w.start(deciding.before("overtaken")), w.start(setup{})
	stale.create("a")
	stale.tell(write{Book: "a", Note: "first"})
	done := stale.begin(patient(t), kernel.Origin{}, write{Book: "a", Note: "overtaken"})
	deciding.await(t)

	// An erasure has no event, so no seq collides, and only the fence stands in the way.
	other.tell(erase{"a", "first"})
	deciding.open()

	check.NoError(t, receive(t, done, "the retry"))
	w.wantNotes("a", "overtaken")
	w.wantEvents("a", `1 noted "first"`, `2 noted "overtaken"`)
}

func TestOneIDOnTwoNodesHasOneEffect(t *testing.T) {
	t.Parallel()
	w, deciding := newWorld(t), newGate()
	stale, other := w.start(deciding.before("raced")), w.start(setup{})
	stale.create("a")
	command := write{Book: "a", Note: "raced"}
	done := stale.begin(patient(t), kernel.Origin{ID: "key"}, command)
	deciding.await(t)

	other.wantAnswer("key", command, 1)
	deciding.open()

	check.NoError(t, receive(t, done, "the retry"))
	w.wantNotes("a", "raced")
}

func TestAStaleActivationCannotFindNothingToDo(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	stale, other := w.start(setup{}), w.start(setup{})
	stale.create("a")
	other.tell(write{Book: "a", Note: "unseen"})

	stale.tell(erase{"a", "unseen"})

	w.wantNotes("a")
}

func TestAStaleActivationLosesItsJobs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	jobs := newJobs(t)
	stale := w.start(jobs.setup())
	stale.create("a")
	stale.tell(owe{"a", "work"})
	run := jobs.next("work")
	w.start(newJobs(t).setup()).tell(report{"a", "work", "called off"})

	stale.Wake(notebookKind.At("a"))

	run.awaitCancel()
}
