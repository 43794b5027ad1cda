// Package inference is the way from a sandbox to a model, for the agents that run in it.
// It speaks Anthropic's Messages and OpenAI's Responses and Chat Completions, adds the
// key that the sandbox never sees, and meters the tokens.
//
// The sandbox is not trusted. Only inference passes: nothing that has the provider
// reach the network, read what is stored under the key, or ask a model that the
// [Policy] has not admitted. The body that is sent is the one that was checked, and
// headers pass by a list in both directions.
//
// The proxy stores nothing and fails closed. A reply is charged before its end is
// passed on, and one that either side cuts short is charged by an estimate. A crash
// loses the charges of the replies that are under way.
package inference

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/gateway/lograte"
	"github.com/foundry-agents/foundry/internal/outbound"
)

// Prefix is where a handler serves models.
const Prefix = "/model/"

// BasePath is what follows the gateway's address in the base URL that an agent is given.
// Agents append /v1/messages, /v1/responses or /v1/chat/completions.
func BasePath(session contracts.SessionID) string { return Prefix + string(session) }

// Policy says which models a task may ask.
type Policy interface {
	// Admit is asked before every request. The session and the model are as the sandbox
	// wrote them. A [*contracts.Problem] is a refusal that the agent is shown; any other
	// error is logged and not shown.
	Admit(ctx context.Context, task contracts.TaskID, session contracts.SessionID, api model.API, modelName string) (Pass, error)
}

// Pass lets one request through.
type Pass struct {
	Endpoint model.Endpoint
	// Observe, if set, begins the measuring of the request, as [model.Meter.Begin] does.
	Observe func(context.Context) (_ context.Context, end func(model.Usage, error))
	// Charge is called once for each request that may have cost something, with a
	// context that is not cancelled with the request's.
	Charge func(ctx context.Context, usage model.Usage) error
}

// Proxy serves every sandbox of a node. It is safe for concurrent use.
type Proxy struct {
	policy Policy
	client *http.Client
	log    *slog.Logger
	lines  lines
}

// New returns a proxy that enforces the policy. It reaches providers by the transport,
// or directly if that is nil, and follows no redirect.
func New(policy Policy, transport http.RoundTripper, log *slog.Logger) *Proxy {
	return &Proxy{policy: policy, log: lograte.Limit(log), client: &http.Client{
		Transport:     outbound.OrDirect(transport),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Handler serves origin-form requests under [Prefix], and hands all others to next.
func (p *Proxy) Handler(task contracts.TaskID, next http.Handler) http.Handler {
	log := p.log.With("task", task)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.IsAbs() || r.Method == http.MethodConnect || !strings.HasPrefix(r.URL.Path, Prefix) {
			next.ServeHTTP(w, r)
			return
		}
		err := p.serve(w, r, task, log)
		if err == nil {
			return
		}
		if errors.Is(err, errBrokenOff) || r.Context().Err() != nil {
			// An orderly end would pass for a whole reply.
			panic(http.ErrAbortHandler)
		}
		explain(r.Context(), log, err).write(w, r)
	})
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request, task contracts.TaskID, log *slog.Logger) error {
	ctx := r.Context()
	session, route, err := findRoute(r)
	if err != nil {
		return err
	}
	place, err := p.lines.wait(ctx, task, mostBytes(r))
	if err != nil {
		return err
	}
	defer place.leave()
	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	place.shrink(int64(len(body)))
	request, err := inspect(route, body)
	if err != nil {
		return err
	}
	pass, err := p.policy.Admit(ctx, task, session, route.api, request.model)
	if err != nil {
		return fmt.Errorf("admit a request of %s: %w", session, err)
	}
	exchange, err := newExchange(route, request, pass, log.With("session", session, "provider", pass.Endpoint.Provider))
	if err != nil {
		return err
	}
	if pass.Observe == nil || route.free {
		return exchange.run(p.client, w, r)
	}
	ctx, end := pass.Observe(ctx)
	err = exchange.run(p.client, w, r.WithContext(ctx))
	end(exchange.meter.charged, exchange.failure(err))
	return err
}
