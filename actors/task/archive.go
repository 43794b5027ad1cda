package task

import (
	"slices"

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

func (s *state) checkNotArchived() error {
	if s.Phase == phaseArchived || s.Archiving != notArchiving {
		return conflict("%s is archived; its transcript and diff can still be read", s.TaskID)
	}
	return nil
}

// archive lets a publication finish, unless the work may be discarded.
func (s *state) archive(step *kernel.Step, c message.ArchiveTask) (contracts.Task, error) {
	if c.Discard {
		s.abandonPublication(step)
	}
	if s.checkNotArchived() != nil {
		s.Discard = s.Discard || c.Discard
		return s.view(), nil
	}
	s.Archiving, s.Discard, s.ArchiveError = stopping, c.Discard, ""
	if s.Phase == phasePending || s.Phase == phaseProvisioning {
		s.Phase, s.Failure = phaseBroken, "an attempt to archive the task interrupted its setup"
	}
	for _, session := range s.sessions {
		step.Send(message.StopTurn{SessionID: session.SessionID})
	}
	s.record(step, contracts.ActionArchive, "")
	return s.view(), nil
}

// advanceArchive moves on once nothing changes the checkout any more.
func (s *state) advanceArchive(step *kernel.Step) {
	switch {
	case s.Archiving != stopping, s.publishing(), slices.ContainsFunc(s.sessions, session.busy):
	case s.Cloned:
		s.Archiving = saving
		step.Send(message.PreserveWork{TaskID: s.TaskID})
	default:
		s.destroySandbox(step)
	}
}

func (s *state) workPreserved(step *kernel.Step, c message.WorkPreserved) {
	switch {
	case c.Gone:
		s.warn("The sandbox was already gone when the task was archived; the diff is the last one that was stored.")
	case c.Error == "":
		s.DiffStat, s.ChangesError = c.Stat, ""
	case s.Discard:
		s.warn("The task was archived without saving its work: " + c.Error)
	default:
		s.Archiving = notArchiving
		s.ArchiveError = "the sandbox is kept, because its work could not be saved; remove the cause with `foundry task exec`, " +
			"or give the work up with `foundry task archive --discard`: " + c.Error
		return
	}
	s.destroySandbox(step)
}

func (s *state) destroySandbox(step *kernel.Step) {
	s.Archiving = destroying
	step.Send(message.CloseCheckout{TaskID: s.TaskID})
	step.Send(message.DestroySandbox{SandboxID: s.SandboxID})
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

func (s *state) warn(text string) { s.Warnings = append(slices.Clip(s.Warnings), text) }
