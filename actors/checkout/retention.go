package checkout

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/internal/blob"
)

// tasksAtOnce bounds one transaction, since each task may have a gigabyte.
const tasksAtOnce = 20

// DropBlobs deletes the values and the comparisons of the tasks that have been archived since before a time.
// No actor owns either. The checkpoints, the bundle and the task's own diff stay, so no work is lost.
func DropBlobs(ctx context.Context, db *pgxpool.Pool, before time.Time) error {
	for {
		deleted, err := db.Exec(ctx, `
			WITH old AS (
				SELECT task_id FROM tasks t WHERE phase = 'archived' AND sequel = '' AND archived_at < $1
				AND EXISTS (SELECT FROM blob_chunks WHERE task_id = t.task_id AND owner = ANY ($2)) LIMIT $3
			), compared AS (DELETE FROM comparisons WHERE task_id IN (SELECT task_id FROM old))
			DELETE FROM blob_chunks WHERE task_id IN (SELECT task_id FROM old) AND owner = ANY ($2)`,
			before, []blob.Owner{blob.ValueOwner, comparisonOwner}, tasksAtOnce)
		if err != nil {
			return fmt.Errorf("delete the blobs of archived tasks: %w", err)
		}
		if deleted.RowsAffected() == 0 {
			return nil
		}
	}
}
