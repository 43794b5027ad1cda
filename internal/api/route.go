package api

import (
	"cmp"
	"context"
	"encoding/hex"
	"log/slog"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/hub"
)

const (
	idempotencyHeader = "Idempotency-Key"
	// maxBodyBytes holds the longest message however it is escaped, and a command's input in base64. An operation may have a limit of its own.
	maxBodyBytes    = 16 << 20
	bodyReadTimeout = time.Minute
	// commandTimeout is how long a write waits for its actor before it answers 503.
	commandTimeout = 15 * time.Second
)

// call is a request that has been let in.
type call struct {
	access.Principal
	// scope is where the request's resource lies.
	scope access.Scope
	// key is the idempotency key, made the token's own. It is empty if none was sent.
	key string
	// era is the one in which it was let in.
	era *hub.Era
}

type callKey struct{}

func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}

// asData keeps a browser from running, caching or lending out an answer.
func asData(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (a *api) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		era := a.Hub.Era()
		// This is a request's first query, which a database that has gone silent would hold for minutes.
		prompt, cancel := context.WithTimeout(r.Context(), commandTimeout)
		principal, err := a.identify(r.WithContext(prompt))
		cancel()
		if err == nil {
			err = a.count(principal)
		}
		if err != nil {
			a.writeProblem(w, r, a.countFailure(r, err))
			return
		}
		c := call{era: era, Principal: principal}
		if key := r.Header.Get(idempotencyHeader); key != "" {
			c.key = hex.EncodeToString(access.Hash(string(principal.TokenID) + " " + key))
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(about(r.Context(), slog.String("user", string(principal.UserID))), callKey{}, c)))
	})
}

// input is a route's parameters. A route cannot be added without saying what it is about.
type input interface {
	resource() access.Resource
}

// body is the answer of a route that returns JSON.
type body[T any] struct{ Body T }

func respond[T any](value T, err error) (*body[T], error) { return &body[T]{Body: value}, err }

// route adds an operation that only those with the role on its resource reach.
func route[I input, O any](a *api, role contracts.Role, op huma.Operation, handle func(context.Context, call, *I) (*O, error)) {
	op.Description += "\n\nNeeds the role `" + string(role) + "`."
	op.Extensions = map[string]any{"x-role": role}
	if op.Method != http.MethodGet {
		op.MaxBodyBytes, op.BodyReadTimeout = cmp.Or(op.MaxBodyBytes, maxBodyBytes), bodyReadTimeout
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString},
			Description: "Any text that is new for each request. For a day, repeating the request with it has no second effect.",
		})
	}
	huma.Register(a.rest, op, func(ctx context.Context, in *I) (out *O, err error) {
		c := callOf(ctx)
		if c.scope, err = a.guard.Authorize(ctx, c.Principal, role, (*in).resource()); err == nil {
			ctx = aboutResource(ctx, (*in).resource(), c.scope)
			out, err = handle(ctx, c, in)
		}
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return out, nil
	})
}

// listRoute adds a read that spans repositories, and hands it what the caller may see of the organization that it names, or of all.
func listRoute[I input, T any](a *api, role contracts.Role, op huma.Operation, list func(context.Context, call, access.Sight, *I) (T, error)) {
	route(a, role, op, func(ctx context.Context, c call, in *I) (*body[T], error) {
		sight, err := a.guard.Sight(ctx, c.As(role))
		if err != nil {
			return nil, err
		}
		return respond(list(ctx, c, sight.In(c.scope.Organization), in))
	})
}

func operation(method, path, id, summary string) huma.Operation {
	return huma.Operation{Method: method, Path: path, OperationID: id, Summary: summary}
}

// answering gives an operation another status than 200, and says more about it.
func answering(status int, op huma.Operation, description string) huma.Operation {
	op.DefaultStatus, op.Description = status, description
	return op
}

func (c call) origin() kernel.Origin { return kernel.Origin{By: c.Author, ID: c.key} }

// settled is for a write whose caller will next read what other actors own.
func (c call) settled() kernel.Origin { return kernel.Origin{By: c.Author, ID: c.key, Settle: true} }

func ask[R any](ctx context.Context, a *api, origin kernel.Origin, request kernel.Request[R]) (R, error) {
	ctx, cancel := a.Health.Within(ctx, commandTimeout)
	defer cancel()
	return kernel.Ask(ctx, a.Kernel, origin, request)
}

func (a *api) tell(ctx context.Context, origin kernel.Origin, command kernel.Command) error {
	ctx, cancel := a.Health.Within(ctx, commandTimeout)
	defer cancel()
	return a.Kernel.Tell(ctx, origin, command)
}

// read runs an actor's read function on one snapshot of the database.
func read[Arg, T any](ctx context.Context, a *api, query func(context.Context, postgres.Querier, Arg) (T, error), arg Arg) (T, error) {
	return postgres.Snapshot(ctx, a.DB, func(q postgres.Querier) (T, error) { return query(ctx, q, arg) })
}
