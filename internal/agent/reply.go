package agent

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
)

// deltaInterval is how long streamed text is gathered into one event.
const deltaInterval = 50 * time.Millisecond

// continuation follows a reply that the output limit cut short.
const continuation = "Your reply was cut off by the output limit. Go on from there, in smaller pieces."

//go:embed prompt.md
var systemPrompt string

// reply asks the model, commits its text as it streams, and then commits the whole.
func (a *Agent) reply(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var (
		pending draft
		reply   model.Reply
		failed  error
		done    = make(chan struct{})
	)
	request := model.Request{System: systemPrompt + "\n" + a.Situation, Messages: a.Record.messages(), Tools: definitions()}
	go func() {
		defer close(done)
		// The model's answer is foreign input, and a panic on this goroutine would end the server.
		defer func() {
			if reason := recover(); reason != nil {
				failed = fmt.Errorf("the model's answer could not be read: %v", reason)
			}
		}()
		reply, _, failed = a.Models.Generate(ctx, a.Routes, request, model.Observer{Text: pending.add, Retry: pending.reset})
	}()
	defer func() {
		cancel()
		<-done
	}()

	ticks := time.NewTicker(deltaInterval)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
			if events := pending.take(); len(events) > 0 {
				if err := a.commit(ctx, nil, events...); err != nil {
					return err
				}
			}
		case <-done:
			if failed != nil {
				return failed
			}
			return a.accept(ctx, reply, pending.take())
		}
	}
}

func (a *Agent) accept(ctx context.Context, reply model.Reply, events []Event) error {
	if text := reply.Message.Text; text != "" {
		events = append(events, event(contracts.EventMessageAssistant, contracts.AssistantText{Text: text}))
	}
	entries := []Entry{{Message: &reply.Message}}
	if !reply.Truncated || len(reply.Message.Calls) > 0 {
		return a.commit(ctx, entries, events...)
	}
	cutTwice := a.Record[len(a.Record)-1].Message.Text == continuation
	if err := a.commit(ctx, append(entries, UserEntry(continuation)), events...); err != nil || !cutTwice {
		return err
	}
	return errors.New("the model's reply ran into its output limit twice in a row")
}

// Reset tells viewers to drop the part of a reply that an earlier run had streamed.
func (a *Agent) Reset(ctx context.Context, reason string) error {
	return a.commit(ctx, nil, event(contracts.EventMessageReset, contracts.MessageReset{Reason: reason}))
}

// draft gathers what has streamed since the last commit.
type draft struct {
	mu     sync.Mutex
	events []Event
	text   strings.Builder
}

func (d *draft) add(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.WriteString(text)
}

func (d *draft) reset(retry model.Retry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.Reset()
	when := "now"
	if wait := retry.Wait.Round(time.Second); wait > 0 {
		when = "in " + wait.String()
	}
	d.events = append(d.events, event(contracts.EventMessageReset, contracts.MessageReset{
		Reason: fmt.Sprintf("trying %s %s, because %v", retry.Next, when, retry.Cause),
	}))
}

func (d *draft) take() []Event {
	d.mu.Lock()
	defer d.mu.Unlock()
	events := d.events
	if d.text.Len() > 0 {
		events = append(events, event(contracts.EventMessageDelta, contracts.AssistantText{Text: d.text.String()}))
	}
	d.events = nil
	d.text.Reset()
	return events
}
