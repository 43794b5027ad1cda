package scheduler

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

const (
	// toldPlaces is how many waiting tasks hear of a step forward. It bounds the work of one decision.
	toldPlaces = 100
	// quietPerPlace is how long each task that is told of its place puts off the next telling. A place costs
	// a commit of the task and one of its organization, so a long queue that moves fast would keep that busy.
	quietPerPlace = 50 * time.Millisecond
)

// queue is the part of the queue that one decision can change.
type queue struct {
	running, waiting int
	// front holds the first of those that wait, each with the snapshot that it would start from.
	front []message.SlotChanged
}

func (c Config) queueWithout(ctx context.Context, q postgres.Querier, leaving contracts.TaskID) (found queue, err error) {
	err = q.QueryRow(ctx, `SELECT count(*) FILTER (WHERE place = 0), count(*) FILTER (WHERE place > 0) FROM slots WHERE task_id <> $1`,
		leaving).Scan(&found.running, &found.waiting)
	if err != nil || found.waiting == 0 {
		return found, err
	}
	// Each node may have a snapshot of the repository, and any one will do; see [readyFor].
	rows, _ := q.Query(ctx, `
		SELECT q.task_id, ticket, place, coalesce(s.task_id, '')
		FROM slots q LEFT JOIN (
			SELECT DISTINCT ON (organization_id, repository_id, sandbox_provider_id) * FROM snapshots WHERE status = 'ready'
		) s USING (organization_id, repository_id, sandbox_provider_id)
		WHERE place > 0 AND q.task_id <> $1 ORDER BY arrival LIMIT $2`, leaving, c.free(found)+toldPlaces)
	found.front, err = pgx.CollectRows(rows, pgx.RowToStructByPos[message.SlotChanged])
	return found, err
}

func (c Config) free(q queue) int { return max(0, c.MaxRunning-q.running) }

// arrival is what a request finds.
type arrival struct {
	queue
	snapshot string
}

func (c Config) queueBefore(ctx context.Context, q postgres.Querier, request message.RequestSlot) (found arrival, err error) {
	if found.queue, err = c.queueWithout(ctx, q, request.TaskID); err == nil && c.Warms(request.Warm.SandboxProviderID) {
		found.snapshot, err = readyFor(ctx, q, request.Warm)
	}
	return found, err
}

func (s *state) request(step *kernel.Step, request message.RequestSlot, found arrival) {
	s.advance(step, found.queue)
	if !s.Warms(request.Warm.SandboxProviderID) {
		request.Warm = message.SnapshotKey{}
	}
	place := max(0, found.waiting+1-s.free(found.queue))
	step.Write(`INSERT INTO slots (task_id, ticket, place, organization_id, repository_id, sandbox_provider_id) VALUES ($1, $2, $3, $4, $5, $6)`,
		request.TaskID, request.Ticket, place, request.Warm.OrganizationID, request.Warm.RepositoryID, request.Warm.SandboxProviderID)
	step.Send(message.SlotChanged{TaskID: request.TaskID, Ticket: request.Ticket, Place: place, Snapshot: found.snapshot})
}

func (s *state) release(step *kernel.Step, release message.ReleaseSlot, rest queue) {
	step.Write(`DELETE FROM slots WHERE task_id = $1`, release.TaskID)
	s.advance(step, rest)
}

// advance gives out the free slots at once, and tells those behind of their new places at a bounded rate.
func (s *state) advance(step *kernel.Step, q queue) {
	var (
		quiet = s.quietUntil.Sub(step.Now)
		moved int
	)
	for i, task := range q.front {
		place := max(0, i+1-s.free(q))
		if place == task.Place {
			continue
		}
		if place > 0 {
			if moved++; quiet > 0 {
				step.SetTimer("places", quiet, message.Reschedule{})
				return
			}
			s.quietUntil = step.Now.Add(time.Duration(moved) * quietPerPlace)
		}
		task.Place = place
		step.Write(`UPDATE slots SET place = $2 WHERE task_id = $1`, task.TaskID, place)
		step.SendApart(task)
	}
}
