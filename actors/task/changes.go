package task

import (
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// checkCheckout says why there is no checkout to work in, if there is none.
func (s *state) checkCheckout() error {
	if err := s.checkNotArchived(); err != nil || s.Cloned {
		return err
	}
	if s.Phase == phaseBroken {
		return conflict("%s has no checkout, because it failed: %s", s.TaskID, s.Failure)
	}
	return conflict("%s has no checkout yet; wait for it with `foundry task wait`", s.TaskID)
}

func (s *state) admitExec(step *kernel.Step, c message.AdmitExec) (struct{}, error) {
	if err := s.checkCheckout(); err != nil {
		return struct{}{}, err
	}
	s.record(step, contracts.ActionExec, c.Program)
	return struct{}{}, nil
}

// refreshChanges does not wait behind a setup script or a publication, which may run for long.
func (s *state) refreshChanges(step *kernel.Step, _ message.RefreshChanges) (contracts.Task, error) {
	if s.Phase != phaseProvisioning && !s.publishing() {
		s.captureChanges(step)
	}
	return s.view(), nil
}

// captureChanges has the diff stored. Where there is no checkout, the stored one is the last word.
func (s *state) captureChanges(step *kernel.Step) {
	if s.checkCheckout() == nil {
		s.ChangesRequested++
		step.Send(message.CaptureChanges{TaskID: s.TaskID, Request: s.ChangesRequested})
	}
}

// awaitChanges is captureChanges for a diff without which the task is not ready.
func (s *state) awaitChanges(step *kernel.Step) {
	s.captureChanges(step)
	s.ChangesAwaited = s.ChangesRequested
}

func (s *state) changesCaptured(_ *kernel.Step, c message.ChangesCaptured) {
	s.ChangesRevision, s.DiffStat, s.ChangesError = max(s.ChangesRevision, c.Request), c.Stat, c.Error
}
