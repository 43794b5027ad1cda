package api

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/observe"
)

const (
	metricsRoute    = "GET /metrics"
	requestIDHeader = "X-Request-Id"
)

var errServerFault = errors.New("the request has failed")

// visit is what becomes known of a request while it is served.
type visit struct{ about []slog.Attr }

type visitKey struct{}

// about notes who makes a request, or what it is for, in its own line of the log and in all that it causes there.
func about(ctx context.Context, attrs ...slog.Attr) context.Context {
	if v, ok := ctx.Value(visitKey{}).(*visit); ok {
		v.about = append(v.about, attrs...)
	}
	return observe.About(ctx, attrs...)
}

func aboutResource(ctx context.Context, resource access.Resource, scope access.Scope) context.Context {
	if scope.Task != "" {
		ctx = about(ctx, slog.String("task", string(scope.Task)))
	}
	if resource.Kind == access.Session {
		ctx = about(ctx, slog.String("session", resource.Ref))
	}
	return ctx
}

// observed gives each request an id, and measures, traces and logs it under the pattern of its route. An address may hold a secret, so none is recorded.
func (a *api) observed(routeOf func(*http.Request) string, next http.Handler) http.Handler {
	with := promauto.With(a.Metrics)
	requests := with.NewCounterVec(prometheus.CounterOpts{Name: "foundry_http_requests_total", Help: "Requests to the API."}, []string{"route", "code"})
	durations := with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "foundry_http_request_seconds", Help: "How long they have taken; a stream counts until its end.", Buckets: []float64{.005, .025, .1, .5, 2.5, 15},
	}, []string{"route"})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route, began, v := routeOf(r), time.Now(), &visit{}
		ctx, span := a.beginTrace(r, route)
		ctx = observe.About(ctx, slog.String("route", route))
		w.Header().Set(requestIDHeader, observe.RequestID(ctx))
		answer := httpsnoop.Metrics{Code: http.StatusOK}
		defer func() {
			took, ctx := time.Since(began), observe.About(ctx, v.about...)
			requests.WithLabelValues(route, strconv.Itoa(answer.Code)).Inc()
			durations.WithLabelValues(route).Observe(took.Seconds())
			a.Log.LogAttrs(ctx, slog.LevelDebug, "a request was answered", slog.Int("code", answer.Code), slog.Duration("took", took))
			span.SetAttributes(attribute.Int("http.response.status_code", answer.Code))
			if answer.Code >= http.StatusInternalServerError {
				observe.End(ctx, span, errServerFault)
			} else {
				observe.End(ctx, span, nil)
			}
		}()
		answer.CaptureMetrics(w, func(w http.ResponseWriter) { next.ServeHTTP(w, r.WithContext(context.WithValue(ctx, visitKey{}, v))) })
	})
}

// beginTrace continues the caller's trace, if it has one. Probes and scrapes get an id and no span.
func (a *api) beginTrace(r *http.Request, route string) (context.Context, trace.Span) {
	cause := observe.ParseCause(r.Header.Get("Traceparent"))
	if a.Tracer != nil && strings.Contains(route, " /v1/") {
		return a.Tracer.Start(cause.Resume(r.Context()), route, trace.WithSpanKind(trace.SpanKindServer))
	}
	if cause.IsZero() {
		cause = observe.NewCause()
	}
	ctx := cause.Resume(r.Context())
	return ctx, trace.SpanFromContext(ctx)
}

// metrics takes the owner's token too. Its own is checked without the database, whose outage is when metrics are wanted most.
func (a *api) metrics() http.Handler {
	scrape := promhttp.HandlerFor(a.Metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	forOwner := a.authenticate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if callOf(r.Context()).IsOwner() {
			scrape.ServeHTTP(w, r)
		} else {
			a.writeProblem(w, r, contracts.Problemf(contracts.CodeNotFound, "metrics take the token in FOUNDRY_METRICS_TOKEN, or that of the server's owner"))
		}
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, _ := access.Bearer(r.Header.Get("Authorization"))
		if a.MetricsToken != "" && subtle.ConstantTimeCompare(access.Hash(token), access.Hash(a.MetricsToken)) == 1 {
			scrape.ServeHTTP(w, r)
		} else {
			forOwner.ServeHTTP(w, r)
		}
	})
}
