package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/foundry-agents/foundry/contracts"
)

// Me reads who the caller is.
func (c *Client) Me(ctx context.Context) (contracts.Me, error) {
	return call[contracts.Me](ctx, c, http.MethodGet, "/v1/me", nil)
}

// Author reads what to call the holder of a token.
func (c *Client) Author(ctx context.Context, id contracts.TokenID) (contracts.AuthorProfile, error) {
	return call[contracts.AuthorProfile](ctx, c, http.MethodGet, pathOf("/v1/authors/%s", id), nil)
}

// CreateSignInLink makes a link that signs one browser in with the caller's rights.
func (c *Client) CreateSignInLink(ctx context.Context) (contracts.SignInLink, error) {
	return call[contracts.SignInLink](ctx, c, http.MethodPost, "/v1/sign-in-links", nil)
}

// SignInURL returns the whole address of a link. It leads on to a path of the web app, or to its start if next is empty.
func (c *Client) SignInURL(link contracts.SignInLink, next string) string {
	if next == "" {
		return link.URL
	}
	return link.URL + "&next=" + url.QueryEscape(next)
}

// SignOut ends the client's token, which must be a [Login]'s, or the value of a browser's cookie.
func (c *Client) SignOut(ctx context.Context) error {
	return c.do(ctx, http.MethodPost, "/v1/sign-out")
}
