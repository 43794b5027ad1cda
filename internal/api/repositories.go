package api

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/actors/githubdata"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

type repositoryInput struct {
	Repository string `path:"repository" doc:"An id, or OWNER/NAME or a URL with its slashes escaped."`
}

func (in repositoryInput) resource() access.Resource {
	return access.Resource{Kind: access.Repository, Ref: in.Repository}
}

type addRepositoryInput struct {
	Body contracts.AddRepositoryRequest
}

// The repository's organization is known only once GitHub has been asked.
func (addRepositoryInput) resource() access.Resource { return access.Resource{} }

func (a *api) repositoryRoutes() {
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodPost, "/v1/repositories", "addRepository", "Add a repository"),
		"Adding one again is harmless, and has its branches and pull requests read afresh."), a.addRepository)
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/repositories", "listRepositories", "List the repositories"),
		func(ctx context.Context, c call, _ *serverInput) (*body[contracts.RepositoryList], error) {
			repositories, err := repository.List(ctx, a.DB, c.scope.Organization)
			return respond(contracts.RepositoryList{Repositories: repositories}, err)
		})
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/repositories/{repository}", "getRepository",
		"Read a repository with its branches and open pull requests"),
		func(ctx context.Context, c call, _ *repositoryInput) (*body[contracts.RepositoryOverview], error) {
			return respond(read(ctx, a, githubdata.Overview, c.scope.Repository))
		})
}

// addRepository asks GitHub here, where waiting holds up nobody else, and hands the answer to the actor.
func (a *api) addRepository(ctx context.Context, c call, in *addRepositoryInput) (*body[contracts.Repository], error) {
	name, err := a.GitHub.ParseName(in.Body.Repository)
	if err != nil {
		return nil, err
	}
	// A confined token must not learn, through the server's, what other accounts have on GitHub.
	if c.Organization != "" {
		if _, err := a.guard.Authorize(ctx, c.Principal, contracts.RoleAdmin, access.Resource{Kind: access.Organization, Ref: name.Owner}); err != nil {
			return nil, err
		}
	}
	found, err := a.GitHub.Repository(ctx, name)
	if err != nil {
		return nil, err
	}
	organization, err := githubdata.OrganizationOf(ctx, a.DB, found)
	if err != nil {
		return nil, err
	}
	if !c.Reaches(organization) {
		return nil, contracts.Problemf(contracts.CodeNotFound, "%s does not belong to this token's organization", name)
	}
	origin := c.settled()
	// Tracking twice is harmless, and GitHub's answer to a retry need not be the same.
	origin.ID = ""
	return respond(ask(ctx, a, origin, message.TrackRepository{OrganizationID: organization, Repository: found, Site: a.GitHub.URL()}))
}
