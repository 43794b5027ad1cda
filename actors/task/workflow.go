package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/markdown"
	"github.com/foundry-agents/foundry/internal/workflow"
)

// following is the task's part in its workflow, whose stages are turns of the first session.
type following struct {
	// Run is the workflow's summary. It is replaced, and never changed.
	Run *contracts.WorkflowRun
	// RunFailure is why the run has failed, until a person goes on by hand.
	RunFailure string
	// RestAsked is the workflow's ticket that has yet to be answered. RestGiven is the last that has been, until its stage begins or a stop voids it.
	RestAsked, RestGiven int
	// PublishingVisit is the visit that the publication under way is for.
	PublishingVisit int
	// RetryFrom is the stage at which the run goes on after the rewind under way.
	RetryFrom string
	Retries   int
	// Leader has created the task or last retried its run, and is who the stages work for.
	Leader message.Asker
}

func (s *state) inRun() bool { return s.Run != nil && s.Run.Status == contracts.RunRunning }

func (s *state) startRun(step *kernel.Step, prompt string) {
	s.Leader = askerOf(step)
	step.Send(message.LeadSession{SessionID: s.SessionID})
	step.Send(message.StartRun{
		TaskID: s.TaskID, RepositoryID: s.RepositoryID, SessionID: s.SessionID, Name: s.Workflow, Prompt: prompt,
		SessionSettings: message.SessionSettings{Agent: s.Agent, Model: s.Model, Permissions: s.Permissions},
	})
}

func askerOf(step *kernel.Step) message.Asker {
	return message.Asker{AskerUser: step.By.UserID, AskerToken: step.By.TokenID}
}

func (s *state) runChanged(step *kernel.Step, c message.RunChanged) {
	if c.Retries < s.Retries {
		return
	}
	s.Run, s.RestAsked = &c.Run, cmp.Or(c.Ticket, s.RestAsked)
	if c.Release != nil {
		s.RunFailure, s.RestAsked = c.Run.Error, 0
		s.first().Sent++
		step.Send(*c.Release)
		if c.Run.Status != contracts.RunDone {
			// What was rejected, or has failed its tests, is not published for a mention that came meanwhile.
			s.dropErrand()
		}
	}
}

// checkNotBesideRun keeps other agents off the files during a run, so that what a gate has passed is what is published.
func (s *state) checkNotBesideRun(id contracts.SessionID) error {
	if s.inRun() && id != s.SessionID {
		return conflict("%s follows a workflow, and no other session works until that has ended; write to %s, or use `foundry task ask`", s.TaskID, s.SessionID)
	}
	return nil
}

// first returns the first session, to be changed.
func (s *state) first() *session {
	s.sessions = slices.Clone(s.sessions)
	return &s.sessions[0]
}

func (s *state) advanceRun(step *kernel.Step) {
	if s.RestAsked != 0 && s.isSettled() && s.ChangesRevision >= s.ChangesSaving && !slices.ContainsFunc(s.sessions, session.busy) {
		s.RestAsked, s.RestGiven = 0, s.RestAsked
		step.Send(message.TaskAtRest{TaskID: s.TaskID, Ticket: s.RestGiven, Checkpoint: s.Checkpoint})
	}
}

func (s *state) runStage(step *kernel.Step, c message.RunStage) {
	if c.Ticket != s.RestGiven {
		return
	}
	switch s.RestGiven = 0; {
	case c.Order.Kind != contracts.StagePublish:
		if s.ByHand = true; s.OnErrand {
			s.Pushing = pushWithheld
		}
		s.first().Sent++
		step.Send(message.BeginStage{SessionID: s.SessionID, Order: c.Order, Spender: s.Leader.AskerUser})
	case s.ChangedFiles == 0 && s.ChangesError == "" && !s.hasOpenPull():
		s.tellOfUpkeep(step, false, "Nothing is published, since no file has changed.")
		step.Send(message.StageEnded{TaskID: s.TaskID, Visit: c.Order.Visit, Outcome: workflow.Outcome{State: contracts.StageSkipped}})
	case s.BaseCommit == "":
		s.PublishingVisit = c.Order.Visit
		s.endPublishStage(step, message.PublicationEnded{Error: "a pull request needs a base commit, and the repository had none when the task began"})
	default:
		s.PublishingVisit, s.PublishOrder, s.ByHand = c.Order.Visit, message.PublishOrder{Asker: s.Leader}, false
		s.beginPublication(step)
		s.record(step, contracts.ActionPublish, "the stage "+c.Order.Name)
	}
}

