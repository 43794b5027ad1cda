package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/outbound"
)

const (
	exportTimeout = 10 * time.Second
	// flushTimeout is how long a collector that is down may delay the server's end.
	flushTimeout = 2 * time.Second
)

// startTracing exports spans if there is a collector. The SDK reads its other settings, such as the sampler, from the environment.
func (n *node) startTracing(ctx context.Context) error {
	endpoint := n.Config.Observe.TracesURL()
	if endpoint == "" {
		return nil
	}
	// Left to itself, the SDK prints the values that it cannot read, and its errors past the server's log.
	otel.SetLogger(logr.Discard())
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { n.Log.WarnContext(ctx, "tracing has a fault", "error", err) }))
	options := []otlptracehttp.Option{
		otlptracehttp.WithEndpointURL(endpoint), otlptracehttp.WithHTTPClient(&http.Client{Transport: outbound.OrDirect(n.Transport), Timeout: exportTimeout}),
	}
	if headers := n.Config.Observe.TraceHeaders; headers != nil {
		options = append(options, otlptracehttp.WithHeaders(headers))
	}
	exporter, err := otlptracehttp.New(ctx, options...)
	if err != nil {
		return fmt.Errorf("set up the export of traces: %w", err)
	}
	self, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "foundry"), attribute.String("service.version", n.Version), attribute.String("service.instance.id", string(n.id)),
	), resource.WithFromEnv())
	if err != nil {
		return fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES is not valid: %w", err)
	}
	n.traces = sdktrace.NewTracerProvider(sdktrace.WithResource(self), sdktrace.WithBatcher(&loggedExporter{SpanExporter: exporter, node: n}))
	n.tracer = n.traces.Tracer(observe.Scope)
	return nil
}

func (n *node) stopTracing() {
	if n.traces != nil {
		ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
		defer cancel()
		_ = n.traces.Shutdown(ctx) // The exporter has logged why.
	}
}

// loggedExporter says once that spans are being lost. The SDK would report each failure.
type loggedExporter struct {
	sdktrace.SpanExporter
	node    *node
	failing bool
}

func (e *loggedExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	err := e.SpanExporter.ExportSpans(ctx, spans)
	if err != nil && !e.failing {
		e.node.Log.WarnContext(ctx, "traces are dropped until the collector takes them", "error", err)
	}
	e.failing = err != nil
	return nil
}
