package kernel_test

import (
	"context"
	"errors"
	"sync/atomic"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/check"
)

// The tests of this file look at the whole process, and so are not parallel.

func TestOneNodeServesRequestsAndOpensNoPort(t *testing.T) {
	w := newWorld(t)
	before := internetSockets()

	n := w.startAt(w.url, setup{})
	n.create("a")
	n.wantAnswer("", write{Book: "a", Note: "one"}, 1)
	n.wantAnswer("", write{Book: "a", Note: "two"}, 2)

	n.awaitNotes("a", "one", "two")
	n.wantEvents("a", `1 noted "one"`, `2 noted "two"`)
	if after := internetSockets(); after > before {
		t.Errorf("the node has opened %d sockets", after-before)
	}
}

func internetSockets() (count int) {
	for fd := range 1024 {
		switch address, _ := syscall.Getsockname(fd); address.(type) {
		case *syscall.SockaddrInet4, *syscall.SockaddrInet6:
			count++
		}
	}
	return count
}

func TestStopWaitsForWorkInHandAndLeavesNoGoroutine(t *testing.T) {
	w := newWorld(t)
	before := goleak.IgnoreCurrent()

	var ended atomic.Int32
	working, handling := newGate(), newGate()
	n := w.startAt(w.url, setup{hooks: hooks{
		beforeWrite: func(ctx context.Context, _ postgres.Querier, _ string) error {
			defer ended.Add(1)
			return handling.pass(ctx)
		},
		job: func(string, string) kernel.Job {
			return kernel.Job{Run: func(ctx context.Context) (kernel.Command, error) {
				defer ended.Add(1)
				return nil, working.pass(ctx)
			}}
		},
	}})
	n.create("a", "b")
	n.tell(owe{"a", "endless"})
	n.tell(relay{Book: "a", To: "never created", Notes: []string{"undeliverable"}})
	settling := n.begin(t.Context(), kernel.Origin{Settle: true}, relay{Book: "a", To: "b", Notes: []string{"stuck"}})
	working.await(t)
	handling.await(t)

	n.Stop()

	if got := ended.Load(); got != 2 {
		t.Errorf("Stop returned when %d of the job and the handler had ended", got)
	}
	check.NoError(t, receive(t, settling, "the answer that waited to settle"))
	if err := n.try(create{"c"}); !errors.Is(err, kernel.ErrUnavailable) {
		t.Errorf("a command after Stop = %v, want ErrUnavailable", err)
	}
	n.DB.Close()
	goleak.VerifyNone(t, before)
}