func (s *state) endPublishStage(step *kernel.Step, c message.PublicationEnded) {
	if s.PublishingVisit == 0 {
		return
	}
	report := message.StageEnded{TaskID: s.TaskID, Visit: s.PublishingVisit, Outcome: workflow.Outcome{State: contracts.StagePassed}, Content: c.PullRequest.URL}
	if c.Error != "" {
		line, _, _ := strings.Cut(c.Error, "\n")
		report.State, report.Cause, report.Content = contracts.StageFailed, markdown.Clip(line, maxSummaryBytes), c.Error
	}
	s.PublishingVisit = 0
	step.Send(report)
}

// stopRun is sent ahead of the stop of a stage's turn. The run's last summary follows.
func (s *state) stopRun(step *kernel.Step) {
	if s.inRun() {
		step.Send(message.StopRun{TaskID: s.TaskID, Voided: s.RestGiven})
		s.RestAsked, s.RestGiven = 0, 0
	}
}

// retryRun begins with a rewind if it has a checkpoint to go back to.
func (s *state) retryRun(step *kernel.Step, c message.RetryTask) (contracts.Task, error) {
	switch {
	case s.Run == nil:
		return contracts.Task{}, conflict("%s follows no workflow, and so has no stages", s.TaskID)
	case c.From != "" && !slices.ContainsFunc(s.Run.Stages, func(stage contracts.RunStage) bool { return stage.Name == c.From }):
		return contracts.Task{}, contracts.Problemf(contracts.CodeInvalid, "the workflow %q has no stage %q; `foundry task view %s` lists them", s.Run.Name, c.From, s.TaskID)
	case s.sessions[0].Closed:
		return contracts.Task{}, conflict("%s is closed; bring it back with `foundry session reopen %[1]s`", s.SessionID)
	}
	if err := s.checkAtRest(); err != nil {
		return contracts.Task{}, err
	}
	s.record(step, contracts.ActionRetryTask, cmp.Or(c.From, s.Run.Current))
	if s.Leader = askerOf(step); c.Target.Checkpoint == 0 {
		s.takeUpRun(step, message.RetryRun{From: c.From})
		return s.view(), nil
	}
	s.RetryFrom = c.From
	return s.beginEdit(step, message.EditTask{Edit: message.Edit{Kind: contracts.EditRewind, Target: c.Target}})
}

// rewoundForRun leaves the run as it was if the files could not be put back.
func (s *state) rewoundForRun(step *kernel.Step) {
	from := s.RetryFrom
	switch s.RetryFrom = ""; {
	case from == "" || s.checkNotArchived() != nil:
	case s.EditError != "":
		s.RunFailure = fmt.Sprintf("the files could not be put back as they were before the stage %q: %s", from, s.EditError)
	default:
		s.takeUpRun(step, message.RetryRun{From: from, Undo: true})
	}
}

// takeUpRun shows the run as running at once, ahead of the workflow's own word.
func (s *state) takeUpRun(step *kernel.Step, retry message.RetryRun) {
	run := *s.Run
	run.Status, run.Error, run.Current = contracts.RunRunning, "", cmp.Or(retry.From, run.Current)
	s.Run, s.Retries, retry.TaskID = &run, s.Retries+1, s.TaskID
	retry.Present = workflow.Conversation{Line: s.sessions[0].MarkLine, Length: s.sessions[0].MarkLength}
	s.workByHand()
	s.mend()
	step.Send(message.LeadSession{SessionID: s.SessionID})
	step.Send(retry)
}

// runView marks the stage whose turn waits for a person, of which the workflow knows nothing.
func (s *state) runView() *contracts.WorkflowRun {
	if !s.inRun() || len(s.sessions) == 0 || !s.sessions[0].Waiting {
		return s.Run
	}
	run := *s.Run
	run.Stages = slices.Clone(run.Stages)
	for i, stage := range run.Stages {
		if stage.State == contracts.StageRunning {
			run.Stages[i].State = contracts.StageWaiting
		}
	}
	return &run
}
