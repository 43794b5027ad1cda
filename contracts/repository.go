package contracts

import "time"

// Repository is a GitHub repository that has been added to Foundry.
type Repository struct {
	ID             RepositoryID   `json:"id"`
	OrganizationID OrganizationID `json:"organizationId"`
	FullName       string         `json:"fullName" doc:"OWNER/NAME, as GitHub spells it."`
	DefaultBranch  string         `json:"defaultBranch"`
	URL            string         `json:"url" doc:"The repository's page on GitHub."`
	SyncedAt       time.Time      `json:"syncedAt,omitzero" doc:"When branches and pull requests were last read from GitHub."`
	SyncError      string         `json:"syncError,omitempty" doc:"Why the latest attempt to read them failed."`
}

// RepositoryList is the repositories that a token may see, by name.
type RepositoryList struct {
	Repositories []Repository `json:"repositories"`
}

// RepositoryOverview is a repository with what Foundry has mirrored of it.
type RepositoryOverview struct {
	Repository
	Branches     []Branch      `json:"branches"`
	PullRequests []PullRequest `json:"pullRequests" doc:"The open pull requests."`
}

// Branch is a branch on GitHub.
type Branch struct {
	Name string `json:"name"`
	SHA  string `json:"sha"`
}

// PullRequestState is where a pull request stands.
type PullRequestState string

// The states of a pull request.
const (
	PullRequestOpen   PullRequestState = "open"
	PullRequestClosed PullRequestState = "closed"
	PullRequestMerged PullRequestState = "merged"
)

// PullRequest is a pull request on GitHub.
type PullRequest struct {
	Number int              `json:"number"`
	Title  string           `json:"title"`
	URL    string           `json:"url"`
	State  PullRequestState `json:"state" enum:"open,closed,merged"`
}

// AddRepositoryRequest adds a repository, and its organization if that is new.
type AddRepositoryRequest struct {
	Repository string `json:"repository" doc:"OWNER/NAME, or any URL that GitHub shows for it."`
}
