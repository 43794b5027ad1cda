package sandbox

import (
	"context"
	"fmt"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// After a restore, a machine may have gone on from where its row stands: its guest knows later epochs and commands,
// and its files may be the one copy of later work. If the row has a machine, that is restarted before its first link.
// If it has none, any that is found is stopped, and is neither destroyed by the sweep nor taken over by a creation.

// MarkRestored is the SQL that a restore runs on the schema of any release. A task that was still in the queue gets a row too.
const MarkRestored = `
	UPDATE sandboxes SET restored = true;
	INSERT INTO sandboxes (id, task_id, sandbox_provider_id, status, error, external_id, epoch, snapshot, image, image_known, suspending, idle_for, restored)
	SELECT sandbox_id, task_id, sandbox_provider_id, 'destroyed', '', '', 0, '', '', false, false, 0, true FROM task_index ON CONFLICT DO NOTHING`

func (s *state) caughtUp(*kernel.Step, message.SandboxCaughtUp) { s.Restored = false }

// isBehind reports whether a machine of this sandbox can only be from after the backup.
func (s *state) isBehind() bool {
	return s.Restored && s.Status != contracts.SandboxRunning && s.Status != contracts.SandboxSuspended && s.Status != contracts.SandboxDestroying
}

// lookForLaterWork comes before a creation.
func (d *Deps) lookForLaterWork(ctx context.Context, s state) (kernel.Command, error) {
	found, err := d.host(s).Has(ctx, s.ID)
	if found {
		err = fmt.Errorf("the task has had a sandbox since the backup that was restored, and it may hold later work: %s at the provider %s "+
			"(a local one is in the data folder, under sandboxes). Copy what you need from it; `foundry task archive --discard` then destroys it, "+
			"and `foundry task unarchive` starts from the backup", s.ID, s.SandboxProviderID)
	}
	return message.SandboxCaughtUp{SandboxID: s.ID}, err
}
