package server

import (
	"context"
	"time"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
)

// retire removes what is past its retention. A long backlog takes several runs.
func (n *node) retire(ctx context.Context) error {
	kept := n.Config.Retention
	if kept.ArchivedTasks > 0 {
		if err := n.retireTasks(ctx, time.Now().Add(-kept.ArchivedTasks)); err != nil {
			return err
		}
	}
	if kept.Blobs > 0 {
		return checkout.DropBlobs(ctx, n.db, time.Now().Add(-kept.Blobs))
	}
	return nil
}

func (n *node) retireTasks(ctx context.Context, before time.Time) error {
	for id, err := range task.ArchivedBefore(ctx, n.db, before) {
		if err == nil {
			// Waiting for each to be under way keeps the deletions from crowding out people's commands.
			err = n.kernel.Tell(ctx, kernel.Origin{Settle: true}, message.RetireTask{TaskID: id, ArchivedBefore: before})
		}
		// Another node may have been first.
		if err != nil && contracts.CodeOf(err) != contracts.CodeNotFound {
			return err
		}
	}
	return nil
}
