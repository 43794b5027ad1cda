package server_test

import (
	"slices"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/server"
)

// restartAged has some tasks archived so long ago. A start removes what is past its retention.
func (w *world) restartAged(kept config.Retention, age time.Duration, tasks ...contracts.Task) {
	w.stop()
	for _, task := range tasks {
		must(w.database().Exec(w.ctx, `UPDATE tasks SET archived_at = archived_at - $2::interval WHERE task_id = $1 AND phase = 'archived'`, task.ID, age))
	}
	w.options.Config.Retention = kept
	w.serve()
}

func TestOnlyTasksThatHaveBeenArchivedForLongAreDeleted(t *testing.T) {
	t.Parallel()
	w := start(t)
	live, old, recent, revived := w.finished("true"), w.archived(w.finished("echo a > a")), w.archived(w.finished("true")), w.archived(w.finished("true"))
	w.restartAged(config.Retention{}, 100*day, old, revived)
	must(w.Unarchive(w.ctx, revived.ID))
	w.archived(w.settle(revived, contracts.TaskReady))

	w.restartAged(config.Retention{ArchivedTasks: 90 * day}, 89*day, recent)
	w.until(`NOT EXISTS (SELECT FROM tasks WHERE task_id = '` + string(old.ID) + `')`)
	w.rest()
	for _, task := range []contracts.Task{live, recent, revived} {
		must(w.Task(w.ctx, task.ID))
	}
	w.until(`NOT EXISTS (SELECT FROM blob_chunks WHERE task_id = '` + string(old.ID) + `')`)
	deletions := slices.DeleteFunc(w.actions(client.HistoryFilter{}), func(a contracts.Action) bool { return a != contracts.ActionDeleteTask })
	check.Equal(t, "the deletions in the history", len(deletions), 1)
}

func TestAnArchivedTaskLosesItsBlobsAndKeepsItsWork(t *testing.T) {
	t.Parallel()
	w := start(t)
	old, live := w.finished("seq 100000", "echo one > one"), w.finished("seq 100000")
	w.archived(w.turn(old, "echo two > two"))
	ref := transcript[contracts.ToolFinished](w, old, contracts.EventToolFinished)[0].Blob
	patch := w.patch(old)

	w.restartAged(config.Retention{Blobs: 30 * day}, 31*day, old)
	w.until(`NOT EXISTS (SELECT FROM blob_chunks WHERE task_id = '` + string(old.ID) + `' AND owner IN ('session', 'comparison'))`)
	_, err := w.Blob(w.ctx, old.ID, ref)
	wantProblem(t, err, contracts.CodeNotFound, "retention")
	check.Text(t, w.value(live, ref), "\n50000\n")
	check.Equal(t, "the diff", w.patch(old), patch)

	must(w.Unarchive(w.ctx, old.ID))
	w.turn(old, "cat one two > both")
	check.Equal(t, "the work", w.shell(old, "cat both"), "one\ntwo\n")
	check.Equal(t, "an early turn's diff, made again", w.pathsOf(client.DiffRef{Task: old.ID, Turn: 2}), "two")
}

func TestASnapshotIsDroppedAfterItsRetention(t *testing.T) {
	t.Parallel()
	w := start(t, func(o *server.Options) { o.Config.Tasks.WarmStart = true })
	w.finished("true")
	w.awaitSnapshot()
	must(w.database().Exec(w.ctx, `UPDATE snapshots SET created_at = now() - interval '3 hours'`))
	w.restartAged(config.Retention{Snapshots: 2 * time.Hour}, 0)
	w.until(`NOT EXISTS (SELECT FROM snapshots)`)
	check.Equal(t, "the snapshots", len(must(w.Snapshots(w.ctx, "acme/api"))), 0)
}
