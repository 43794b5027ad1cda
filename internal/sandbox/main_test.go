package sandbox_test

import (
	"context"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

const patience = sandboxtest.Patience

// untilStopped is the time-out of a command that must not end by itself while a test waits.
const untilStopped = time.Hour

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newSandbox(t *testing.T) *sandboxtest.Sandbox {
	t.Helper()
	return sandboxtest.New(t, sandboxtest.Options{})
}

func shell(t *testing.T, s *sandboxtest.Sandbox, ticket sandbox.Ticket, script string) sandbox.Result {
	t.Helper()
	result, err := s.Shell(t.Context(), ticket, script, patience)
	check.NoError(t, err)
	return result
}

// pending is a call that runs beside the test.
type pending[T any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	result T
	err    error
}

func begin[T any](t *testing.T, call func(context.Context) (T, error)) *pending[T] {
	ctx, cancel := context.WithCancel(t.Context())
	p := &pending[T]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.result, p.err = call(ctx)
	}()
	t.Cleanup(func() { <-p.done })
	return p
}

func beginShell(t *testing.T, s *sandboxtest.Sandbox, ticket sandbox.Ticket, script string) *pending[sandbox.Result] {
	return begin(t, func(ctx context.Context) (sandbox.Result, error) { return s.Shell(ctx, ticket, script, untilStopped) })
}

func (p *pending[T]) wait() (T, error) {
	<-p.done
	return p.result, p.err
}

// abandon cancels the call, as a server does that stops or whose client has left.
func (p *pending[T]) abandon(t *testing.T) {
	t.Helper()
	p.cancel()
	check.Is(t, second(p.wait()), context.Canceled)
}

// holdLock starts a script. From then on the script and its children hold a lock.
const holdLock = "exec 9>/tmp/lock; flock 9; "

// awaitUnlocked returns once every process that held the lock has ended.
func awaitUnlocked(s *sandboxtest.Sandbox) { s.Run("flock /tmp/lock true") }

func second[T any](_ T, err error) error { return err }
