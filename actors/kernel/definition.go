package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

// Definition describes a kind of actor whose state is an S.
type Definition[S any] struct {
	Kind Kind
	// Topic, if set, names the topic that takes an actor's events in place of
	// its own address. No other actor may emit events on it.
	Topic func(id string) contracts.Topic
	// KeepsEvents has all of a topic's events kept, and not only its tail.
	KeepsEvents bool
	// KeepsLastEvent has only the last one kept, for a topic whose every event holds its whole state.
	KeepsLastEvent bool
	// Load reads an actor's bounded head. [pgx.ErrNoRows] means that the actor
	// has not been created: it then has the zero state, and commands wait for
	// one whose handler is marked by [Handler.Creating].
	Load func(ctx context.Context, q postgres.Querier, id string) (S, error)
	// Handlers has one entry for each command.
	Handlers []Handler[S]
	// Finish, if set, ends each step that a handler accepted. It is where an
	// actor derives its writes, events and summaries from what has changed.
	// The earlier state is a shallow copy.
	Finish func(state *S, step *Step, before S)
	// Owed, if set, lists the slow work that a state calls for. A job runs
	// beside later commands, so it gets a copy of the state.
	Owed func(state S) []Job
	// Task, if set, names in logs and traces the task of an actor that has another id.
	Task func(state *S) contracts.TaskID
}

// Handler handles one type of command.
type Handler[S any] struct {
	name    string
	creates bool
	run     func(ctx context.Context, q postgres.Querier, state *S, step *Step, sealed *envelope) (reply []byte, err error)
}

// Creating marks a handler that also takes its command before the actor exists.
func (h Handler[S]) Creating() Handler[S] {
	h.creates = true
	return h
}

// Lookup reads what a decision needs to know beyond the actor's head.
type Lookup[C, F any] func(ctx context.Context, q postgres.Querier, command C) (F, error)

// On handles a command that has no answer and cannot be refused, such as a report.
func On[S any, C Command](decide func(*S, *Step, C)) Handler[S] {
	return OnKnowing(nil, func(state *S, step *Step, command C, _ struct{}) { decide(state, step, command) })
}

// OnKnowing is [On] for a decision that needs facts from the database.
func OnKnowing[S any, C Command, F any](lookup Lookup[C, F], decide func(*S, *Step, C, F)) Handler[S] {
	return handler(lookup, func(state *S, step *Step, command C, facts F) (struct{}, error) {
		decide(state, step, command, facts)
		return struct{}{}, nil
	})
}

// Answer handles a request. A [*contracts.Problem] refuses it; after any error
// the step is dropped, and so are the changes to the state.
func Answer[S any, C Request[R], R any](decide func(*S, *Step, C) (R, error)) Handler[S] {
	return handler(nil, func(state *S, step *Step, command C, _ struct{}) (R, error) {
		return decide(state, step, command)
	})
}

// AnswerKnowing is [Answer] for a decision that needs facts from the database.
func AnswerKnowing[S any, C Request[R], F, R any](lookup Lookup[C, F], decide func(*S, *Step, C, F) (R, error)) Handler[S] {
	return handler(lookup, decide)
}

// facts returns none if there is no lookup.
func (l Lookup[C, F]) facts(ctx context.Context, q postgres.Querier, command C) (none F, _ error) {
	if l == nil {
		return none, nil
	}
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	return l(ctx, q, command)
}

func handler[S any, C Command, F, R any](lookup Lookup[C, F], decide func(*S, *Step, C, F) (R, error)) Handler[S] {
	var zero C
	return Handler[S]{
		name: zero.Route().Name,
		run: func(ctx context.Context, q postgres.Querier, state *S, step *Step, sealed *envelope) ([]byte, error) {
			command, err := unseal[C](sealed)
			if err != nil {
				return nil, err
			}
			facts, err := lookup.facts(ctx, q, command)
			if err != nil {
				return nil, err
			}
			reply, err := decide(state, step, command, facts)
			if err != nil {
				return nil, err
			}
			return json.Marshal(reply)
		},
	}
}

// Actor is a [Definition] of any state.
type Actor interface {
	kind() Kind
	topic(id string) contracts.Topic
	// trim returns the statement that drops older events, if one is due now that the head moves from one seq to another.
	trim(topic contracts.Topic, from, to int64) (_ postgres.Statement, due bool)
	load(ctx context.Context, q postgres.Querier, id string) (instance, error)
}

// instance is one actor's state in memory.
type instance interface {
	decide(ctx context.Context, q postgres.Querier, step *Step, command *envelope) (reply []byte, err error)
	owed() []Job
	task() contracts.TaskID
}

var (
	errNotCreated = errors.New("the actor has not been created yet")
	errNoHandler  = errors.New("no handler has this name")
)

func (d Definition[S]) kind() Kind { return d.Kind }

func (d Definition[S]) topic(id string) contracts.Topic {
	if d.Topic != nil {
		return d.Topic(id)
	}
	return contracts.Topic(d.Kind.At(id))
}

func (d Definition[S]) trim(topic contracts.Topic, from, to int64) (_ postgres.Statement, due bool) {
	switch {
	case d.KeepsEvents:
		return postgres.Statement{}, false
	case d.KeepsLastEvent:
		return eventlog.Drop(topic, from), to > from
	default:
		return eventlog.Trim(topic, from, to)
	}
}

func (d Definition[S]) load(ctx context.Context, q postgres.Querier, id string) (instance, error) {
	state, err := d.Load(ctx, q, id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return &loaded[S]{definition: d}, nil
	case err != nil:
		return nil, fmt.Errorf("load the state: %w", err)
	}
	return &loaded[S]{definition: d, state: state, exists: true}, nil
}

type loaded[S any] struct {
	definition Definition[S]
	state      S
	exists     bool
}

func (l *loaded[S]) decide(ctx context.Context, q postgres.Querier, step *Step, command *envelope) ([]byte, error) {
	for _, h := range l.definition.Handlers {
		if h.name != command.Name {
			continue
		}
		if !l.exists && !h.creates {
			return nil, errNotCreated
		}
		before := l.state
		reply, err := h.run(ctx, q, &l.state, step, command)
		if err != nil {
			return nil, err
		}
		l.exists = true
		if l.definition.Finish != nil && !step.erased {
			l.definition.Finish(&l.state, step, before)
		}
		return reply, step.err
	}
	return nil, errNoHandler
}

func (l *loaded[S]) owed() []Job {
	if !l.exists || l.definition.Owed == nil {
		return nil
	}
	return l.definition.Owed(l.state)
}

func (l *loaded[S]) task() contracts.TaskID {
	if l.definition.Task == nil {
		return ""
	}
	return l.definition.Task(&l.state)
}
