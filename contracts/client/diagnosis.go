package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/foundry-agents/foundry/contracts"
)

// Diagnose has the server check all that it depends on. It sends a small request to each of
// some model routes, written as for FOUNDRY_MODEL, or to the default ones if that is empty.
func (c *Client) Diagnose(ctx context.Context, routes string) (contracts.Diagnosis, error) {
	return call[contracts.Diagnosis](ctx, c, http.MethodGet, "/v1/diagnosis?"+url.Values{"model": {routes}}.Encode(), nil)
}
