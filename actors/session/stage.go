package session

import (
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/markdown"
	"github.com/foundry-agents/foundry/internal/repoconfig"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/workflow"
)

const maxCauseBytes = 500

// staging is a session's part in a workflow, each of whose stages is one turn.
type staging struct {
	// Led says that no turn begins but a stage's, so that messages wait for the next agent.
	Led bool
	// Staged says that it ever has been.
	Staged bool
	// Stage is that of the turn which is running or is next. It is replaced, and never changed.
	Stage *workflow.Order
	// Replied says that the running turn's agent has added to the record.
	Replied bool
	// Ticket is that of a stage's command, once it may have started.
	Ticket sandbox.Ticket
	// Releasing waits for the end of a stage that is being stopped.
	Releasing *message.ReleaseSession
}

// isAt reports whether the running turn is a stage's of a kind.
func (s *row) isAt(kind contracts.StageKind) bool {
	return s.Running && s.Stage != nil && s.Stage.Kind == kind
}

// listens reports whether a turn is running that has an agent, which reads messages.
func (s *row) listens() bool { return s.Running && (s.Stage == nil || s.isAt(contracts.StageAgent)) }

func (s *state) lead(*kernel.Step, message.LeadSession) { s.Led, s.Staged = true, true }

// prepareStage gives an agent's stage an agent of its own: its settings, its conversation, and its prompt ahead of the messages that wait.
func (s *state) prepareStage(step *kernel.Step, c message.BeginStage) {
	s.Received++
	order := c.Order
	if s.Stage = &order; order.Kind != contracts.StageAgent {
		return
	}
	s.takeUp(step, order.Resume, message.SessionSettings{Agent: order.Agent, Model: order.Model, Permissions: order.Permissions})
	prompt := message.Message{MessageID: contracts.MessageID(step.NewID("message")), Text: order.Text, Spender: c.Spender}
	first, entry := s.transcribe(step, prompt, order.Name)
	if order.Text = ""; len(s.inbox) > 0 {
		first.Position = s.inbox[0].Position - 1
	}
	s.inbox = slices.Concat([]item{first}, s.inbox)
	s.store(step, first, entry)
}

// takeUp resumes a conversation on a new line of the record, unless it is the present one.
func (s *state) takeUp(step *kernel.Step, from workflow.Conversation, settings message.SessionSettings) {
	s.Agent, s.Model, s.Permissions, s.Error = settings.Agent, settings.Model, settings.Permissions, ""
	if from.Length == s.Length && (from.Line == s.Line || s.Length == 0) {
		return
	}
	s.Line++
	s.copyRecord(step, s.ID, message.Mark{MarkLine: from.Line, MarkLength: from.Length})
	s.Mark = message.Mark{MarkLine: s.Line, MarkLength: s.Length}
	s.keepPlan(step, nil)
}

func (s *state) askAtGate(step *kernel.Step) {
	s.Waiting, s.Question = true, &contracts.Question{
		ID: contracts.QuestionID(step.NewID("question")), Kind: contracts.QuestionGate, Text: s.Stage.Text, Choices: []string{"yes", "no"},
	}
	step.Emit(contracts.EventQuestionAsked, s.Question)
}

func (s *state) answerAtGate(step *kernel.Step, text string) (contracts.Answer, error) {
	entry, _ := agent.Answer(*s.Question, text, step.By)
	yes, remark, err := workflow.ReadAnswer(entry.Answer.Text)
	if err != nil {
		return contracts.Answer{}, err
	}
	answer, action := contracts.Answer{QuestionID: s.Question.ID, Decision: contracts.DecisionOnce, Text: remark, By: step.By}, contracts.ActionApprove
	report := message.StageEnded{Outcome: workflow.Outcome{State: contracts.StagePassed}, Content: remark}
	if !yes {
		answer.Decision, action = contracts.DecisionNo, contracts.ActionDeny
		report.Outcome = workflow.Outcome{State: contracts.StageFailed, Cause: "the answer was no", Final: remark == ""}
	}
	s.record(step, action, "the stage "+s.Stage.Name)
	step.Emit(contracts.EventQuestionAnswered, answer)
	s.Question = nil
	s.endStage(step, report)
	s.endTurn(step, contracts.TurnCompleted)
	return answer, nil
}

// reportOf is for a stage that has no word of its own on how it has gone. What keeps a command from running, or
// an agent from its first reply, such as a spent budget, is nothing that an earlier stage could mend.
func (s *state) reportOf(outcome contracts.TurnOutcome) (report message.StageEnded) {
	switch report.State = contracts.StagePassed; outcome {
	case contracts.TurnStopped:
		report.State = contracts.StageStopped
	case contracts.TurnFailed:
		line, _, _ := strings.Cut(s.Error, "\n")
		report.State, report.Cause, report.Content = contracts.StageFailed, markdown.Clip(line, maxCauseBytes), s.Error
		report.Final = s.Stage.Kind != contracts.StageAgent || !s.Replied
	default:
		report.Said = s.ID
	}
	return report
}

func (s *state) endStage(step *kernel.Step, report message.StageEnded) {
	report.TaskID, report.Visit, report.CostMicros = s.TaskID, s.Stage.Visit, contracts.Micros(s.TurnSpent.CostMicros)
	if s.Stage.Kind == contracts.StageAgent {
		report.Conversation = workflow.Conversation{Line: s.Line, Length: s.Length}
		// A prompt that was never read is not for whoever comes next.
		s.discard(step, item.isPrompt)
	}
	if s.Ticket.ID != "" {
		s.showCommandEnd(step, report.Outcome)
	}
	s.Stage, s.Ticket = nil, sandbox.Ticket{}
	step.Send(report)
}

func (s *state) release(_ *kernel.Step, c message.ReleaseSession) { s.Releasing = &c }

// advanceRelease counts the release only once it has happened, so that the task is not taken to be ready before.
func (s *state) advanceRelease(step *kernel.Step) {
	if s.Releasing == nil || s.Running {
		return
	}
	switch c, present := s.Releasing, (workflow.Conversation{Line: s.Line, Length: s.Length}); {
	case c.Interrupted != nil && present.Length > 0:
		s.takeUp(step, present, *c.Interrupted)
	case c.Resume.Length > 0:
		s.takeUp(step, c.Resume, c.SessionSettings)
	default:
		s.takeUp(step, present, c.SessionSettings)
	}
	if s.Releasing.Hold {
		s.setDue(step, false, func(item) bool { return true })
	}
	s.Received++
	s.Led, s.Releasing = false, nil
}

// guidance adds a stage's hooks to the repository's, which no stage can go without.
func (s *row) guidance(brief Brief) repoconfig.Agent {
	if s.Stage != nil {
		brief.Repository.Hooks = slices.Concat(brief.Repository.Hooks, s.Stage.Hooks)
	}
	return brief.Repository
}
