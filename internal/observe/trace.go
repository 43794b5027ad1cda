package observe

import (
	"context"
	"crypto/rand"
	"errors"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Scope is the name under which Foundry's spans are recorded.
const Scope = "foundry"

const parentHeader = "traceparent"

// Cause is the span that some work follows from. Its text is a W3C traceparent. The zero value is none.
type Cause struct{ span trace.SpanContext }

// CauseOf returns that of the work which a context begins.
func CauseOf(ctx context.Context) Cause { return Cause{trace.SpanContextFromContext(ctx)} }

// NewCause returns the start of a trace that is not recorded, and so is only an id.
func NewCause() Cause {
	var ids trace.SpanContextConfig
	rand.Read(ids.TraceID[:])
	rand.Read(ids.SpanID[:])
	return Cause{trace.NewSpanContext(ids)}
}

// ParseCause returns none for a text that is no traceparent, since no work is to fail for its trace.
func ParseCause(text string) Cause {
	return CauseOf(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{parentHeader: text}))
}

// IsZero reports whether it is none.
func (c Cause) IsZero() bool { return !c.span.IsValid() }

// Resume returns a context for work that follows from the cause.
func (c Cause) Resume(ctx context.Context) context.Context {
	if c.IsZero() {
		return ctx
	}
	return trace.ContextWithSpanContext(ctx, c.span)
}

// MarshalText implements [encoding.TextMarshaler].
func (c Cause) MarshalText() ([]byte, error) {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(c.Resume(context.Background()), carrier)
	return []byte(carrier[parentHeader]), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Cause) UnmarshalText(text []byte) error {
	*c = ParseCause(string(text))
	return nil
}

// RequestID returns that of the request which a context's work follows from, if there is one.
func RequestID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		return span.TraceID().String()
	}
	return ""
}

// Span begins one within that of the context. Where nothing is being traced, it does nothing.
func Span(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	return trace.SpanFromContext(ctx).TracerProvider().Tracer(Scope).Start(ctx, name, options...)
}

// End ends a span, with what its context is about. A span says that it has failed and not why, since an error may quote what people have written.
func End(ctx context.Context, span trace.Span, err error) {
	if span.IsRecording() {
		for _, attr := range about(ctx) {
			span.SetAttributes(attribute.String("foundry."+attr.Key, attr.Value.String()))
		}
		if hasFailed(ctx, err) {
			span.SetStatus(codes.Error, "")
		}
	}
	span.End()
}

// hasFailed is false of work that has been called off, whatever that then returns, and true of work that a deadline has ended.
func hasFailed(ctx context.Context, err error) bool {
	cause := context.Cause(ctx)
	if err == nil || errors.Is(cause, context.Canceled) {
		return false
	}
	return errors.Is(cause, context.DeadlineExceeded) || !errors.Is(err, context.Canceled)
}
