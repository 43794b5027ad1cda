package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/foundry-agents/foundry/contracts"
)

// AddRepository adds a repository, named as OWNER/NAME or by any URL that GitHub
// shows for it. Its branches and pull requests are read afterwards.
func (c *Client) AddRepository(ctx context.Context, repository string) (contracts.Repository, error) {
	return call[contracts.Repository](ctx, c, http.MethodPost, "/v1/repositories", contracts.AddRepositoryRequest{Repository: repository})
}

// AddOwner adds all of a GitHub account's repositories, and returns them.
func (c *Client) AddOwner(ctx context.Context, request contracts.AddOwnerRequest) ([]contracts.Repository, error) {
	list, err := call[contracts.RepositoryList](ctx, c, http.MethodPost, "/v1/organizations", request)
	return list.Repositories, err
}

// RepositoryFilter selects repositories. Empty fields select all.
type RepositoryFilter struct {
	// Organization is a login or an id.
	Organization string
}

// Repositories lists repositories by name.
func (c *Client) Repositories(ctx context.Context, filter RepositoryFilter) ([]contracts.Repository, error) {
	query := url.Values{"organization": {filter.Organization}}
	list, err := call[contracts.RepositoryList](ctx, c, http.MethodGet, "/v1/repositories?"+query.Encode(), nil)
	return list.Repositories, err
}

// Repository reads a repository by its id, name or URL.
func (c *Client) Repository(ctx context.Context, repository string) (contracts.RepositoryOverview, error) {
	return call[contracts.RepositoryOverview](ctx, c, http.MethodGet, pathOf("/v1/repositories/%s", repository), nil)
}

// SyncRepository has everything of a repository read from GitHub, and returns
// when that is done. Cancelling ctx ends only the waiting.
func (c *Client) SyncRepository(ctx context.Context, repository string) (contracts.Repository, error) {
	asked, err := call[contracts.Repository](ctx, c, http.MethodPost, pathOf("/v1/repositories/%s/sync", repository), nil)
	if err != nil {
		return asked, err
	}
	for event, err := range c.Subscribe(ctx, contracts.RepositoryTopic(asked.ID)) {
		switch {
		case err != nil:
			return asked, err
		case event.Type == contracts.EventRepositoryRemoved:
			return asked, contracts.Problemf(contracts.CodeNotFound, "%s was removed before it was synced", asked.FullName)
		case event.Type != contracts.EventSnapshot && event.Type != contracts.EventRepositoryUpdated:
			continue
		}
		now, err := contracts.DataOf[contracts.Repository](event)
		if err == nil && now.Sync.Answered < asked.Sync.Requested {
			continue
		}
		if err == nil && now.Sync.Error != "" {
			err = contracts.Problemf(contracts.CodeUpstream, "%s", now.Sync.Error)
		}
		return now, err
	}
	return asked, errEnded
}

// RemoveRepository removes a repository that has no unarchived tasks. Its archived tasks and its history stay.
func (c *Client) RemoveRepository(ctx context.Context, repository string) (contracts.RepositorySummary, error) {
	return call[contracts.RepositorySummary](ctx, c, http.MethodDelete, pathOf("/v1/repositories/%s", repository), nil)
}

// Grants lists the other repositories that a repository's sandboxes may fetch.
func (c *Client) Grants(ctx context.Context, repository string) ([]contracts.RepositorySummary, error) {
	list, err := call[contracts.GrantList](ctx, c, http.MethodGet, pathOf("/v1/repositories/%s/grants", repository), nil)
	return list.Repositories, err
}

// Grant lets a repository's sandboxes fetch another, and returns all that they may.
func (c *Client) Grant(ctx context.Context, repository, other string) ([]contracts.RepositorySummary, error) {
	list, err := call[contracts.GrantList](ctx, c, http.MethodPost, pathOf("/v1/repositories/%s/grants", repository), contracts.GrantRequest{Repository: other})
	return list.Repositories, err
}

// RevokeGrant undoes [Client.Grant].
func (c *Client) RevokeGrant(ctx context.Context, repository, other string) ([]contracts.RepositorySummary, error) {
	list, err := call[contracts.GrantList](ctx, c, http.MethodDelete, pathOf("/v1/repositories/%s", repository)+pathOf("/grants/%s", other), nil)
	return list.Repositories, err
}
