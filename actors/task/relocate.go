package task

import (
	"cmp"
	"context"
	"fmt"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

func isStillThere(ctx context.Context, q postgres.Querier, c message.MoveSandbox) (there bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM sandboxes WHERE node_id = $2 AND task_id = $1 AND status IN ('running', 'suspended'))`,
		c.TaskID, c.From).Scan(&there)
	return there, err
}

// relocate leaves a task that is at work, or whose work cannot be saved, for the node to ask again. A trial or a build ends by itself.
func (s *state) relocate(step *kernel.Step, _ message.MoveSandbox, stillThere bool) {
	status, _, _ := s.status()
	exists := s.SandboxStatus == contracts.SandboxRunning || s.SandboxStatus == contracts.SandboxSuspended
	if stillThere && exists && status.Settled() && s.Suspension == notSuspending && s.Purpose == message.ForWork && s.saveError() == "" {
		s.Suspension, s.IdleFor = suspensionClearing, 0
		step.Send(message.SuspendSandbox{SandboxID: s.SandboxID})
	}
}

// saveForMove comes once the sandbox's processes have ended, so that none changes a file after the checkpoint.
func (s *state) saveForMove(step *kernel.Step) {
	if s.Suspension = notSuspending; s.SandboxStatus == contracts.SandboxSuspended {
		s.beginSuspension(step, 0)
		s.Suspension = suspensionMoving
	}
}

func (s *state) moving() bool {
	return s.Suspension == suspensionClearing || s.Suspension == suspensionMoving
}

func (s *state) saveError() string { return cmp.Or(s.CheckpointError, s.ChangesError) }

// advanceRelocation gives the sandbox up once its work is saved. From there it is a rebuild.
func (s *state) advanceRelocation(step *kernel.Step) {
	switch {
	case s.Suspension != suspensionMoving:
	case s.Archiving != notArchiving, s.Phase == phasePending:
		s.Suspension = notSuspending
	case s.ChangesRevision < s.ChangesRequested:
	case s.saveError() != "":
		s.Suspension = notSuspending
		s.warn("The sandbox stays on a node that is being drained, because its work could not be saved: " + s.saveError())
	case s.Cloned && s.SandboxStatus == contracts.SandboxSuspended:
		// Saving has woken it, and that news must not come after it has been given up.
	default:
		s.Suspension, s.SandboxStatus = notSuspending, contracts.SandboxDestroying
		s.closeForMove(step)
		step.Send(message.DestroySandbox{SandboxID: s.SandboxID, TaskID: s.TaskID})
		// One that has failed on its way up is rebuilt when a person retries it.
		if s.Phase == phaseLive {
			s.Phase, s.Step = phasePending, contracts.StepSandbox
		}
	}
}

// closeForMove tells of the rebuild now, while it is known that no work is lost. The notice after a rebuild cannot say that.
func (s *state) closeForMove(step *kernel.Step) {
	untold := s.Rebuilding
	if s.Cloned && !untold {
		s.notify(step, true, contracts.Notice{Kind: contracts.NoticeRebuilt, Text: fmt.Sprintf(
			"The task moves off a node that is being drained. Its work has been saved, and its sandbox is rebuilt from checkpoint %d on another node. "+
				"Ignored files and running programs do not come along, and the setup runs again on the files of the base branch.", s.Checkpoint)})
	}
	s.closeForRebuild(step)
	s.Rebuilding = untold
}
