package kernel

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/observe"
)

// handleObserved is [activation.handle], measured and traced. What follows from the command follows from its span.
func (a *activation) handleObserved(c actor.Context, call *call) (outcome, error) {
	a.lastUsed = time.Now()
	a.gauges.waits.Observe(a.lastUsed.Sub(call.postedAt).Seconds())
	defer func() { a.gauges.handling.Observe(time.Since(a.lastUsed).Seconds()) }()
	command := &call.envelope
	if a.kernel.Tracer == nil || command.isChatter() {
		return a.handle(c, command, command.Cause)
	}
	ctx, span := a.kernel.Tracer.Start(command.Cause.Resume(a.kernel.ctx), string(a.definition.kind())+" "+command.Name, trace.WithSpanKind(trace.SpanKindConsumer))
	done, err := a.handle(c, command, observe.CauseOf(ctx))
	failure := err
	if _, refused := errors.AsType[*contracts.Problem](err); refused || errors.Is(err, errNotCreated) {
		failure = nil
	}
	observe.End(a.about(ctx), span, failure)
	return done, err
}

// isChatter picks the commands that get no span: wakes, and the [Repeatable] ones, of which a reply has one for each piece.
func (e *envelope) isChatter() bool { return e.ID == "" && !e.isLetter() }

// contextOf returns the context in which the actor logs, or starts a job.
func (a *activation) contextOf(cause observe.Cause) context.Context {
	return a.about(cause.Resume(a.kernel.ctx))
}

// about names the actor, and the task, session or sandbox that its id is of.
func (a *activation) about(ctx context.Context) context.Context {
	attrs := []slog.Attr{slog.String("actor", string(a.address))}
	if a.task != "" {
		attrs = append(attrs, slog.String("task", string(a.task)))
	}
	_, id := a.address.split()
	if noun, _, _ := strings.Cut(id, "_"); noun == "task" || noun == "session" || noun == "sandbox" {
		attrs = append(attrs, slog.String(noun, id))
	}
	return observe.About(ctx, attrs...)
}

// tell logs what a step has noted, now that it is committed.
func (a *activation) tell(step *Step, cause observe.Cause) {
	for _, note := range step.Notes {
		a.kernel.Log.LogAttrs(a.contextOf(cause), slog.LevelInfo, note.Message, note.Attrs...)
	}
}

// runObserved is [worker.run], measured and traced.
func (w *worker) runObserved(ctx context.Context) (report Command, err error) {
	w.running.Inc()
	defer w.running.Dec()
	if tracer := w.kernel.Tracer; tracer != nil {
		kind, _ := w.parent.split()
		var span trace.Span
		ctx, span = tracer.Start(ctx, kind+": "+w.job.Doing)
		defer func() { observe.End(ctx, span, err) }()
	}
	return w.run(ctx)
}
