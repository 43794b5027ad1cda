// Package repository is the actor that owns a repository's default branch and
// its task index, which says which task holds which branch.
//
// Creating a task is one commit here: the branch is reserved and the ids are
// minted, and the rest follows through the outbox. So the answer waits for
// nobody, and a task that was answered for exists after any crash.
package repository

import (
	"context"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/table"
)

type state struct{ contracts.Repository }

var repositories = table.New[contracts.Repository]("repositories", "id")

// New returns the actor.
func New() kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Repository,
		Load: func(ctx context.Context, q postgres.Querier, id string) (state, error) {
			repository, err := Get(ctx, q, contracts.RepositoryID(id))
			return state{repository}, err
		},
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).update).Creating(),
			kernel.AnswerKnowing(rivals, (*state).reserve),
			kernel.On((*state).release),
		},
	}
}

func (s *state) update(step *kernel.Step, c message.UpdateRepository) {
	if c.Repository.FullName != s.FullName {
		step.Send(message.SummarizeRepository{
			OrganizationID: c.Repository.OrganizationID,
			Summary:        contracts.RepositorySummary{ID: c.Repository.ID, FullName: c.Repository.FullName},
		})
	}
	s.Repository = c.Repository
	step.Save(repositories.Put(s.Repository))
	step.Emit(contracts.EventRepositoryUpdated, s.Repository)
}

// Get reads a repository.
func Get(ctx context.Context, q postgres.Querier, id contracts.RepositoryID) (contracts.Repository, error) {
	return repositories.One(ctx, q, "WHERE id = $1", id)
}

// List reads the repositories of an organization, or of all if it is empty.
func List(ctx context.Context, q postgres.Querier, organization contracts.OrganizationID) ([]contracts.Repository, error) {
	return repositories.All(ctx, q, "WHERE $1 IN ('', organization_id) ORDER BY lower(full_name)", organization)
}
