package task

import (
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// archiving is how far a task is on its way to being archived. The sandbox is
// destroyed only after the work in it has been saved.
type archiving string

const (
	notArchiving archiving = ""
	stopping     archiving = "stopping"
	saving       archiving = "saving"
	destroying   archiving = "destroying"
)

// sequel is what is to happen to a task once it is archived.
type sequel string

const (
	thenRest   sequel = ""
	thenRevive sequel = "revive"
	thenDelete sequel = "delete"
)

func (s *state) checkNotDeleted() error {
	if s.Sequel == thenDelete {
		return conflict("%s is being deleted", s.TaskID)
	}
	return nil
}

func (s *state) checkNotArchived() error {
	if err := s.checkNotDeleted(); err != nil || s.Phase != phaseArchived && s.Archiving == notArchiving {
		return err
	}
	return conflict("%s is archived; its transcript and diff can still be read, and `foundry task unarchive` brings it back", s.TaskID)
}

func (s *state) archive(step *kernel.Step, c message.ArchiveTask) (contracts.Task, error) {
	if err := s.checkForWork(); err != nil {
		return contracts.Task{}, err
	}
	if s.checkNotArchived() == nil {
		s.record(step, contracts.ActionArchive, "")
	}
	if s.Sequel == thenRevive {
		s.Sequel = thenRest
		s.dropErrand()
		step.Send(message.ReleaseBranch{RepositoryID: s.RepositoryID, TaskID: s.TaskID})
	}
	s.beginArchiving(step, c.Discard)
	return s.view(), nil
}

// beginArchiving lets a publication finish, unless the work may be discarded.
func (s *state) beginArchiving(step *kernel.Step, discard bool) {
	if discard {
		s.abandonPublication(step)
	}
	if s.Phase == phaseArchived || s.Archiving != notArchiving {
		s.Discard = s.Discard || discard
		return
	}
	s.Archiving, s.Discard, s.ArchiveError = stopping, discard, ""
	s.ArchiveDue = false
	s.stopRun(step)
	s.abandonVerification(step)
	s.dropErrand()
	if s.Phase == phasePending || s.Phase == phaseProvisioning {
		s.Phase, s.Failure = phaseBroken, "an attempt to archive the task interrupted its setup"
	}
	for _, session := range s.sessions {
		step.Send(message.StopTurn{SessionID: session.SessionID})
	}
}

// advanceArchive moves on once nothing changes the checkout any more.
func (s *state) advanceArchive(step *kernel.Step, before state) {
	if s.Phase == phaseArchived && before.Phase != phaseArchived {
		s.ArchivedAt = step.Now
	}
	switch {
	case s.Phase == phaseArchived && s.Sequel == thenRevive && s.SandboxStatus == contracts.SandboxDestroyed:
		s.reopen(step)
	case s.Phase == phaseArchived && s.Sequel == thenDelete && (before.Phase != phaseArchived || before.Sequel != thenDelete):
		step.Send(message.ForgetTask{RepositoryID: s.RepositoryID, TaskID: s.TaskID})
	case s.Archiving != stopping, s.publishing(), s.Verifying, s.Editing, s.isBusy():
	case s.Cloned && s.Sequel != thenDelete:
		s.Archiving = saving
		step.Send(message.PreserveWork{TaskID: s.TaskID, Occasion: s.occasion(contracts.CheckpointChange)})
	default:
		s.destroySandbox(step)
	}
}

func (s *state) workPreserved(step *kernel.Step, c message.WorkPreserved) {
	switch {
	case c.Gone:
		s.warn("The sandbox was already gone when the task was archived; its work is as the last checkpoint has it.")
	case c.Error == "":
	case s.Discard:
		s.warn("The task was archived without saving its work: " + c.Error)
	default:
		s.Archiving = notArchiving
		s.ArchiveError = "the sandbox is kept, because its work could not be saved; remove the cause with `foundry task exec`, " +
			"or give the work up with `foundry task archive --discard`: " + c.Error
		if s.SandboxStatus == contracts.SandboxLost {
			s.sandboxLost(step)
		}
		return
	}
	s.destroySandbox(step)
}

func (s *state) destroySandbox(step *kernel.Step) {
	s.Archiving, s.Cloned, s.Closing = destroying, false, true
	step.Send(message.CloseCheckout{TaskID: s.TaskID})
	step.Send(message.DestroySandbox{SandboxID: s.SandboxID, TaskID: s.TaskID})
	step.Send(message.ReleaseBranch{RepositoryID: s.RepositoryID, TaskID: s.TaskID})
	for _, session := range s.sessions {
		step.Send(message.CloseSession{SessionID: session.SessionID})
	}
}

// sandboxGoing does not hold the task up for a sandbox that resists, whose actor keeps trying.
func (s *state) sandboxGoing(c message.SandboxChanged) {
	resists := c.Status == contracts.SandboxDestroying && c.Error != ""
	if resists {
		s.warn("The sandbox could not be removed at once: " + c.Error)
	}
	if resists || c.Status == contracts.SandboxDestroyed {
		s.Phase, s.Archiving = phaseArchived, notArchiving
	}
}

// revive comes once the task holds its branch again, which may be before its sandbox has gone.
func (s *state) revive(step *kernel.Step, _ message.ReviveTask) {
	if s.Sequel == thenRest {
		s.Sequel = thenRevive
		s.record(step, contracts.ActionUnarchive, "")
		// Nobody has told it of its base meanwhile.
		if s.BaseMoves++; s.PullRequest != nil && s.PullRequest.State == contracts.PullRequestMerged {
			s.bringUpToDate()
		}
	}
}

func (s *state) reopen(step *kernel.Step) {
	s.Phase, s.Sequel, s.Step, s.Failure, s.Losses, s.Rebuilding = phasePending, thenRest, "", "", 0, s.Checkpoint > 0
	s.ArchivedAt = time.Time{}
	for _, session := range s.sessions {
		if !session.Closed {
			step.Send(message.CloseSession{SessionID: session.SessionID, Reopen: true})
		}
	}
}
