package server_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/backup"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/server"
	"github.com/foundry-agents/foundry/migrations"
)

func (w *world) offline() server.Offline { return server.Offline{Log: w.options.Log} }

func (w *world) backUp() []byte {
	content := must(w.Backup(w.ctx))
	defer content.Close()
	return must(io.ReadAll(content))
}

func opened(file []byte) *backup.Archive {
	return must(backup.Open(bytes.NewReader(file), int64(len(file))))
}

func (w *world) restore(file []byte, key *secret.Key, skipUnreadable bool) (backup.Outcome, error) {
	return w.offline().Restore(w.ctx, w.options.Config, opened(file), key, skipUnreadable)
}

// loseDatabase stops the server, and gives it an empty database.
func (w *world) loseDatabase() {
	w.stop()
	w.options.Config.DatabaseURL, w.db = pgtest.URL(w.t), nil
}

// loseMachine is loseDatabase with an empty data folder too. It returns the key that the old one had.
func (w *world) loseMachine() *secret.Key {
	w.loseDatabase()
	key := must(w.home.SecretKey())
	w.home = home.Dir(sandboxtest.Home(w.t))
	w.options.Config.Home = w.home
	return &key
}

func TestARestoreOntoAnEmptyHomeContinuesItsTasks(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.finished("echo one > committed; git add .; git commit -qm First; echo two > loose")
	must(w.SetSecret(w.ctx, "acme/api", "STRIPE_KEY", contracts.SetSecretRequest{Value: "stripe-4242"}))
	viewer, busy := w.tokenFor("acme", contracts.RoleViewer), w.atEase()
	busy.occupy("RUN: echo after > after")
	busy.send(contracts.SendFollowUp, "RUN: echo queued > queued")
	file := w.backUp()
	w.turn(task, "echo late > late")

	must(w.restore(file, w.loseMachine(), false))
	w.serve()
	busy.settle(contracts.TaskReady)
	check.Equal(t, "what the running turn and the queue have gone on to do", w.shell(busy.task, "cat after queued"), "after\nqueued\n")
	check.Text(t, transcript[contracts.ToolFinished](w, busy.task, contracts.EventToolFinished)[0].Output, "outcome is unknown")

	w.turn(task, `test "$STRIPE_KEY" = stripe-4242 && cat committed loose > both`)
	must(w.Publish(w.ctx, task.ID))
	check.Equal(t, "the published file", w.onGitHub(task, "both"), "one\ntwo\n")
	check.Equal(t, "what came after the backup", w.onGitHub(task, "late"), "")
	check.Equal(t, "the tasks of an earlier token", len(must(must(client.New(w.url, viewer.Token)).Tasks(w.ctx, client.TaskFilter{}))), 2)
	// These tables number their rows.
	w.deliver()
	w.finished("true")
	check.Equal(t, "the problems", w.problems(), "")
}

func TestGoingBackToABackupKeepsWhatTheSandboxesHaveSince(t *testing.T) {
	t.Parallel()
	w := start(t, func(o *server.Options) { o.Config.Tasks.MaxRunning = 1 })
	task, archived, deleted := w.finished("echo first >> log"), w.archived(w.finished("true")), w.archived(w.finished("true"))
	busy := w.atEase()
	release := busy.occupy()
	queued := w.awaitTask(w.create(contracts.CreateTaskRequest{Prompt: "Hello"}), func(task contracts.Task) bool { return task.QueuePlace > 0 })
	file := w.backUp()
	release()
	w.settle(queued, contracts.TaskReady)
	// The guest now knows a later epoch, and the ids that the next turn's commands will have again.
	w.stop()
	w.serve()
	w.turn(task, "echo second >> log")
	for _, revived := range []contracts.Task{archived, deleted} {
		must(w.Unarchive(w.ctx, revived.ID))
		w.settle(revived, contracts.TaskReady)
	}

	w.loseDatabase()
	must(w.restore(file, nil, false))
	w.serve()
	w.turn(task, "echo third >> log")
	check.Equal(t, "the commands that have run", w.shell(task, "cat log"), "first\nsecond\nthird\n")
	must(w.DeleteTask(w.ctx, deleted.ID))
	_, _ = w.Unarchive(w.ctx, archived.ID) // It fails, and the task says why.
	for _, behind := range []contracts.Task{archived, queued} {
		check.Text(t, w.settle(behind, contracts.TaskFailed).Error, "may hold later work", string(behind.SandboxID))
	}
	w.rest()

	// The sweep of the next start comes to this one, which it does destroy, after it has judged the others.
	w.stop()
	last := w.home.Path("sandboxes", "sandbox_zzzzzzzzzzzzzzzz")
	do(os.Mkdir(last, 0o700))
	must(w.database().Exec(w.ctx, `INSERT INTO actors (address, fence, erased) VALUES ('sandbox:sandbox_zzzzzzzzzzzzzzzz', 1, true)`))
	w.serve()
	w.eventually(func() bool { _, err := os.Stat(last); return errors.Is(err, os.ErrNotExist) })
	check.Equal(t, "which later sandboxes are there", []bool{w.hasSandbox(archived), w.hasSandbox(deleted), w.hasSandbox(queued)}, []bool{true, true, true})

	must(w.Archive(w.ctx, archived.ID, contracts.ArchiveTaskRequest{Discard: true}))
	must(w.Unarchive(w.ctx, archived.ID))
	w.turn(archived, "true")
}

