package kernel

import (
	"context"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

// erase keeps the actor's row, or a late command would wait for ever for the actor to be created.
func (a *activation) erase(step *Step) {
	a.state = tombstone{}
	step.Write(`UPDATE actors SET erased = true WHERE address = $1`, a.address)
	step.Write(`DELETE FROM outbox WHERE sender = $1 AND timer IS NOT NULL`, a.address)
	step.Save(eventlog.Drop(a.topic, a.seq))
}

// tombstone is the state of an actor that has been erased.
type tombstone struct{}

func (tombstone) decide(_ context.Context, _ postgres.Querier, _ *Step, command *envelope) ([]byte, error) {
	if command.isLetter() {
		return nil, nil
	}
	return nil, contracts.Problemf(contracts.CodeNotFound, "%s has been deleted", command.To)
}

func (tombstone) owed() []Job { return nil }

func (tombstone) task() contracts.TaskID { return "" }
