// Package observe carries, in a context, what some work is about and which request began it, to logs and traces.
//
// A request's id is the id of its trace, whether or not traces are exported. It follows
// the commands and the jobs that the request causes, through the outbox and to other nodes.
package observe

import (
	"context"
	"io"
	"log/slog"
	"slices"
)

// LogFormat is how a line of the log is written.
type LogFormat string

// The formats.
const (
	LogText LogFormat = "text"
	LogJSON LogFormat = "json"
)

// NewHandler returns one that writes lines of a level and above.
func NewHandler(w io.Writer, format LogFormat, level slog.Level) slog.Handler {
	options := &slog.HandlerOptions{Level: level}
	if format == LogJSON {
		return slog.NewJSONHandler(w, options)
	}
	return slog.NewTextHandler(w, options)
}

type aboutKey struct{}

// About returns a context whose log lines and spans have these attributes too.
func About(ctx context.Context, attrs ...slog.Attr) context.Context {
	return context.WithValue(ctx, aboutKey{}, slices.Concat(about(ctx), attrs))
}

func about(ctx context.Context) []slog.Attr {
	attrs, _ := ctx.Value(aboutKey{}).([]slog.Attr)
	return attrs
}

// InContext returns a logger that adds to each line its context's request, and what [About] has put there.
func InContext(log *slog.Logger) *slog.Logger { return slog.New(contextual{Handler: log.Handler()}) }

type contextual struct {
	slog.Handler
	// given are the keys that every line has already.
	given []string
}

func (h contextual) Handle(ctx context.Context, record slog.Record) error {
	keys := slices.Clone(h.given)
	record.Attrs(func(attr slog.Attr) bool {
		keys = append(keys, attr.Key)
		return true
	})
	record = record.Clone()
	for _, attr := range about(ctx) {
		if !slices.Contains(keys, attr.Key) {
			keys = append(keys, attr.Key)
			record.AddAttrs(attr)
		}
	}
	if id := RequestID(ctx); id != "" {
		record.AddAttrs(slog.String("request", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h contextual) WithAttrs(attrs []slog.Attr) slog.Handler {
	given := slices.Clone(h.given)
	for _, attr := range attrs {
		given = append(given, attr.Key)
	}
	return contextual{Handler: h.Handler.WithAttrs(attrs), given: given}
}

func (h contextual) WithGroup(name string) slog.Handler {
	return contextual{Handler: h.Handler.WithGroup(name)}
}
