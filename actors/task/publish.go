package task

import (
	"slices"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

func (s *state) publishing() bool { return s.PublicationStatus == contracts.PublicationRunning }

// publish joins a publication that is running, since no turn can have changed anything meanwhile.
func (s *state) publish(step *kernel.Step, _ message.PublishTask) (contracts.Task, error) {
	if err := s.checkCheckout(); err != nil || s.publishing() {
		return s.view(), err
	}
	switch {
	case s.Phase == phaseBroken:
		return contracts.Task{}, conflict("the setup of %s failed; retry it with `foundry task retry` before publishing", s.TaskID)
	case s.Phase != phaseLive, slices.ContainsFunc(s.sessions, session.busy):
		return contracts.Task{}, conflict("%s is still at work; wait for it with `foundry task wait`, or stop its session", s.TaskID)
	case s.BaseCommit == "":
		return contracts.Task{}, conflict("a pull request needs a base commit, and the repository had none when the task began; "+
			"push a first commit to %q, for example by applying `foundry task diff`", s.BaseBranch)
	}
	s.PublicationNumber++
	s.PublicationStatus, s.PublicationCommit, s.PublicationError, s.ArchiveError = contracts.PublicationRunning, "", "", ""
	step.Send(message.Publish{TaskID: s.TaskID, Source: message.PublishSource{
		OrganizationID: s.OrganizationID, RepositoryID: s.RepositoryID, SandboxID: s.SandboxID, SessionID: s.SessionID,
		Branch: s.Branch, BaseBranch: s.BaseBranch, BaseCommit: s.BaseCommit, Model: s.Model, TaskTitle: s.Title, TitleGiven: s.TitleGiven,
	}})
	s.record(step, contracts.ActionPublish, "")
	return s.view(), nil
}

// publicationEnded has the diff stored again, since hooks and merges may have changed files.
func (s *state) publicationEnded(step *kernel.Step, c message.PublicationEnded) {
	s.PublicationStatus, s.PublicationCommit, s.PublicationError = contracts.PublicationFailed, c.Commit, c.Error
	if c.Error == "" {
		s.PublicationStatus, s.PullColumns = contracts.PublicationDone, message.ColumnsOf(&c.PullRequest)
	}
	s.captureChanges(step)
}
