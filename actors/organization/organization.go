// Package organization is the actor that owns an organization's name, its members' roles, its
// catalog of repositories and the summaries of its tasks. Its children send it
// those two, and its topic carries them, so that watching many tasks wakes none. It
// has no slow work, so a crash leaves nothing half done.
package organization

import (
	"context"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/table"
)

// The bounds of a snapshot.
const (
	snapshotRepositories = 2000
	snapshotTasks        = 2000
)

type state struct{ contracts.Organization }

type repositoryRow struct {
	contracts.RepositorySummary
	OrganizationID contracts.OrganizationID
}

type taskRow struct {
	contracts.TaskSummary
	Version int64
}

var (
	organizations = table.New[state]("organizations", "id")
	repositories  = table.New[repositoryRow]("organization_repositories", "organization_id, id")
	tasks         = table.New[taskRow]("organization_tasks", "organization_id, id")
)

// New returns the actor.
func New() kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Organization,
		Load: organizations.Get,
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).name).Creating(),
			kernel.On((*state).summarizeRepository),
			kernel.On((*state).dropRepository),
			kernel.OnKnowing(storedVersion, (*state).summarizeTask),
			kernel.On((*state).dropTask),
			kernel.On((*state).join),
			kernel.On((*state).dropMember),
			kernel.AnswerKnowing(membersOf, (*state).setRole),
		},
	}
}

func (s *state) name(step *kernel.Step, c message.NameOrganization) {
	if named := (contracts.Organization{ID: c.OrganizationID, Login: c.Login}); named != s.Organization {
		s.Organization = named
		step.Save(organizations.Put(*s))
		step.Emit(contracts.EventOrganizationUpdated, named)
		step.Send(message.ListOrganization{Organization: named})
	}
}

func (s *state) summarizeRepository(step *kernel.Step, c message.SummarizeRepository) {
	step.Save(repositories.Put(repositoryRow{RepositorySummary: c.Summary, OrganizationID: s.ID}))
	step.Emit(contracts.EventRepositorySummary, c.Summary)
}

func (s *state) dropRepository(step *kernel.Step, c message.DropRepository) {
	step.Write(`DELETE FROM organization_repositories WHERE organization_id = $1 AND id = $2`, s.ID, c.Summary.ID)
	step.Emit(contracts.EventRepositoryRemoved, c.Summary)
}

func (s *state) dropTask(step *kernel.Step, c message.DropTask) {
	step.Write(`DELETE FROM organization_tasks WHERE organization_id = $1 AND id = $2`, s.ID, c.Summary.ID)
	if c.Deleted {
		step.Emit(contracts.EventTaskDeleted, c.Summary)
	} else {
		step.Emit(contracts.EventTaskMoved, c.Summary)
	}
}

func storedVersion(ctx context.Context, q postgres.Querier, c message.SummarizeTask) (version int64, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM organization_tasks WHERE organization_id = $1 AND id = $2`,
		c.Summary.OrganizationID, c.Summary.ID).Scan(&version)
	return version, err
}

func (s *state) summarizeTask(step *kernel.Step, c message.SummarizeTask, stored int64) {
	if c.Version <= stored {
		return
	}
	step.Save(tasks.Put(taskRow{TaskSummary: c.Summary, Version: c.Version}))
	step.Emit(contracts.EventTaskSummary, c.Summary)
}

// Snapshot reads an organization with the first repositories and the newest live tasks that are in sight.
func Snapshot(ctx context.Context, q postgres.Querier, id contracts.OrganizationID, sight access.Sight) (contracts.OrganizationSnapshot, error) {
	snapshot := contracts.OrganizationSnapshot{Repositories: []contracts.RepositorySummary{}, Tasks: []contracts.TaskSummary{}}
	s, err := organizations.One(ctx, q, "WHERE id = $1", id)
	if err != nil {
		return snapshot, err
	}
	snapshot.Organization = s.Organization

	catalog, more, err := repositories.Page(ctx, q, sight.In(id).Where("id"), "full_name", snapshotRepositories)
	if err != nil {
		return snapshot, err
	}
	snapshot.MoreRepositories = more
	for _, row := range catalog {
		snapshot.Repositories = append(snapshot.Repositories, row.RepositorySummary)
	}

	where := sight.In(id).Where("repository_id")
	where.And("status <> 'archived'")
	live, more, err := tasks.Page(ctx, q, where, "created_at DESC", snapshotTasks)
	snapshot.MoreTasks = more
	for _, row := range live {
		snapshot.Tasks = append(snapshot.Tasks, row.TaskSummary)
	}
	return snapshot, err
}
