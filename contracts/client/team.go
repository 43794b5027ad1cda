package client

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/contracts"
)

// SignInMethods reads how a browser can sign in.
func (c *Client) SignInMethods(ctx context.Context) (contracts.SignInMethods, error) {
	return call[contracts.SignInMethods](ctx, c, http.MethodGet, "/v1/sign-in-methods", nil)
}

// Admit lets the members of an account on GitHub sign in. It is for the server's owner.
func (c *Client) Admit(ctx context.Context, owner string) (contracts.Admission, error) {
	return call[contracts.Admission](ctx, c, http.MethodPost, "/v1/admissions", contracts.AdmitRequest{Owner: owner})
}

// Dismiss undoes [Client.Admit] for an organization, which is named by its id or login.
func (c *Client) Dismiss(ctx context.Context, organization string) error {
	return c.do(ctx, http.MethodDelete, pathOf("/v1/admissions/%s", organization))
}

// GitHubApp reads the server's App, and where it is installed and admitted. It is for the server's owner.
func (c *Client) GitHubApp(ctx context.Context) (contracts.GitHubApp, error) {
	return call[contracts.GitHubApp](ctx, c, http.MethodGet, "/v1/github-app", nil)
}

// GitHubAppManifest returns the form that has GitHub create the App, for an organization or, with none, for a person.
func (c *Client) GitHubAppManifest(ctx context.Context, organization string) (contracts.GitHubAppManifest, error) {
	return call[contracts.GitHubAppManifest](ctx, c, http.MethodPost, "/v1/github-app/manifests", contracts.GitHubAppManifestRequest{Organization: organization})
}

// CreateGitHubApp saves the App that GitHub has created from a manifest, and admits its account.
func (c *Client) CreateGitHubApp(ctx context.Context, request contracts.CreateGitHubAppRequest) (contracts.CreatedGitHubApp, error) {
	return call[contracts.CreatedGitHubApp](ctx, c, http.MethodPost, "/v1/github-app", request)
}
