package task

import (
	"cmp"
	"fmt"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/markdown"
)

// verifications is how the task stands with the verify command outside its publications.
type verifications struct {
	// Verifiable says that the repository has such a command.
	Verifiable bool
	// Tree is the files as they were last read.
	Tree           string
	VerifyRequests int
	Verifying      bool
	// Finding is that of the latest request.
	Finding message.VerifyFinding
}

func (s *state) verify(step *kernel.Step, _ message.VerifyTask) (contracts.Task, error) {
	if err := cmp.Or(s.checkForWork(), s.checkCheckout()); err != nil {
		return contracts.Task{}, err
	}
	if s.Verifying {
		return s.view(), nil
	}
	switch err := s.checkAtRest(); {
	case err != nil:
		return contracts.Task{}, err
	case s.Phase == phaseBroken:
		return contracts.Task{}, conflict("the setup of %s failed; retry it with `foundry task retry` before verifying", s.TaskID)
	case !s.Verifiable:
		return contracts.Task{}, conflict("%s has no verify command; set `verify` in .foundry/config.toml on %q, and later tasks have it", s.TaskID, s.BaseBranch)
	}
	s.ArchiveError = ""
	s.beginVerification(step)
	s.record(step, contracts.ActionVerify, "")
	return s.view(), nil
}

func (s *state) beginVerification(step *kernel.Step) {
	s.VerifyRequests++
	s.Verifying, s.Finding = true, message.VerifyFinding{}
	s.captureChanges(step, contracts.CheckpointChange)
	step.Send(message.VerifyFiles{TaskID: s.TaskID, Place: s.occasion("").Place})
}

func (s *state) cancelVerification(step *kernel.Step, _ message.CancelVerification) (contracts.Task, error) {
	if s.Verifying {
		s.record(step, contracts.ActionCancelVerify, "")
	}
	s.abandonVerification(step)
	return s.view(), nil
}

func (s *state) abandonVerification(step *kernel.Step) {
	if s.Verifying {
		step.Send(message.AbandonVerification{TaskID: s.TaskID})
	}
}

func (s *state) filesVerified(step *kernel.Step, c message.FilesVerified) {
	s.Verifying, s.Finding = false, c.Finding
	if run := c.Finding.Result; run != nil {
		s.tellOfVerification(step, fmt.Sprint("checkpoint ", c.Finding.Checkpoint), *run)
	}
	for _, warning := range c.Warnings {
		s.warn(warning)
	}
	switch left := c.Finding.LeftCheckpoint; {
	case c.UndoError != "":
		text := "The diff may have files that the verify command has written, since they could not be taken out: " + c.UndoError
		s.warn(text)
		s.tellOfUpkeep(step, true, text)
	case left != 0:
		s.tellOfUpkeep(step, false, fmt.Sprintf("What changed in the checkout while the verify command ran has been undone. "+
			"`foundry task rewind %s --checkpoint %d` brings it back.", s.TaskID, left))
	}
	// The rest that follows calls for no further run, even if this one was cancelled.
	s.awaitChanges(step, contracts.CheckpointChange)
	s.RestedAt = s.ChangesAwaited
}

// isVerified reports whether the latest result is of the present files.
func (s *state) isVerified() bool { return s.Finding.Result != nil && s.Finding.Tree == s.Tree }

func (s *state) verification() *contracts.TaskVerification {
	if s.VerifyRequests == 0 {
		return nil
	}
	return &contracts.TaskVerification{
		Number: s.VerifyRequests, Running: s.Verifying, Error: s.Finding.Error, Result: s.Finding.Result,
		Checkpoint: s.Finding.Checkpoint, OutOfDate: s.Finding.Result != nil && !s.isVerified(), LeftCheckpoint: s.Finding.LeftCheckpoint,
	}
}

const maxShownCommandBytes = 500

// tellOfVerification tells the agent only of a run that has not passed.
func (s *state) tellOfVerification(step *kernel.Step, subject string, run contracts.Verification) {
	text := fmt.Sprintf("On %s, the repository's verify command %s %s.",
		subject, markdown.Code(markdown.Clip(run.Command, maxShownCommandBytes)), run.Outcome())
	if run.Changed {
		text += " HEAD or tracked files changed while it ran."
	}
	if run.LeftFiles {
		text += " It has left files that git does not ignore, which the next publication will commit."
	}
	failed := run.ExitCode != 0
	if failed && run.Output != "" {
		text += " Its output ends:\n\n" + markdown.Fenced(run.Output)
	}
	s.notify(step, failed, contracts.Notice{Kind: contracts.NoticeUpkeep, Text: text})
}
