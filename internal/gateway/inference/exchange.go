package inference

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"sync/atomic"

	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/outbound"
)

const anthropicVersion = "2023-06-01"

// sentHeaders are the agent's headers that reach the provider. Those after the first line
// keep Codex's requests on one cache, and carry the state of its turn.
var sentHeaders = regexp.MustCompile(`^(Accept|User-Agent|Anthropic-Version|Anthropic-Beta|Openai-Beta|` +
	`Originator|Session[-_][Ii]d|Thread-Id|X-Client-Request-Id|X-Openai-Subagent|X-Openai-Internal-Codex-Responses-Lite|` +
	`X-Codex-(Turn-State|Turn-Metadata|Root-Turn-Id|Window-Id|Parent-Thread-Id|Installation-Id|Beta-Features))$`)

// returnedHeaders are the provider's headers that reach the agent.
var returnedHeaders = []string{"Content-Type", "Retry-After", "Retry-After-Ms", "X-Should-Retry", "Request-Id", "X-Request-Id", "X-Codex-Turn-State"}

// An exchange is one request to a provider and its answer. Each is built anew from
// listed parts, so that what is not listed does not pass.
type exchange struct {
	route    route
	request  request
	endpoint model.Endpoint
	base     *url.URL
	secrets  secrets
	meter    *meter
	log      *slog.Logger
	// status is that of the provider's answer, once there is one.
	status int
}

func newExchange(route route, request request, pass Pass, log *slog.Logger) (*exchange, error) {
	at, maker := pass.Endpoint, model.OpenAIURL
	if route.api == model.APIMessages {
		maker = model.AnthropicURL
	}
	// One maker's key must not go to the other.
	if (at.API == model.APIMessages) != (route.api == model.APIMessages) {
		return nil, fmt.Errorf("the policy gave a provider of the API %q for a request of %q", at.API, route.api)
	}
	if pass.Charge == nil && !route.free {
		return nil, errors.New("the policy gave no way to charge the request")
	}
	base, err := url.Parse(cmp.Or(at.BaseURL, maker))
	if err != nil || (base.Scheme != "http" && base.Scheme != "https") || base.Host == "" {
		return nil, refusef(http.StatusInternalServerError, "The base URL of the provider %s is not an http:// or https:// address. Correct it in Foundry's settings.", at.Provider)
	}
	if route.api == model.APIChat && base.String() == model.OpenAIURL {
		request.body = renameOutputLimit(request.body)
	}
	return &exchange{
		route: route, request: request, endpoint: at, base: base, secrets: secretsOf(at.Key, base), log: log,
		meter: &meter{api: route.api, charge: pass.Charge, requestBytes: request.textBytes, settled: route.free, log: log},
	}, nil
}

// run sends the request and passes the answer on.
func (e *exchange) run(client *http.Client, w http.ResponseWriter, r *http.Request) error {
	var sent atomic.Bool
	ctx := httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) {
		if info.Err == nil {
			sent.Store(true)
		}
	}})
	out, err := e.newRequest(ctx, r)
	if err != nil {
		return err
	}
	response, err := client.Do(out)
	if err != nil {
		// A provider that has the request works on it, whether or not anyone waits.
		if sent.Load() {
			e.meter.settle(ctx)
		}
		return e.unreachable(ctx, err)
	}
	defer response.Body.Close()

	e.status = response.StatusCode
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if response.StatusCode/100 != 2 || mediaType == "text/html" {
		return e.passRefusal(ctx, w, response)
	}
	defer e.meter.settle(ctx)
	// Compatible servers are careless with a stream's type.
	if mediaType == "text/event-stream" || (e.request.stream && mediaType != "application/json") {
		return e.passStream(ctx, w, response)
	}
	return e.passWhole(ctx, w, response)
}

// failure classifies the end of a run for the metrics. A refusal that was passed on to the agent is one too.
func (e *exchange) failure(err error) error {
	kind := model.KindInvalidRequest
	switch {
	case e.status == http.StatusTooManyRequests:
		kind = model.KindRateLimit
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden:
		kind = model.KindAuthentication
	case e.status >= http.StatusInternalServerError, e.meter.failed:
		kind = model.KindServer
	case e.status < http.StatusBadRequest:
		return err
	}
	return &model.Error{Kind: kind}
}

func (e *exchange) newRequest(ctx context.Context, r *http.Request) (*http.Request, error) {
	target := e.base.JoinPath(e.route.path)
	if r.URL.Query().Get("beta") == "true" {
		query := target.Query()
		query.Set("beta", "true")
		target.RawQuery = query.Encode()
	}
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(e.request.body))
	if err != nil {
		return nil, fmt.Errorf("build a request to %s: %s", e.endpoint.Provider, e.describe(err))
	}
	for name, values := range r.Header {
		if sentHeaders.MatchString(name) {
			out.Header[name] = values
		}
	}
	// Under another type or charset, the provider would read something else than was checked.
	out.Header.Set("Content-Type", "application/json")
	keyHeader, scheme := "Authorization", "Bearer "
	if e.route.api == model.APIMessages {
		keyHeader, scheme = "X-Api-Key", ""
		out.Header.Set("Anthropic-Version", cmp.Or(out.Header.Get("Anthropic-Version"), anthropicVersion))
	}
	if e.endpoint.Key != "" {
		out.Header.Set(keyHeader, scheme+e.endpoint.Key)
	}
	return out, nil
}

// unreachable logs why the provider gave no whole answer, and returns what the agent may know of it.
func (e *exchange) unreachable(ctx context.Context, err error) *refusal {
	if ctx.Err() == nil {
		e.log.WarnContext(ctx, "request failed at a model's provider", "error", e.describe(err))
	}
	if outbound.IsUntrusted(err) {
		return refusef(http.StatusBadGateway, "Foundry cannot reach the provider %s securely. %s", e.endpoint.Provider, outbound.TrustAdvice)
	}
	return failf(http.StatusBadGateway, "Foundry got no whole answer from the provider %s. Try again; the server's log has the cause.", e.endpoint.Provider)
}

// describe returns an error's text without the URL, which may hold a credential.
func (e *exchange) describe(err error) string {
	if inURL, ok := errors.AsType[*url.Error](err); ok {
		err = inURL.Err
	}
	return e.secrets.scrubText(err.Error())
}
