package agent_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// session stands where the session's actor does. It is the agent's sink, and
// stores JSON, so that a new agent gets only what survives the database.
type session struct {
	t       *testing.T
	sandbox *sandboxtest.Sandbox
	name    string
	// models are tried in order.
	models []provider
	// traits are those of every model.
	traits      model.Traits
	permissions contracts.Permissions
	limits      agent.Limits

	// since is the length of the record when the turn began.
	turn, since int
	store       memoryStore
	record      []json.RawMessage
	events      []agent.Event
	inbox       []agent.Entry
	// around makes each write by calling store, and may fail before or after it.
	around func(step agent.Step, store func()) error
}

var errCutOff = errors.New("the server died")

func newSession(t *testing.T, prompt string) *session {
	t.Helper()
	return newSessionIn(t, sandboxtest.New(t, sandboxtest.Options{}), prompt)
}

func newSessionIn(t *testing.T, box *sandboxtest.Sandbox, prompt string) *session {
	s := &session{t: t, sandbox: box, name: t.Name(), models: []provider{obedient}, permissions: contracts.Full}
	s.send(prompt)
	return s
}

func (s *session) send(text string) { s.inbox = append(s.inbox, agent.UserEntry(text)) }

// nextTurn begins a turn with a message.
func (s *session) nextTurn(text string) {
	s.turn, s.since = s.turn+1, len(s.record)
	s.send(text)
}

// agent returns a new agent on the stored record.
func (s *session) agent() *agent.Agent {
	s.t.Helper()
	a := &agent.Agent{
		Sandbox: s.sandbox.Sandbox, Sink: s, Store: &s.store, Name: s.name, Turn: s.turn, Situation: "The branch is fix.",
		Permissions: s.permissions, Limits: s.limits, Record: s.stored(), Since: s.since,
	}
	providers, catalog := map[string]model.Provider{}, model.Catalog{}
	for i, provider := range s.models {
		route := model.Route{Provider: fmt.Sprint("provider", i+1), Model: "model"}
		providers[route.Provider], a.Routes = provider, append(a.Routes, route)
		catalog[route.Provider] = model.Listing{Defaults: s.traits}
	}
	a.Models = model.NewRouter(providers, nil).WithCatalog(catalog)
	return a
}

func (s *session) run() error { return s.agent().Run(s.t.Context()) }

func (s *session) Commit(_ context.Context, step agent.Step) error {
	return s.write(step, func() {})
}

func (s *session) Stream(ctx context.Context, piece agent.Piece) error {
	data, err := json.Marshal(contracts.AssistantText{Text: piece.Text})
	if err != nil {
		return err
	}
	return s.Commit(ctx, agent.Step{Position: piece.Position, Events: []agent.Event{{Type: contracts.EventMessageDelta, Data: data}}})
}

func (s *session) Inbox(_ context.Context, position int) ([]agent.Entry, error) {
	waiting := s.inbox
	if err := s.write(agent.Step{Position: position, Entries: waiting}, func() { s.inbox = nil }); err != nil {
		return nil, err
	}
	return waiting, nil
}

func (s *session) write(step agent.Step, also func()) error {
	var encoded []json.RawMessage
	for _, entry := range step.Entries {
		data, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		encoded = append(encoded, data)
	}
	// Only a write that is made can be refused: a server that has died tells no subagent that it is out of step.
	var refusal error
	store := func() {
		if step.Position != len(s.record) {
			refusal = fmt.Errorf("a step for position %d meets a record of %d", step.Position, len(s.record))
			return
		}
		s.record, s.events = append(s.record, encoded...), append(s.events, step.Events...)
		also()
	}
	if s.around == nil {
		store()
		return refusal
	}
	err := s.around(step, store)
	return cmp.Or(refusal, err)
}

// after has the sink call then once it has stored an event of a type, and return its error.
func (s *session) after(eventType contracts.EventType, then func() error) {
	s.around = func(step agent.Step, store func()) error {
		store()
		if !has(step, eventType) {
			return nil
		}
		s.around = nil
		return then()
	}
}

func has(step agent.Step, eventType contracts.EventType) bool {
	return slices.ContainsFunc(step.Events, func(event agent.Event) bool { return event.Type == eventType })
}

func (s *session) stored() agent.Record {
	s.t.Helper()
	record := make(agent.Record, len(s.record))
	for i, data := range s.record {
		check.NoError(s.t, json.Unmarshal(data, &record[i]))
	}
	return record
}

// results returns what the agent's own model is told of its calls.
func (s *session) results() (results []string) {
	for _, entry := range s.stored() {
		if message := entry.Message; message != nil && message.Role == model.RoleTool && entry.Thread == "" {
			results = append(results, result(message.Text, message.Failed))
		}
	}
	return results
}

func result(text string, failed bool) string {
	if failed {
		return "failed: " + text
	}
	return "ok: " + text
}

// eventsOf returns the data of the events of a type.
func eventsOf[T any](s *session, eventType contracts.EventType) (all []T) {
	s.t.Helper()
	for _, event := range s.events {
		if event.Type == eventType {
			var data T
			check.NoError(s.t, json.Unmarshal(event.Data, &data))
			all = append(all, data)
		}
	}
	return all
}

func (s *session) notices() (kinds []contracts.NoticeKind) {
	for _, notice := range eventsOf[contracts.Notice](s, contracts.EventNotice) {
		kinds = append(kinds, notice.Kind)
	}
	return kinds
}

// transcript returns what the agent itself has said and done, as a viewer ends up showing it.
func (s *session) transcript() (lines []string) {
	s.t.Helper()
	var draft, open string
	for _, event := range s.events {
		if !utf8.Valid(event.Data) {
			s.t.Errorf("a websocket cannot carry %q", event.Data)
		}
		var data struct {
			Text, CallID, Name, Output string
			Input                      json.RawMessage
			Failed                     bool
			Subagent                   int
		}
		if check.NoError(s.t, json.Unmarshal(event.Data, &data)); data.Subagent != 0 {
			continue
		}
		switch event.Type {
		case contracts.EventMessageDelta:
			draft += data.Text
		case contracts.EventMessageReset:
			draft = ""
		case contracts.EventMessageAssistant:
			check.Equal(s.t, "the text that was streamed", draft, data.Text)
			lines, draft = append(lines, "say: "+data.Text), ""
		case contracts.EventToolStarted:
			lines, open = append(lines, fmt.Sprintf("%s: %s", data.Name, data.Input)), data.CallID
		case contracts.EventToolFinished:
			check.Equal(s.t, "the call that finished", data.CallID, open)
			lines = append(lines, result(data.Output, data.Failed))
		case contracts.EventNotice:
			lines = append(lines, "notice: "+data.Text)
		default:
			lines = append(lines, string(event.Type))
		}
	}
	if draft != "" {
		lines = append(lines, "unfinished: "+draft)
	}
	return lines
}
