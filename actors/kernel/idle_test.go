package kernel_test

import (
	"sync"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
)

// stops returns a channel with news of a notebook's activations that have stopped.
func (n *node) stops(book string) <-chan struct{} {
	stopped := make(chan struct{}, 1)
	n.OnStop(func(address kernel.Address) {
		if address == notebookKind.At(book) {
			select {
			case stopped <- struct{}{}:
			default:
			}
		}
	})
	return stopped
}

func TestAnIdleActorStopsAndComesBack(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{idleAfter: 20 * time.Millisecond})
	stopped := n.stops("a")
	n.create("a")
	n.tell(write{Book: "a", Note: "one"})

	receive(t, stopped, "the actor to stop")

	n.wantAnswer("", write{Book: "a", Note: "two"}, 2)
	n.wantEvents("a", `1 noted "one"`, `2 noted "two"`)
}

func TestAnActorWithAJobIsNotIdle(t *testing.T) {
	t.Parallel()
	jobs := newJobs(t)
	s := jobs.setup()
	s.idleAfter = 5 * time.Millisecond
	n := newWorld(t).start(s)
	n.create("busy")
	n.tell(owe{"busy", "work"})
	work := jobs.next("work")

	stopped := n.stops("idle")
	for range 3 {
		n.create("idle")
		receive(t, stopped, "an actor that was used later to stop")
	}

	work.end <- nil
	n.awaitNotes("busy", "done")
	jobs.wantNoRun()
}

func TestNothingIsLostToAnActorThatKeepsStopping(t *testing.T) {
	t.Parallel()
	// Each activation stops at its first idle check, with requests, letters and wakes in its mailbox.
	n := newWorld(t).start(setup{idleAfter: time.Microsecond, sweepEvery: time.Millisecond})
	stopped := n.stops("a")
	n.create("a", "b")

	const senders, each = 4, 15
	var sending sync.WaitGroup
	for _, sender := range numbered("sender-", senders) {
		sending.Go(func() {
			for _, note := range numbered(sender+"-", each) {
				for _, command := range []kernel.Command{write{Book: "a", Note: note}, relay{Book: "b", To: "a", Notes: []string{"relayed-" + note}}} {
					if err := n.try(command); err != nil {
						t.Error(err)
						return
					}
				}
			}
		})
	}
	sending.Wait()

	const want = 2 * senders * each
	n.awaitEvents("a", want)
	n.wantEmptyOutbox()
	all, distinct := len(n.notes("a")), n.count(`SELECT count(DISTINCT note) FROM notebooks, unnest(notes) AS note`)
	if all != want || distinct != want {
		t.Errorf("there are %d notes, %d of them distinct; want %d", all, distinct, want)
	}
	receive(t, stopped, "the actor to stop")
}
