package kernel_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestLettersArriveOnceAndInOrder(t *testing.T) {
	t.Parallel()
	// Constant sweeps resend letters that are already on their way.
	n := newWorld(t).start(setup{sweepEvery: time.Millisecond})
	senders := []string{"a", "b", "c"}
	n.create(append(senders, "inbox")...)

	const each = 20
	for first := 0; first < each; first += 4 {
		for _, sender := range senders {
			n.tell(relay{Book: sender, To: "inbox", Notes: numbered(sender, each)[first : first+4]})
		}
	}

	n.awaitEvents("inbox", len(senders)*each)
	n.wantEmptyOutbox()
	for _, sender := range senders {
		got := slices.DeleteFunc(n.notes("inbox"), func(note string) bool { return !strings.HasPrefix(note, sender) })
		if want := numbered(sender, each); !slices.Equal(got, want) {
			t.Errorf("from %s came %q, want %q", sender, got, want)
		}
	}
}

// stopWithLettersLeft has a send "one", "two" and "three" to b, and stops the node after the first.
func stopWithLettersLeft(t *testing.T) *world {
	t.Helper()
	w, receiver := newWorld(t), newGate()
	n := w.start(receiver.before("two"))
	n.create("a", "b")
	n.tell(relay{Book: "a", To: "b", Notes: []string{"one", "two", "three"}})
	receiver.await(t)
	n.Stop()
	w.wantNotes("b", "one")
	return w
}

func TestLettersGoOnAfterARestart(t *testing.T) {
	t.Parallel()
	n := stopWithLettersLeft(t).start(setup{})

	n.awaitNotes("b", "one", "two", "three")
	n.wantEmptyOutbox()
}

func TestALetterSentRightAfterARestartComesLast(t *testing.T) {
	t.Parallel()
	w := stopWithLettersLeft(t)
	// The first sweep passes over what is not due, and so cannot get there before the command.
	w.exec(`UPDATE outbox SET due_at = due_at + interval '1 day'`)
	n := w.start(setup{})

	n.tell(relay{Book: "a", To: "b", Notes: []string{"four"}})

	n.awaitNotes("b", "one", "two", "three", "four")
}

func TestALetterThatTwoNodesCarryArrivesOnce(t *testing.T) {
	t.Parallel()
	w, receiver := newWorld(t), newGate()
	slow := w.start(receiver.before("one"))
	slow.create("a", "b")
	slow.tell(relay{Book: "a", To: "b", Notes: []string{"one", "two"}})
	receiver.await(t)
	other := w.start(setup{})
	other.awaitNotes("b", "one", "two")
	other.Stop()

	receiver.open()
	slow.tell(relay{Book: "a", To: "b", Notes: []string{"three"}})

	slow.awaitNotes("b", "one", "two", "three")
}

func TestCommandsWaitBehindTheirActorsCreation(t *testing.T) {
	t.Parallel()
	n := newWorld(t).start(setup{})
	n.create("a", "b")
	n.tell(relay{Book: "a", To: "late", Notes: []string{"letter"}})
	asked := n.begin(patient(t), kernel.Origin{}, write{Book: "late", Note: "request"})

	// Letters to other receivers do not wait.
	n.tell(relay{Book: "a", To: "b", Notes: []string{"meanwhile"}})
	n.awaitNotes("b", "meanwhile")
	n.wantEvents("late")
	n.create("late")

	check.NoError(t, receive(t, asked, "the request"))
	n.awaitEvents("late", 2)
	if got := slices.Sorted(slices.Values(n.notes("late"))); !slices.Equal(got, []string{"letter", "request"}) {
		t.Errorf("the notebook holds %q, want the letter and the request", got)
	}
	n.wantSetAside(0)
}

func TestAPoisonLetterIsSetAsideAndBlocksNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	n := w.start(setup{})
	n.create("a", "b")

	n.tell(relay{Book: "a", To: "b", Notes: []string{"one", panicking, refused, forbidden, "two"}})

	n.awaitNotes("b", "one", "two")
	n.wantSetAside(3)
	if got := w.count(`SELECT count(*) FROM outbox WHERE failure LIKE '%not that note'`); got != 2 {
		t.Errorf("%d letters give the handler's words as the cause, want 2", got)
	}

	n.Stop()
	n = w.start(setup{hooks: hooks{beforeWrite: func(_ context.Context, _ postgres.Querier, note string) error {
		if note != "three" {
			t.Errorf("%q is delivered again", note)
		}
		return nil
	}}})
	n.tell(relay{Book: "a", To: "b", Notes: []string{"three"}})
	n.awaitNotes("b", "one", "two", "three")
	n.wantSetAside(3)
}

func TestALetterThatCannotBeReadIsSetAside(t *testing.T) {
	t.Parallel()
	w := stopWithLettersLeft(t)
	w.exec(`UPDATE outbox SET envelope = 'smudged' WHERE number = 2`)

	n := w.start(setup{})

	n.awaitNotes("b", "one", "three")
	n.wantSetAside(1)
}

func TestALetterThatAnotherNodeHasSetAsideStaysAside(t *testing.T) {
	t.Parallel()
	w, receiver := stopWithLettersLeft(t), newGate()
	n := w.start(receiver.before("two"))
	receiver.await(t)

	w.exec(`UPDATE outbox SET failure = 'poison' WHERE number = 3`)
	n.tell(relay{Book: "a", To: "b", Notes: []string{"four"}})
	receiver.open()

	n.awaitNotes("b", "one", "two", "four")
	n.wantSetAside(1)
}

func TestALetterIsNotBlamedForTheDatabase(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func(context.Context, postgres.Querier) error{
		"lost connections": func(ctx context.Context, q postgres.Querier) error {
			return q.QueryRow(ctx, `SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(3600)`).Scan(nil, nil)
		},
		"slow queries": func(ctx context.Context, q postgres.Querier) error {
			ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
			defer cancel()
			return q.QueryRow(ctx, `SELECT pg_sleep(3600)`).Scan(nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			failures := 0
			n := newWorld(t).start(setup{hooks: hooks{beforeWrite: func(ctx context.Context, q postgres.Querier, note string) error {
				if note != "unlucky" || failures == 5 {
					return nil
				}
				failures++
				return trouble(ctx, q)
			}}})
			n.create("a", "b")

			n.tell(relay{Book: "a", To: "b", Notes: []string{"unlucky", "next"}})

			n.awaitNotes("b", "unlucky", "next")
			n.wantSetAside(0)
		})
	}
}

func TestAnOutageDelaysLettersAndLosesNone(t *testing.T) {
	t.Parallel()
	receiver := newGate()
	n := newWorld(t).start(receiver.before("one"))
	n.create("a", "b")
	n.tell(relay{Book: "a", To: "b", Notes: []string{"one", "two"}})
	receiver.await(t)

	n.wire.sever()
	receiver.open()
	for range 8 {
		receive(t, n.wire.turnedAway, "the node to try again")
	}
	n.wire.mend()

	n.awaitNotes("b", "one", "two")
	n.wantEmptyOutbox()
}