func TestARestoreLeavesAnotherProgramsTablesOfTheSameNames(t *testing.T) {
	t.Parallel()
	w := start(t)
	file := w.backUp()
	w.loseMachine()
	const theirs = `CREATE TABLE public.users AS SELECT 'theirs' AS name; CREATE TABLE public.goose_db_version AS SELECT 1 AS version_id`
	must(w.database().Exec(w.ctx, `DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE SCHEMA ours;`+theirs))
	// The second finds what the first has migrated before it came to that table.
	for range 2 {
		_, err := w.restore(file, nil, false)
		check.Error(t, err, `"users" already exists`)
	}

	w.options.Config.DatabaseURL += "&search_path=ours,public"
	for range 2 {
		must(w.restore(file, nil, false))
	}
	w.until(`(SELECT name = 'theirs' FROM public.users) AND EXISTS (SELECT FROM ours.users)`)
}

func TestARestoreNeedsTheKeyAndReplacesNothing(t *testing.T) {
	t.Parallel()
	w := startWithSealedValues(t)
	file := w.backUp()
	_, err := w.restore(file, nil, false)
	check.Error(t, err, "stop it first")
	w.stop()
	_, err = w.restore(file, nil, false)
	check.Error(t, err, "has repositories or saved settings", "create another database")

	key := w.loseMachine()
	// A package starts its server at once, so there is a database with nothing in it, and a key.
	w.serve()
	w.stop()
	must(w.database().Exec(w.ctx, `CREATE TABLE somebody_elses AS SELECT 1 AS kept`))
	_, err = w.restore(file, nil, false)
	check.Error(t, err, "does not open", "the secret STRIPE_KEY of acme/api", "--key-file")
	_, err = w.restore(file, new(secret.NewKey()), false)
	check.Error(t, err, "does not open")
	before, done := must(w.home.SecretKey()), must(w.restore(file, key, false))
	check.Equal(t, "what the right key does not open", done.Unreadable, nil)
	check.Equal(t, "the folder's earlier key", string(must(os.ReadFile(done.FormerKeyFile))), before.Encode()+"\n")
	w.until(`(SELECT kept = 1 FROM somebody_elses)`)
	w.serve()
	check.Equal(t, "the problems", w.problems(), "")
	if slices.ContainsFunc(opened(w.backUp()).Tables, func(t backup.Table) bool { return t.Name == "somebody_elses" }) {
		t.Error("a backup has another program's table")
	}

	w.loseMachine()
	check.Text(t, strings.Join(must(w.restore(file, nil, true)).Unreadable, "\n"), "the secret STRIPE_KEY of acme/api", "the setting github.webhookSecret")
	w.serve()
	check.Text(t, w.problems(), "STRIPE_KEY")
}

func TestADamagedBackupIsRefusedBeforeAnythingChanges(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.add("acme/api")
	file := w.backUp()
	_, err := backup.Open(bytes.NewReader(file), int64(len(file))-30)
	check.Error(t, err, "cut short")

	w.loseMachine()
	const entry = "tables/github_repositories.tsv"
	file[bytes.Index(file, []byte(entry))+len(entry)+40] ^= 0x10
	_, err = w.restore(file, nil, false)
	check.Error(t, err, "damaged in "+entry)
	check.Equal(t, "what is in the data folder", len(must(os.ReadDir(string(w.home)))), 0)
}

func TestWhatIsFromANewerFoundryIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	w := start(t)
	file := w.backUp()
	w.stop()
	must(w.database().Exec(w.ctx, `INSERT INTO foundry_migrations (version_id, is_applied) VALUES (99999, true)`))
	state := func() (text string) {
		do(w.database().QueryRow(w.ctx, `SELECT string_agg(a::text || xmin, '' ORDER BY address) FROM actors a`).Scan(&text))
		return text
	}
	before := state()
	_, restoring := w.restore(file, nil, false)
	_, rotating := w.rotate(nil, false)
	for _, err := range []error{server.Run(w.ctx, w.options), w.offline().BackUp(w.ctx, w.options.Config, io.Discard), restoring, rotating} {
		check.Error(t, err, "from a newer Foundry")
	}
	check.Equal(t, "the actors", state(), before)

	later := opened(file)
	later.Schema, later.Version = 99999, "v9.0.0"
	check.Error(t, later.Check(), "from a newer Foundry, v9.0.0")
}

func TestABackupIsOneMomentAndHoldsUpNoWork(t *testing.T) {
	t.Parallel()
	w := start(t)
	// The blobs come early, and these overflow every buffer, so the backup waits in that table for its reader.
	task := w.finished("head -c 3000000 /dev/urandom > noise")
	r, pipe := io.Pipe()
	go func() { pipe.CloseWithError(w.offline().BackUp(w.ctx, w.options.Config, pipe)) }()
	head := must(io.ReadAll(io.LimitReader(r, 1)))
	w.turn(task, "echo late > late")
	w.finished("true")
	file := slices.Concat(head, must(io.ReadAll(r)))

	check.Equal(t, "the tasks in it", opened(file).Tasks(), 1)
	must(w.restore(file, w.loseMachine(), false))
	w.serve()
	check.Equal(t, "the files", w.shell(w.turn(task, "true"), "ls; wc -c < noise"), "README.md\nnoise\n3000000\n")
}

func TestTheMigrationsDeclareAllThatTheyCreate(t *testing.T) {
	t.Parallel()
	w := start(t)
	for kind, query := range map[string]string{
		"TABLE":    `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'foundry_migrations'`,
		"VIEW":     `SELECT viewname::text FROM pg_views WHERE schemaname = 'public'`,
		"FUNCTION": `SELECT proname::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace`,
		"TYPE":     `SELECT typname::text FROM pg_type WHERE typnamespace = 'public'::regnamespace AND typtype IN ('d', 'e')`,
	} {
		rows, _ := w.database().Query(w.ctx, query)
		for _, name := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
			if !slices.Contains(migrations.Declared(kind, math.MaxInt64), name) {
				t.Errorf("a backup and a restore know nothing of the %s %s", kind, name)
			}
		}
	}
}
