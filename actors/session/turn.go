package session

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/agent"
)

// refreshEvery paces the storing of the diff while the agent works.
const refreshEvery = time.Second

// errOutOfStep refuses a run that has been replaced, or whose record is out of date.
var errOutOfStep = contracts.Problemf(contracts.CodeConflict, "the session has moved on")

// run names the one run of the agent that may write, if a turn is running.
func (s *state) run() message.TurnRun {
	return message.TurnRun{Turn: s.Turns + 1, Leg: s.Leg, Halting: s.Halting}
}

func (s *state) isCurrent(run message.TurnRun) bool { return s.Running && !s.Waiting && run == s.run() }

func (s *state) beginTurn(step *kernel.Step) {
	s.chooseOpening(step)
	s.Running, s.Resuming, s.Leg, s.Error = true, false, 0, ""
	s.TurnSpent, s.TurnRequests, s.Replied = agent.Spend{}, 0, false
	if s.listens() {
		s.setDue(step, false, item.steers)
	}
	started := contracts.TurnStarted{Turn: s.run().Turn}
	if s.Stage != nil {
		started.Stage = s.Stage.Name
	}
	step.Emit(contracts.EventTurnStarted, started)
}

// goOn gives the turn to a new run of the agent, on the record as it stands.
func (s *state) goOn() {
	s.Leg++
	s.Halting, s.Waiting, s.Question = false, false, nil
}

// halt gives the turn to a run that only ends what is under way.
func (s *state) halt(step *kernel.Step) {
	if s.Question != nil {
		step.Emit(contracts.EventQuestionDropped, contracts.QuestionDropped{QuestionID: s.Question.ID})
	}
	s.Halting, s.Waiting, s.Question = true, false, nil
}

func (s *state) endTurn(step *kernel.Step, outcome contracts.TurnOutcome) {
	if s.Stage != nil {
		s.endStage(step, s.reportOf(outcome))
	}
	s.Turns, s.Delay = s.Turns+1, ""
	s.Stopped = outcome == contracts.TurnStopped
	s.Running, s.Halting, s.Waiting, s.Ending, s.pieces = false, false, false, "", 0
	s.Mark = message.Mark{MarkLine: s.Line, MarkLength: s.Length}
	step.Log("a turn has ended", slog.Int("turn", s.Turns), slog.String("outcome", string(outcome)))
	step.Emit(contracts.EventTurnFinished, contracts.TurnFinished{Turn: s.Turns, Outcome: outcome, Error: s.Error, Usage: s.TurnSpent.Usage()})
}

// stop holds what is queued, until the next message. A turn that was waiting for the sandbox ends before it has begun.
func (s *state) stop(step *kernel.Step, _ message.StopTurn) {
	switch {
	case s.isAt(contracts.StageGate):
		s.halt(step)
		s.endTurn(step, contracts.TurnStopped)
	case s.Running:
		s.halt(step)
		s.Ending = cmp.Or(s.Ending, contracts.TurnStopped)
	case s.queued() > 0:
		s.beginTurn(step)
		s.endTurn(step, contracts.TurnStopped)
	}
	s.Resuming = false
	s.setDue(step, false, func(item) bool { return true })
}

func (s *state) advance(step *kernel.Step, c message.AdvanceTurn) (struct{}, error) {
	if !s.isCurrent(c.Run) || c.Step.Position != s.Length {
		return struct{}{}, errOutOfStep
	}
	added := agent.Record(c.Step.Entries)
	s.Replied = s.Replied || len(added) > 0 && !s.Halting
	if s.extend(step, added...); len(added) > 0 {
		s.Delay = ""
	}
	s.charge(step, c)
	s.Question = added.OpenQuestion()
	s.Waiting = s.Question != nil
	for _, event := range c.Step.Events {
		step.Emit(event.Type, event.Data)
		switch {
		case event.Type == contracts.EventMessageDelta:
			s.pieces++
		case slices.Contains(replyEnds, event.Type):
			s.pieces = 0
		case event.Type == contracts.EventPlanUpdated:
			s.keepPlan(step, event.Data)
		case event.Type == contracts.EventToolFinished && !s.Analyst && step.Now.After(s.refreshAt):
			s.refreshAt = step.Now.Add(refreshEvery)
			step.SetTimer("refresh", refreshEvery, message.FilesChanged{TaskID: s.TaskID})
		}
	}
	return struct{}{}, nil
}

// extend adds entries of the running turn to the record.
func (s *state) extend(step *kernel.Step, entries ...agent.Entry) {
	for _, entry := range entries {
		step.Write(`INSERT INTO session_record (session_id, line, position, turn, entry) VALUES ($1, $2, $3, $4, $5)`,
			s.ID, s.Line, s.Length, s.run().Turn, encode(entry))
		s.Length++
	}
}

// keepPlan spares a snapshot the search through all events. The plan is no part of the state, since nothing is decided by it.
func (s *state) keepPlan(step *kernel.Step, plan json.RawMessage) {
	step.Write(`UPDATE sessions SET plan = $2 WHERE id = $1`, s.ID, plan)
}

// stream knows a piece that comes again by its number.
func (s *state) stream(step *kernel.Step, c message.StreamText) (struct{}, error) {
	if !s.isCurrent(c.Run) || c.Piece.Position != s.Length || c.Piece.Number > s.pieces {
		return struct{}{}, errOutOfStep
	}
	if c.Piece.Number == s.pieces {
		step.Emit(contracts.EventMessageDelta, contracts.AssistantText{Text: c.Piece.Text})
		s.pieces++
	}
	return struct{}{}, nil
}

// ran ends a turn that went well, unless a message or a lease holds it. One that failed first has its open calls closed.
func (s *state) ran(step *kernel.Step, c message.TurnRan) {
	switch {
	case !s.isCurrent(c.Run):
	case s.Ending != "":
		s.endTurn(step, s.Ending)
	case c.Error != "":
		s.fail(step, c.Error)
	case s.Halting, slices.ContainsFunc(s.inbox, item.steers):
		s.goOn()
	case s.Pairing != nil:
		s.Waiting = true
	default:
		s.endTurn(step, contracts.TurnCompleted)
	}
}

// delayed tells of an outage once, however long it lasts.
func (s *state) delayed(step *kernel.Step, c message.TurnDelayed) {
	if !s.isCurrent(c.Run) {
		return
	}
	if s.Delay == "" {
		step.Emit(contracts.EventNotice, contracts.Notice{Kind: contracts.NoticeDelayed, Text: "The turn waits, and goes on by itself: " + c.Cause})
	}
	s.Delay = c.Cause
}

// fail holds the follow-ups, which were meant for work that is done. Questions to the analyst do not depend on each other.
func (s *state) fail(step *kernel.Step, cause string) {
	s.Leg++
	s.halt(step)
	if s.Ending, s.Error = contracts.TurnFailed, cause; !s.Analyst {
		s.setDue(step, false, item.isFollowUp)
	}
}
