package model

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/internal/observe"
)

// Meter measures and traces the requests to models. A nil one does nothing.
type Meter struct {
	requests, tokens, cost *prometheus.CounterVec
	duration               *prometheus.HistogramVec
	// answered has the routes that have given a reply.
	answered sync.Map
}

// NewMeter returns one whose metrics are in a registry.
func NewMeter(registry prometheus.Registerer) *Meter {
	with := promauto.With(registry)
	return &Meter{
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Name: "foundry_model_requests_total", Help: "Requests to models, each retry apart.",
		}, []string{"model", "outcome"}),
		tokens: with.NewCounterVec(prometheus.CounterOpts{
			Name: "foundry_model_tokens_total", Help: "Tokens that models have read and written. The input leaves out what was cached.",
		}, []string{"model", "type"}),
		cost: with.NewCounterVec(prometheus.CounterOpts{
			Name: "foundry_model_cost_dollars_total", Help: "What requests to models have cost, where prices are known.",
		}, []string{"model"}),
		duration: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "foundry_model_request_seconds", Help: "How long models have taken to finish a reply.", Buckets: []float64{1, 2.5, 5, 10, 30, 60, 120, 300},
		}, []string{"model"}),
	}
}

// Begin starts the span of one request, which end closes.
func (m *Meter) Begin(ctx context.Context, spec Spec) (_ context.Context, end func(Usage, error)) {
	if m == nil {
		return ctx, func(Usage, error) {}
	}
	began := time.Now()
	ctx, span := observe.Span(ctx, "chat "+spec.Model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("gen_ai.operation.name", "chat"), attribute.String("gen_ai.provider.name", spec.Provider), attribute.String("gen_ai.request.model", spec.Model)))
	return ctx, func(usage Usage, err error) {
		route, outcome := spec.String(), outcomeOf(ctx, err)
		span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", usage.InputTokens), attribute.Int64("gen_ai.usage.output_tokens", usage.OutputTokens))
		if err != nil {
			span.SetAttributes(attribute.String("error.type", outcome))
		}
		observe.End(ctx, span, err)

		// Anybody can name a model, so an unknown one that has never answered gets no series of its own.
		if _, answered := m.answered.Load(route); err != nil && !answered && spec.Price == nil {
			route = spec.Provider + "/other"
		}
		m.requests.WithLabelValues(route, outcome).Inc()
		if err == nil {
			m.answered.Store(route, nil)
			m.duration.WithLabelValues(route).Observe(time.Since(began).Seconds())
		}
		// A counter panics at a negative number, which a provider may send.
		for kind, count := range map[string]int64{"input": usage.InputTokens - usage.CachedTokens, "cached": usage.CachedTokens, "output": usage.OutputTokens} {
			m.tokens.WithLabelValues(route, kind).Add(float64(max(0, count)))
		}
		if micros, known := spec.Cost(usage); known {
			m.cost.WithLabelValues(route).Add(float64(max(0, micros)) / 1e6)
		}
	}
}

func outcomeOf(ctx context.Context, err error) string {
	failure, classified := errors.AsType[*Error](err)
	switch {
	case err == nil:
		return "ok"
	case ctx.Err() != nil:
		return "cancelled"
	case classified:
		return string(failure.Kind)
	}
	return string(KindNetwork)
}
