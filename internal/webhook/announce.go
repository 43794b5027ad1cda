package webhook

import (
	"context"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// announceEvery is the least time between two announcements. It also bounds the writes that anyone without the secret can cause.
const announceEvery = 2 * time.Second

// Announce has the server's topic say that deliveries have been accepted, processed
// or refused, until ctx ends. What happens during the pause after one is in the next.
func (i *Inbox) Announce(ctx context.Context) {
	for {
		select {
		case <-i.changed:
		case <-ctx.Done():
			return
		}
		if err := i.announce(ctx); err != nil && ctx.Err() == nil {
			i.Log.WarnContext(ctx, "webhook deliveries could not be announced", "error", err)
		}
		select {
		case <-time.After(announceEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (i *Inbox) announce(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	return i.Kernel.Tell(ctx, kernel.Origin{}, message.AnnounceChange{Subject: contracts.SubjectDeliveries})
}
