package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"time"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

const readyTimeout = 3 * time.Second

// serverInput is for routes that are about no one resource.
type serverInput struct{}

func (serverInput) resource() access.Resource { return access.Resource{} }

type createTokenInput struct {
	Body contracts.CreateTokenRequest
}

func (in createTokenInput) resource() access.Resource {
	return access.Resource{Kind: access.Organization, Ref: in.Body.Organization}
}

func (a *api) serverRoutes() {
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/status", "getStatus", "Read the server's version and what it lacks"),
		func(ctx context.Context, _ call, _ *serverInput) (*body[contracts.Status], error) {
			return respond(a.Status(ctx), nil)
		})
	route(a, contracts.RoleAdmin, answering(http.StatusCreated,
		operation(http.MethodPost, "/v1/tokens", "createToken", "Create a token"),
		"The token acts for the same user, in one organization and one role."), a.createToken)
}

// createToken derives the token from the idempotency key. A retry then gets the
// same one, though nothing but its hash has been stored.
func (a *api) createToken(ctx context.Context, c call, in *createTokenInput) (*body[contracts.Token], error) {
	token := contracts.Token{OrganizationID: c.scope.Organization, Role: in.Body.Role}
	token.Token = access.TokenFrom(a.Key.Derive("token", cmp.Or(c.key, rand.Text()), string(token.OrganizationID), string(token.Role)))
	var err error
	token.ID, err = ask(ctx, a, c.origin(), message.CreateToken{
		UserID: c.UserID, OrganizationID: token.OrganizationID, Role: token.Role, Hash: access.Hash(token.Token),
	})
	return respond(token, err)
}

// ready depends on the database alone: without a key or a sandbox there is still much to serve.
func (a *api) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
	defer cancel()
	if err := a.DB.Ping(ctx); err != nil {
		a.writeProblem(w, r, contracts.Problemf(contracts.CodeUnavailable, "the database does not answer"))
		return
	}
	writeOK(w)
}

func writeOK(w http.ResponseWriter) { _, _ = io.WriteString(w, "ok\n") }
