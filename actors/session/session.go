// Package session is the actor that owns one conversation with an agent: its
// transcript, its record, and the messages that the agent has yet to read.
//
// During a turn it has one child, status-sync, which runs the agent and reports
// each step as a command. The mailbox only stores those, so Stop is never
// behind a turn. After a crash the child is started again on the stored record,
// and picks up the command that was running. A turn that waits for a person has
// no child: it is a row, until an answer, a message or a timer takes it up again.
package session

import (
	"cmp"
	"encoding/json"
	"reflect"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/table"
)

// state shares its slices and pointers with the state before the step, so they are replaced and never changed.
type state struct {
	row
	inbox []item
	// pieces counts the events in which viewers have seen a reply that is not in the record yet.
	pieces int
	// refreshAt is when the task will next be told that the files may have changed.
	refreshAt time.Time
}

type row struct {
	message.SessionSummary
	ID          contracts.SessionID
	TaskID      contracts.TaskID
	SandboxID   contracts.SandboxID
	Analyst     bool
	Agent       contracts.AgentName
	Model       string
	Permissions contracts.Permissions
	Situation   string
	// Permit is the turn that the task lets start, and Paused says that it holds up the running one.
	Permit int
	Paused bool
	Closed bool
	// Resuming calls for a turn, though no message may.
	Resuming bool

	Leg int
	// Halting says that the turn's open calls are being closed. Ending is its outcome, unless it is to go on after that.
	Halting bool
	Ending  contracts.TurnOutcome
	// A turn that is Waiting with no Question is done, but for the Pairing.
	Question *contracts.Question
	Pairing  *contracts.Pairing
	// Spent is of all turns, those that have been rewound too, and TurnSpent of the latest.
	Spent, TurnSpent agent.Spend
	// TurnRequests counts those that the latest turn has made through the gateway.
	TurnRequests int
	// Spender is whose message or answer the agent has last acted on.
	Spender contracts.UserID

	// Length counts the entries of the record.
	Length int
	// Line is the line of the record that the conversation is on, which is the latest.
	Line int

	staging
}

var sessions = table.New[row]("sessions", "id")

// New returns the actor.
func New(deps Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind:        message.Session,
		KeepsEvents: true,
		Load:        load,
		Task:        func(s *state) contracts.TaskID { return s.TaskID },
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).create).Creating(),
			kernel.Answer((*state).update),
			kernel.On((*state).gate),
			kernel.On((*state).close),
			kernel.On((*state).rewind),
			kernel.On((*state).erase),

			kernel.On((*state).deliver),
			kernel.On((*state).resume),
			kernel.On((*state).notify),
			kernel.Answer((*state).withdraw),
			kernel.On((*state).stop),

			kernel.Answer((*state).answer),
			kernel.Answer((*state).pair),
			kernel.On((*state).expirePairing),

			kernel.Answer((*state).advance),
			kernel.Answer((*state).stream),
			kernel.Answer((*state).readInbox),
			kernel.On((*state).ran),
			kernel.On((*state).delayed),
			kernel.On((*state).chargeTurn),
			kernel.On((*state).failTurn),

			kernel.On((*state).lead),
			kernel.On((*state).prepareStage),
			kernel.Answer((*state).startCommand),
			kernel.On((*state).commandRan),
			kernel.On((*state).release),
		},
		Finish: (*state).finish,
		Owed:   deps.owed,
	}
}

func (s *state) create(step *kernel.Step, c message.CreateSession) {
	s.ID, s.TaskID, s.SandboxID, s.Analyst, s.Situation = c.SessionID, c.TaskID, c.SandboxID, c.Analyst, c.Situation
	s.Title, s.Model, s.Permissions = c.Title, c.Model, c.Permissions
	s.Agent = cmp.Or(c.Agent, contracts.AgentFoundry)
	if c.From.SessionID != "" {
		s.fork(step, c.From)
	}
	if c.Record != "" {
		s.adopt(step, c.ImportedRecord)
	}
	if c.First.MessageID != "" {
		s.deliver(step, message.DeliverMessage{Message: c.First})
	}
}

func (s *state) gate(_ *kernel.Step, c message.GateSession) { s.Permit, s.Paused = c.Turn, c.Paused }

func (s *state) close(_ *kernel.Step, c message.CloseSession) {
	if s.Closed = !c.Reopen; s.Closed {
		s.Pairing = nil
	}
}

func (s *state) erase(step *kernel.Step, c message.Erase) {
	step.Write(`DELETE FROM session_inbox WHERE session_id = $1`, c.ID)
	step.Write(`DELETE FROM session_record WHERE session_id = $1`, c.ID)
	step.Write(`DELETE FROM sessions WHERE id = $1`, c.ID)
	step.Erase()
}

// finish starts a turn if one is called for, and saves and reports what has changed.
func (s *state) finish(step *kernel.Step, before state) {
	if s.advanceRelease(step); !s.Running && s.queued() > 0 && (s.Analyst || s.Permit == s.Turns+1) {
		if s.beginTurn(step); s.isAt(contracts.StageGate) {
			s.askAtGate(step)
		}
	}
	if s.Queued, s.Held = s.queued(), s.held(); s.row == before.row {
		return
	}
	step.Save(sessions.Put(s.row))
	if view := s.view(); before.ID != "" && !reflect.DeepEqual(view, before.view()) {
		step.Emit(contracts.EventSessionUpdated, view)
	}
	if s.SessionSummary != before.SessionSummary {
		step.Send(message.SessionChanged{TaskID: s.TaskID, SessionID: s.ID, Summary: s.SessionSummary})
	}
}

func (s *row) view() contracts.Session {
	view := contracts.Session{
		ID: s.ID, TaskID: s.TaskID, Title: s.Title, Status: s.Status(), Agent: s.Agent, Model: s.Model, Permissions: s.Permissions,
		Question: s.Question, Pairing: s.Pairing, Usage: s.Spent.Usage(),
	}
	if s.Closed {
		view.Status = contracts.SessionClosed
	}
	if view.Status == contracts.SessionFailed {
		view.Error = s.Error
	}
	return view
}

// encode cannot fail: an entry is strings and JSON that has been decoded before.
func encode(entry agent.Entry) []byte {
	data, _ := json.Marshal(entry)
	return data
}

func conflict(format string, args ...any) error {
	return contracts.Problemf(contracts.CodeConflict, format, args...)
}
