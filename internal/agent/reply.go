package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
)

// deltaInterval is how long streamed text is gathered into one event.
const deltaInterval = 50 * time.Millisecond

var errCutTwice = errors.New("the model's reply ran into its output limit twice in a row")

// generation is what has come of a request.
type generation struct {
	model.Reply
	// spec is that of the last route that was tried.
	spec model.Spec
	// events have yet to be committed, and streamed says that viewers have seen text.
	events   []Event
	streamed bool
	afresh   bool
}

// entry returns a message with what it has taken to write it.
func (g generation) entry(entry Entry) Entry {
	entry.Route, entry.Spend, entry.Afresh = g.spec.String(), spendOf(g.spec, g.Usage), g.afresh
	return entry
}

// generate asks the models, and meanwhile commits what viewers are to see of that: retries, and if it is live, the text.
func (t *thread) generate(ctx context.Context, compose func(model.Spec) model.Request, live bool) (g generation, err error) {
	routes, _, err := t.routes()
	if err != nil {
		return g, err
	}
	if err := t.admit(ctx); err != nil {
		return g, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var (
		pending = draft{live: live, filled: make(chan struct{}, 1)}
		reply   model.Reply
		spec    model.Spec
		failed  error
		done    = make(chan struct{})
	)
	go func() {
		defer close(done)
		defer survive(&failed)
		reply, spec, failed = t.Models.Generate(ctx, routes, compose, model.Observer{Text: pending.add, Retry: pending.retry})
	}()
	defer func() {
		cancel()
		<-done
	}()

	// No clock runs while the model is silent, which it may be for minutes.
	filled, gathered := pending.filled, (<-chan time.Time)(nil)
	for {
		select {
		case <-filled:
			filled, gathered = nil, time.After(deltaInterval)
		case <-gathered:
			filled = pending.filled
			if err := t.show(ctx, &pending); err != nil {
				return g, err
			}
		case <-done:
			if failed != nil {
				// The transcript says what was tried.
				return generation{spec: spec}, t.showFailure(ctx, &pending, failed)
			}
			t.answering.Store(&spec.Route)
			events, last := pending.take()
			if last.Text != "" {
				events = append(events, NewEvent(contracts.EventMessageDelta, contracts.AssistantText{Text: last.Text}))
			}
			return generation{Reply: reply, spec: spec, events: events, streamed: last.Text != "" || last.Number > 0, afresh: pending.afresh}, nil
		}
	}
}

// show gives the sink what has streamed since the last time.
func (t *thread) show(ctx context.Context, pending *draft) error {
	events, piece := pending.take()
	if len(events) > 0 {
		if err := t.commit(ctx, nil, events...); err != nil {
			return err
		}
	}
	if piece.Text == "" {
		return nil
	}
	piece.Position = len(t.Record)
	return t.Sink.Stream(ctx, piece)
}

// showFailure voids the text of a reply that has broken off for good, and returns the cause unless the sink fails too.
func (t *thread) showFailure(ctx context.Context, pending *draft, cause error) error {
	events, last := pending.take()
	if last.Number > 0 {
		events = append(events, NewEvent(contracts.EventMessageReset, contracts.MessageReset{Reason: "the reply broke off"}))
	}
	if len(events) > 0 && ctx.Err() == nil {
		if err := t.commit(ctx, nil, events...); err != nil {
			return err
		}
	}
	return cause
}

// reply has the model take the thread's next step. Only the agent's own words are shown, and not a subagent's.
func (t *thread) reply(ctx context.Context) (model.Spec, error) {
	messages, err := t.values.messages(ctx, t.entries.visible())
	if err != nil {
		return model.Spec{}, err
	}
	g, err := t.generate(ctx, func(spec model.Spec) model.Request {
		return model.Request{System: t.system(spec.Profile), Messages: messages, Tools: t.offered(spec.Profile), CacheKey: t.Name}
	}, t.isMain())
	if err != nil {
		return g.spec, err
	}

	events := g.events
	if thought := strings.TrimSpace(g.Thought); thought != "" && t.isMain() {
		events = append(events, NewEvent(contracts.EventMessageReasoning, contracts.AssistantText{Text: thought}))
	}
	if text := g.Message.Text; text != "" && t.isMain() {
		events = append(events, NewEvent(contracts.EventMessageAssistant, contracts.AssistantText{Text: text}))
	} else if g.streamed {
		events = append(events, NewEvent(contracts.EventMessageReset, contracts.MessageReset{Reason: "the reply has no text"}))
	}
	entries := []Entry{g.entry(Entry{Message: &g.Message})}
	if !g.Truncated || len(g.Message.Calls) > 0 {
		return g.spec, t.commit(ctx, entries, events...)
	}
	cutTwice := len(t.entries) > t.since && t.entries[len(t.entries)-1].Note == NoteContinuation
	entries = append(entries, NoteEntry(NoteContinuation, "Your reply was cut off by the output limit. Go on from there, in smaller pieces."))
	if err := t.commit(ctx, entries, events...); err != nil || !cutTwice {
		return g.spec, err
	}
	return g.spec, errCutTwice
}

// Reset tells viewers to drop the part of a reply that an earlier run had streamed.
func (a *Agent) Reset(ctx context.Context, reason string) error {
	return a.Sink.Commit(ctx, Step{Position: len(a.Record), Events: []Event{NewEvent(contracts.EventMessageReset, contracts.MessageReset{Reason: reason})}})
}

// survive, when deferred, turns a panic into an error. A model's answer is foreign
// input, and a panic on a goroutine of the agent's own would end the program.
func survive(err *error) {
	if reason := recover(); reason != nil {
		*err = fmt.Errorf("the model's answer could not be handled: %v", reason)
	}
}
