package api

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/githubdata/mirror"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

// RepositoryPath is the part of a route that names a repository.
type RepositoryPath struct {
	Repository string `path:"repository" doc:"An id, or OWNER/NAME or a URL with its slashes escaped."`
}

func (in RepositoryPath) resource() access.Resource {
	return access.Resource{Kind: access.Repository, Ref: in.Repository}
}

type grantInput struct {
	RepositoryPath
	Body contracts.GrantRequest
}

type revokeInput struct {
	RepositoryPath
	Other string `path:"other" doc:"Written as the repository is."`
}

func (a *api) repositoryRoutes() {
	listRoute(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/repositories", "listRepositories", "List the repositories"),
		func(ctx context.Context, c call, sight access.Sight, _ *OrganizationQuery) (contracts.RepositoryList, error) {
			all, err := mirror.List(ctx, a.DB, c.scope.Organization)
			seen := slices.DeleteFunc(all, func(r contracts.Repository) bool { return !sight.Sees(r.OrganizationID, r.ID) })
			return contracts.RepositoryList{Repositories: seen}, err
		})
	route(a, contracts.RoleViewer, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/repositories/{repository}", "getRepository", "Read a repository with its branches and open pull requests"),
		"It answers from stored data alone."),
		func(ctx context.Context, c call, _ *RepositoryPath) (*body[contracts.RepositoryOverview], error) {
			return respond(read(ctx, a, mirror.Overview, c.scope.Repository))
		})
	route(a, contracts.RoleMember, answering(http.StatusAccepted,
		operation(http.MethodPost, "/v1/repositories/{repository}/sync", "syncRepository", "Read all of a repository from GitHub now"),
		"It is over when the repository's `sync.answered` has reached the `sync.requested` of this answer."),
		func(ctx context.Context, c call, _ *RepositoryPath) (*body[contracts.Repository], error) {
			return respond(ask(ctx, a, c.origin(), message.SyncRepository{RepositoryID: c.scope.Repository}))
		})
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodDelete, "/v1/repositories/{repository}", "removeRepository", "Remove a repository"),
		"It is refused while the repository has unarchived tasks. Archived tasks and the history stay, and GitHub is not touched."), a.removeRepository)

	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/repositories/{repository}/grants", "listGrants",
		"List the other repositories that this one's sandboxes may fetch"),
		func(ctx context.Context, c call, _ *RepositoryPath) (*body[contracts.GrantList], error) {
			return a.grants(ctx, c)
		})
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodPost, "/v1/repositories/{repository}/grants", "grant", "Let this repository's sandboxes fetch another"),
		"The role is needed for both. Whoever can run a task on this repository can then read all of the other."),
		func(ctx context.Context, c call, in *grantInput) (*body[contracts.GrantList], error) {
			other, err := a.guard.Authorize(ctx, c.Principal, contracts.RoleAdmin, access.Resource{Kind: access.Repository, Ref: in.Body.Repository})
			if err != nil {
				return nil, err
			}
			return a.setGrant(ctx, c, other.Repository, true)
		})
	route(a, contracts.RoleAdmin, operation(http.MethodDelete, "/v1/repositories/{repository}/grants/{other}", "revoke", "End a grant"), a.revoke)
}

// removeRepository does not guess. Elsewhere a name stands for the repository that took it last.
func (a *api) removeRepository(ctx context.Context, c call, in *RepositoryPath) (*body[contracts.RepositorySummary], error) {
	if name, err := a.GitHub.ParseName(in.Repository); err == nil {
		ids, err := mirror.Named(ctx, a.DB, name.String())
		if err != nil {
			return nil, err
		}
		if len(ids) > 1 {
			return nil, conflict("several repositories have had the name %s, oldest first %v; remove one by its id", name, ids)
		}
	}
	return respond(ask(ctx, a, c.settled(), message.RemoveRepository{RepositoryID: c.scope.Repository}))
}

// revoke needs no role on the other repository, if that is among the grants.
func (a *api) revoke(ctx context.Context, c call, in *revokeInput) (*body[contracts.GrantList], error) {
	granted, err := repository.Grants(ctx, a.DB, c.scope.Repository)
	if err != nil {
		return nil, err
	}
	name, _ := a.GitHub.ParseName(in.Other) // What is no name may be an id.
	for _, other := range granted {
		if string(other.ID) == in.Other || strings.EqualFold(other.FullName, name.String()) {
			return a.setGrant(ctx, c, other.ID, false)
		}
	}
	other, err := a.scopeOf(ctx, c, access.Repository, in.Other)
	if err != nil {
		return nil, err
	}
	return a.setGrant(ctx, c, other.Repository, false)
}

func (a *api) setGrant(ctx context.Context, c call, other contracts.RepositoryID, granted bool) (*body[contracts.GrantList], error) {
	if _, err := ask(ctx, a, c.origin(), message.SetGrant{RepositoryID: c.scope.Repository, Other: other, Granted: granted}); err != nil {
		return nil, err
	}
	return a.grants(ctx, c)
}

// grants has them all for whoever can run a task here, and so fetch them. A viewer gets those that they can read anyway.
func (a *api) grants(ctx context.Context, c call) (*body[contracts.GrantList], error) {
	sight, err := a.guard.Sight(ctx, c.Principal)
	if err != nil {
		return nil, err
	}
	fetches := c.Is(contracts.RoleMember, c.scope.Organization) && sight.Writes(c.scope.Organization, c.scope.Repository)
	granted, err := repository.Grants(ctx, a.DB, c.scope.Repository)
	list := contracts.GrantList{Repositories: []contracts.RepositorySummary{}}
	for _, other := range granted {
		if fetches || sight.Sees(other.OrganizationID, other.ID) {
			list.Repositories = append(list.Repositories, other.RepositorySummary)
		}
	}
	return respond(list, err)
}
