package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

type createTokenInput struct {
	Body contracts.CreateTokenRequest
}

func (in createTokenInput) resource() access.Resource {
	return access.Resource{Kind: access.Organization, Ref: in.Body.Organization}
}

func (a *api) tokenRoutes() {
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
