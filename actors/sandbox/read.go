package sandbox

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// ProvidersUsed lists the providers that have ever been asked for a sandbox.
func ProvidersUsed(ctx context.Context, q postgres.Querier) ([]contracts.SandboxProviderID, error) {
	rows, _ := q.Query(ctx, `SELECT sandbox_provider_id FROM sandbox_providers_used`)
	return pgx.CollectRows(rows, pgx.RowTo[contracts.SandboxProviderID])
}

// Group is the sandboxes of one provider that have one status.
type Group struct {
	SandboxProviderID contracts.SandboxProviderID
	Status            contracts.SandboxStatus
	Count             int
}

// Census counts the sandboxes that are not destroyed.
func Census(ctx context.Context, q postgres.Querier) ([]Group, error) {
	rows, _ := q.Query(ctx, `SELECT sandbox_provider_id, status, count(*) FROM sandboxes WHERE status <> 'destroyed' GROUP BY 1, 2`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Group])
}
