package organization

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
)

// CountTasks counts the summaries that are in sight.
func CountTasks(ctx context.Context, q postgres.Querier, sight access.Sight) (counts contracts.TaskCounts, err error) {
	where := sight.Where("repository_id")
	where.And("status <> 'archived' AND status <> 'ready'")
	clause, args := where.SQL()
	var (
		status contracts.TaskStatus
		n      int
	)
	rows, _ := q.Query(ctx, `SELECT status, count(*) FROM organization_tasks `+clause+` GROUP BY status`, args...)
	_, err = pgx.ForEachRow(rows, []any{&status, &n}, func() error {
		counts.Add(status, n)
		return nil
	})
	return counts, err
}
