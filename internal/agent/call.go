package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/mcp"
	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/repoconfig"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// haltTimeout is how long the sandbox has to end a command.
const haltTimeout = 8 * time.Second

// invocation is a call on its way through the chain.
type invocation struct {
	call
	thread *thread
	tool   tool
	action handler
	// done is the commands whose results can be let go once the call's own is stored.
	done []sandbox.Ticket
}

// handler takes a call to its outcome. A refusal is an outcome too, for the model to read. An error ends the run.
type handler func(context.Context, *invocation) (outcome, error)

// middleware is a link of the chain that every call goes through.
type middleware func(ctx context.Context, in *invocation, next handler) (outcome, error)

// chain returns the links in order. Those before begin decide whether a call may start, so one that has started passes them.
func chain(started bool) []middleware {
	if started {
		return []middleware{traced, runAfterHooks, provideValues}
	}
	return []middleware{permit, denyAmbiguous, approve, runBeforeHooks, begin, traced, runAfterHooks, provideValues}
}

func traced(ctx context.Context, in *invocation, next handler) (outcome, error) {
	ctx, span := observe.Span(ctx, "execute_tool "+in.Name)
	result, err := next(ctx, in)
	fault := err
	if _, asks := errors.AsType[*unposed](err); asks || errors.Is(err, errYielded) {
		fault = nil
	}
	observe.End(ctx, span, fault)
	return result, err
}

func through(links []middleware) handler {
	return func(ctx context.Context, in *invocation) (outcome, error) {
		if len(links) == 0 {
			return in.action(ctx, in)
		}
		return links[0](ctx, in, through(links[1:]))
	}
}

// perform takes a call to its result, from wherever it has got to.
func (t *thread) perform(ctx context.Context, c call) error {
	in := &invocation{call: c, thread: t}
	var err error
	if in.tool, err = t.find(c.Name); err == nil {
		in.action, err = in.tool.parse(c.Input)
	}
	switch {
	case err != nil && c.ticket != nil:
		// Its tool has gone since it started.
		return t.abort(ctx, c)
	case err != nil:
		return in.finish(ctx, failure(err.Error()))
	}
	result, err := through(chain(c.ticket != nil))(ctx, in)
	if errors.Is(err, sandbox.ErrOutcomeUnknown) {
		result, err = restarted, nil
	}
	if err != nil {
		return err
	}
	return in.finish(ctx, result)
}

// begin commits the ticket, by which any later run finds the command in place of starting it again.
func begin(ctx context.Context, in *invocation, next handler) (_ outcome, err error) {
	t, ticket := in.thread, sandbox.Ticket{}
	if in.tool.command {
		if ticket, err = t.Sandbox.NewTicket(ctx, t.commandID()); err != nil {
			return outcome{}, err
		}
	}
	in.ticket, in.startedAt = &ticket, len(t.entries)
	if err := t.commit(ctx, []Entry{{Started: &ticket}}, in.startedEvent()); err != nil {
		return outcome{}, err
	}
	return next(ctx, in)
}

func (in *invocation) isCommand() bool { return in.ticket != nil && in.ticket.ID != "" }

// abort gives a call a result without running any more of it.
func (t *thread) abort(ctx context.Context, c call) error {
	in := &invocation{call: c, thread: t}
	switch {
	case c.ticket != nil:
		t.endHooks(ctx, repoconfig.AfterTool, c.Name)
	case c.asked == nil || t.isAnswered(c.asked):
		t.endHooks(ctx, repoconfig.BeforeTool, c.Name)
	}
	result, err := in.cancel(ctx)
	if err != nil {
		return err
	}
	return in.finish(ctx, result)
}

func (in *invocation) cancel(ctx context.Context) (outcome, error) {
	t := in.thread
	switch {
	case in.asked != nil && t.answers[in.asked.ID].Decision == contracts.DecisionNo:
		return refused(t.answers[in.asked.ID]), nil
	case in.ticket == nil:
		return failure("Not run: the agent was stopped first."), nil
	case in.Name == delegateTool:
		return in.haltSubagents(ctx)
	case in.asked != nil && in.asked.Kind == contracts.QuestionOpen && t.isAnswered(in.asked):
		return answered(t.answers[in.asked.ID]), nil
	case !in.isCommand() || t.Sandbox == nil:
		return failure("[stopped]"), nil
	}
	cancelCtx, cancel := context.WithTimeout(ctx, haltTimeout)
	defer cancel()
	result, err := t.Sandbox.Cancel(cancelCtx, *in.ticket)
	switch {
	case ctx.Err() != nil:
		// The next run can still learn the outcome.
		return outcome{}, ctx.Err()
	case errors.Is(err, sandbox.ErrOutcomeUnknown):
		return restarted, nil
	case err != nil:
		return failure("The outcome is unknown, because the sandbox could not be asked: " + err.Error()), nil
	}
	return in.describe(ctx, result)
}

// describe words the result of the call's command.
func (in *invocation) describe(ctx context.Context, result sandbox.Result) (outcome, error) {
	switch values := in.thread.values; {
	case in.Name == shellTool:
		return values.ofShell(ctx, result)
	case strings.HasPrefix(in.Name, mcp.Prefix):
		return values.ofMCP(ctx, result)
	default:
		return values.ofFile(ctx, result)
	}
}

func (in *invocation) finish(ctx context.Context, result outcome) error {
	t := in.thread
	entry := Entry{Message: &model.Message{Role: model.RoleTool, CallID: in.ID, Text: result.text, Failed: result.failed}, Images: result.images}
	if result.whole != "" {
		entry.Blobs = []contracts.BlobRef{result.whole}
	}
	var events []Event
	if in.ticket == nil {
		events = append(events, in.startedEvent())
	}
	events = append(events, NewEvent(contracts.EventToolFinished, contracts.ToolFinished{
		CallID: in.ID, Output: result.text, Failed: result.failed, Blob: result.whole, Images: result.images, Subagent: t.subagent,
	}))
	if err := t.commit(ctx, []Entry{entry}, slices.Concat(events, result.events)...); err != nil {
		return err
	}
	if in.isCommand() {
		in.done = append(in.done, *in.ticket)
	}
	t.release(ctx, in.done...)
	return nil
}

func (in *invocation) startedEvent() Event {
	return NewEvent(contracts.EventToolStarted, contracts.ToolStarted{CallID: in.ID, Name: in.Name, Input: inputJSON(in.Call), Subagent: in.thread.subagent})
}
