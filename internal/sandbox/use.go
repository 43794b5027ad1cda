package sandbox

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// usage says whether anybody is working in a sandbox. Its host knows of all nodes.
type usage struct {
	// users counts those of the holders that are a person or an agent.
	holders, users atomic.Int64
	// last is when a person or an agent last used it.
	last atomic.Pointer[time.Time]
}

// hold keeps the sandbox from being suspended for idleness until done is called.
func (s *Sandbox) hold() (done func()) {
	s.usage.holders.Add(1)
	return sync.OnceFunc(func() { s.usage.holders.Add(-1) })
}

// use is hold for a person or an agent, after whom the sandbox's idle time begins anew.
func (s *Sandbox) use() (done func()) {
	release := s.hold()
	s.usage.users.Add(1)
	return sync.OnceFunc(func() {
		s.usage.last.Store(new(time.Now()))
		s.usage.users.Add(-1)
		release()
	})
}

func (u *usage) isIdleFor(span time.Duration) bool {
	if u.holders.Load() > 0 {
		return false
	}
	last := u.last.Load()
	return last == nil || time.Since(*last) >= span
}

// InUse reports whether anybody is working in the sandbox just now. Only its host can tell.
func (s *Sandbox) InUse() bool { return s.usage.holders.Load() > 0 }

// Wake makes the link ahead of its first use, which then also meets any failure.
func (s *Sandbox) Wake(ctx context.Context) { _, _ = s.connect(ctx) }

// Suspend ends a sandbox's processes until its next link, unless it has been used
// within idleFor. If that is zero, it does so even while the sandbox is in use.
func (p *Pool) Suspend(ctx context.Context, provider contracts.SandboxProviderID, handle Handle, idleFor time.Duration) (done bool, err error) {
	driver, err := p.Driver(provider)
	if err != nil {
		return false, err
	}
	// Whoever comes from now on waits, and then wakes the sandbox.
	s := p.Open(handle.ID)
	unlock, err := s.lockLink(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	if idleFor > 0 && !s.usage.isIdleFor(idleFor) {
		return false, nil
	}
	s.Unlink()
	if err := driver.Suspend(ctx, handle); err != nil {
		return false, fmt.Errorf("suspend the sandbox: %w", err)
	}
	return true, nil
}
