package message

import (
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
)

// Reservation is what is settled about a task when its creation is answered.
type Reservation struct {
	TaskID            contracts.TaskID
	OrganizationID    contracts.OrganizationID
	RepositoryID      contracts.RepositoryID
	SessionID         contracts.SessionID
	SandboxID         contracts.SandboxID
	SandboxProviderID contracts.SandboxProviderID
	Title             string
	Branch            string
	BaseBranch        string
	CreatedAt         time.Time
}

// UpdateRepository creates a repository or brings it up to date.
type UpdateRepository struct {
	Repository contracts.Repository
}

// Route implements [kernel.Command].
func (c UpdateRepository) Route() kernel.Route { return route(Repository, c.Repository.ID, "update") }

// ReserveTask reserves a branch and the ids of a new task, and has the task created.
// Empty fields get their defaults.
type ReserveTask struct {
	kernel.Returns[Reservation]
	RepositoryID      contracts.RepositoryID
	Prompt            string
	Title             string
	Branch            string
	BaseBranch        string
	Model             string
	SandboxProviderID contracts.SandboxProviderID
}

// Route implements [kernel.Command].
func (c ReserveTask) Route() kernel.Route { return route(Repository, c.RepositoryID, "reserve-task") }

// ReleaseBranch frees the branch of a task that has been archived.
type ReleaseBranch struct {
	RepositoryID contracts.RepositoryID
	TaskID       contracts.TaskID
}

// Route implements [kernel.Command].
func (c ReleaseBranch) Route() kernel.Route {
	return route(Repository, c.RepositoryID, "release-branch")
}
