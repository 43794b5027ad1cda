package task

import (
	"context"
	"iter"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

const archivedPage = 500

// retire looks again, since the task may have been brought back after it was found.
func (s *state) retire(step *kernel.Step, c message.RetireTask) {
	if s.Phase == phaseArchived && s.Sequel == thenRest && s.ArchivedAt.Before(c.ArchivedBefore) {
		step.Log("an archived task is past its retention, and is deleted", slog.Time("archived", s.ArchivedAt))
		s.record(step, contracts.ActionDeleteTask, s.Title)
		s.expire(step, message.ExpireTask{})
	}
}

// ArchivedBefore yields the tasks that have been archived since before a time, oldest first. Between two it holds no connection.
func ArchivedBefore(ctx context.Context, q postgres.Querier, before time.Time) iter.Seq2[contracts.TaskID, error] {
	type archived struct {
		At time.Time
		ID contracts.TaskID
	}
	return func(yield func(contracts.TaskID, error) bool) {
		for last := (archived{}); ; {
			rows, _ := q.Query(ctx, `
				SELECT archived_at, task_id FROM tasks WHERE phase = 'archived' AND sequel = '' AND archived_at < $1 AND (archived_at, task_id) > ($2, $3)
				ORDER BY archived_at, task_id LIMIT $4`, before, last.At, last.ID, archivedPage)
			page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[archived])
			if err != nil {
				yield("", err)
				return
			}
			for _, last = range page {
				if !yield(last.ID, nil) {
					return
				}
			}
			if len(page) < archivedPage {
				return
			}
		}
	}
}
