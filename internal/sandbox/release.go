package sandbox

import (
	"context"
	"time"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	releaseTimeout = 5 * time.Second
	// releaseAttempts allows for a link that is broken and does not know it yet.
	releaseAttempts = 2
)

// Release ends a ticket's command and lets the guest forget its result, also if
// ctx has ended. If the guest cannot be told now, the next link tells it.
func (s *Sandbox) Release(ctx context.Context, ticket Ticket) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	s.unreleased.Store(ticket.ID, nil)
	for range releaseAttempts {
		if l, err := s.connect(ctx); err != nil || s.release(ctx, l, ticket.ID) {
			return
		}
	}
}

// releaseOverdue tells a new link what the earlier ones did not deliver.
func (s *Sandbox) releaseOverdue(ctx context.Context, l *link) {
	ctx, cancel := context.WithTimeout(ctx, releaseTimeout)
	defer cancel()
	for id := range s.unreleased.Range {
		if !s.release(ctx, l, id.(string)) {
			return
		}
	}
}

func (s *Sandbox) release(ctx context.Context, l *link, id string) (confirmed bool) {
	response, err := l.post(ctx, guestapi.RouteRelease, guestapi.Call{ID: id})
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	s.unreleased.Delete(id)
	return true
}
