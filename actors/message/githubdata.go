package message

import (
	"strconv"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
)

// OrganizationID returns Foundry's id for a GitHub account. It follows from
// GitHub's number, which outlasts any renaming.
func OrganizationID(account int64) contracts.OrganizationID {
	return contracts.OrganizationID("org_" + strconv.FormatInt(account, 10))
}

// RepositoryID returns Foundry's id for a GitHub repository, in the same way.
func RepositoryID(repository int64) contracts.RepositoryID {
	return contracts.RepositoryID("repo_" + strconv.FormatInt(repository, 10))
}

// TrackRepository starts to mirror a repository that has just been read from GitHub.
type TrackRepository struct {
	kernel.Returns[contracts.Repository]
	OrganizationID contracts.OrganizationID
	Repository     github.Repository
	// Site is the address of the GitHub that it is on.
	Site string
}

// Route implements [kernel.Command].
func (c TrackRepository) Route() kernel.Route { return route(GitHubData, c.OrganizationID, "track") }

// SyncRepository asks for a repository to be read from GitHub again.
type SyncRepository struct {
	OrganizationID contracts.OrganizationID
	RepositoryID   contracts.RepositoryID
}

// Route implements [kernel.Command].
func (c SyncRepository) Route() kernel.Route { return route(GitHubData, c.OrganizationID, "sync") }

// RepositoryRead reports what GitHub said of a repository, or why it said nothing.
type RepositoryRead struct {
	OrganizationID contracts.OrganizationID
	RepositoryID   contracts.RepositoryID
	Repository     github.Repository
	Branches       []contracts.Branch
	PullRequests   []contracts.PullRequest
	Error          string
}

// Route implements [kernel.Command].
func (c RepositoryRead) Route() kernel.Route { return route(GitHubData, c.OrganizationID, "read") }
