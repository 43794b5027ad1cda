package github

import (
	"context"
	"net/http"
	"regexp"
	"strconv"

	gogithub "github.com/google/go-github/v60/github"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/internal/observe"
)

// resourceOf finds the start of a path, since the rest may have a branch that is named after a prompt.
var resourceOf = regexp.MustCompile(`/repos/[^/]+/[^/]+(/[a-z-]+)?`)

func newRequestCounter(registry prometheus.Registerer) *prometheus.CounterVec {
	return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "foundry_github_requests_total", Help: "Requests to GitHub's API, by the status of the answer, which is 0 if there was none. A 304 costs no quota.",
	}, []string{"code"})
}

// observed sends a request, counted and traced.
func (c *Client) observed(ctx context.Context, request *http.Request, send func(context.Context) (*gogithub.Response, error)) (*gogithub.Response, error) {
	ctx, span := observe.Span(ctx, "github "+request.Method, trace.WithSpanKind(trace.SpanKindClient))
	response, err := send(ctx)
	status, failure := 0, err
	if response != nil && response.Response != nil {
		status = response.StatusCode
	}
	if status == http.StatusNotModified || status == http.StatusNotFound {
		failure = nil
	}
	c.requests.WithLabelValues(strconv.Itoa(status)).Inc()
	span.SetAttributes(attribute.String("github.resource", resourceOf.FindString(request.URL.Path)))
	span.SetAttributes(attribute.Int("http.response.status_code", status))
	observe.End(ctx, span, failure)
	return response, err
}
