package server_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/server"
)

func warmly(o *server.Options) { o.Config.Tasks.WarmStart = true }

func (w *world) setupLog(task contracts.Task) string { return must(w.SetupLog(w.ctx, task.ID)).Text }

// awaitSnapshot returns once a build has ended and its task is gone.
func (w *world) awaitSnapshot() contracts.WarmSnapshot {
	w.until(`EXISTS (SELECT FROM snapshots) AND NOT EXISTS (SELECT FROM snapshots WHERE status IN ('queued', 'building'))
		AND NOT EXISTS (SELECT FROM tasks WHERE purpose = 'snapshot')`)
	return must(w.Snapshots(w.ctx, "acme/api"))[0]
}

// signalWriter tells of each write.
type signalWriter chan string

func (w signalWriter) Write(data []byte) (int, error) {
	w <- string(data)
	return len(data), nil
}

func TestASetupThatReadsStdinAndStartsAServerHasALiveLogAcrossARestart(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.configure(`setup = "read -r line; sleep infinity & mkfifo /tmp/go; printf 'begun \\377\\0\\n'; cat /tmp/go"` + "\nstart = 'echo services; exit 3'")
	task := w.create(contracts.CreateTaskRequest{Prompt: "RUN: true"})
	live, followed := make(signalWriter, 100), make(chan error)
	ctx, cancel := context.WithCancel(w.ctx)
	go func() { _, err := w.FollowSetup(ctx, task.ID, live); followed <- err }()
	for seen := ""; !strings.Contains(seen, "begun"); {
		seen += <-live
	}
	cancel()
	check.Error(t, <-followed)

	w.stop()
	w.serve()
	w.shell(task, "echo ended > /tmp/go")
	task = w.settle(task, contracts.TaskReady)
	check.Equal(t, "the log", w.setupLog(task), "==> setup\nbegun ??\nended\n==> start\nservices\n")
	check.Text(t, strings.Join(task.Warnings, "\n"), "the start script", "services")
}

func TestASetupThatNeverEndsMeetsItsDeadline(t *testing.T) {
	t.Parallel()
	w := start(t, func(o *server.Options) { o.Config.Tasks.SetupTimeout = 500 * time.Millisecond })
	w.configure(`setup = "[ -e ~/mended ] || sleep infinity"`)
	task := w.settle(w.create(contracts.CreateTaskRequest{Prompt: "RUN: true"}), contracts.TaskFailed)
	check.Equal(t, "the step", task.Step, contracts.StepSetup)
	check.Text(t, task.Error, "the setup script", "time")
	w.shell(task, "touch ~/mended")
}

func TestATrialRunsLocalSettingsAndIsInNoList(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.configure("setup = 'echo committed'")
	w.add("acme/api")
	_, err := w.TrySetup(w.ctx, "acme/api", contracts.TrySetupRequest{Config: "setup = "})
	wantProblem(t, err, contracts.CodeInvalid, "the settings, line 1")

	var log strings.Builder
	trial := must(w.TrySetup(w.ctx, "acme/api", contracts.TrySetupRequest{Config: "setup = 'cat README.md'\nstart = 'exit 4'"}))
	trial = must(w.FollowSetup(w.ctx, trial.ID, &log))
	check.Equal(t, "the log", log.String(), "==> setup\n# API\n==> start\n")
	check.Text(t, trial.Error, "the start script", "4")
	check.Equal(t, "the listed tasks", len(must(w.Tasks(w.ctx, client.TaskFilter{}))), 0)
	_, err = w.Send(w.ctx, trial.Sessions[0].ID, "Work")
	wantProblem(t, err, contracts.CodeConflict, "only tries a setup")
	if must(w.DeleteTask(w.ctx, trial.ID)); w.hasSandbox(trial) {
		t.Error("the trial's sandbox still exists")
	}
}

func TestATaskStartsFromASnapshotAtTheTrueTip(t *testing.T) {
	t.Parallel()
	w := start(t, warmly)
	w.configure("setup = 'git log -1 --format=%H >> ~/setups'\nstart = 'echo up >> ~/starts'")
	first := w.finished("echo by an agent > ~/left; echo x > loose")
	snapshot := w.awaitSnapshot()
	tip := w.repository.Tip("trunk")
	check.Equal(t, "the snapshot", string(snapshot.Status)+" "+snapshot.Commit, "ready "+tip)

	const look = "cat ~/setups ~/starts; ls . ~/left 2>/dev/null || true"
	second := w.finished("true")
	check.Equal(t, "a task at the snapshot's commit", w.shell(second, look), tip+"\nup\n.:\nREADME.md\n")
	check.Equal(t, "its log", w.setupLog(second), "==> start\n")

	later := must(w.repository.Commit("trunk", map[string]string{"later": "x"}))
	third := w.finished("echo 1 > one")
	check.Equal(t, "a task one commit ahead", w.shell(third, look), tip+"\n"+later+"\nup\n.:\nREADME.md\nlater\none\n")
	check.Equal(t, "its diff", w.pathsOf(client.DiffRef{Task: third.ID}), "one")
	check.Equal(t, "the listed tasks", len(must(w.Tasks(w.ctx, client.TaskFilter{}))), 3)

	must(w.Archive(w.ctx, first.ID, contracts.ArchiveTaskRequest{}))
	w.settle(must(w.Unarchive(w.ctx, first.ID)), contracts.TaskReady)
	check.Equal(t, "a task that is rebuilt from it", w.shell(first, "ls"), "README.md\nloose\n")
}

func TestAnOldSnapshotGoesOnceNoSandboxRestsOnIt(t *testing.T) {
	t.Parallel()
	w := start(t, warmly)
	w.finished("true")
	old := w.awaitSnapshot()
	user := w.finished("echo 1 > one")
	must(w.database().Exec(w.ctx, `UPDATE snapshots SET created_at = created_at - interval '2 hours'`))
	must(w.repository.Commit("trunk", map[string]string{"later": "x"}))
	must(w.DeleteTask(w.ctx, w.finished("true").ID))
	w.until(`NOT EXISTS (SELECT FROM snapshots WHERE task_id = '` + string(old.TaskID) + `')`)

	sweep := func() error {
		w.stop()
		driver := removingDriver{Driver: local.New(local.Config{Home: string(w.home), Guest: w.options.Guest, Path: filepath.SplitList(os.Getenv("PATH"))}), removed: make(chan error, 1)}
		w.options.Drivers = map[contracts.SandboxProviderID]sandbox.Driver{contracts.SandboxProviderLocal: driver}
		w.serve()
		return <-driver.removed
	}
	check.Is(t, sweep(), sandbox.ErrInUse)
	check.Equal(t, "the files of its user", w.shell(user, "cat README.md one"), "# API\n1\n")
	must(w.Archive(w.ctx, user.ID, contracts.ArchiveTaskRequest{}))
	check.NoError(t, sweep())
}

// removingDriver tells how each removal of a snapshot has ended.
type removingDriver struct {
	*local.Driver
	removed chan error
}

func (d removingDriver) RemoveSnapshot(ctx context.Context, name string) error {
	err := d.Driver.RemoveSnapshot(ctx, name)
	d.removed <- err
	return err
}

func TestASnapshotHoldsNoSecretAndABlockedHostShowsInTheLog(t *testing.T) {
	t.Parallel()
	w := start(t, warmly)
	w.configure(`setup = """
		mkdir -p ~/.config; echo "$KEY" > ~/.config/key; echo "key $KEY"; echo ran >> ~/runs
		git ls-remote http://blocked.invalid/x 2>/dev/null || true
	"""`)
	w.add("acme/api")
	must(w.SetSecret(w.ctx, "acme/api", "KEY", contracts.SetSecretRequest{Value: "hunter2hunter2", SetupOnly: new(true)}))
	first := w.finished("true")
	if log := w.setupLog(first); strings.Contains(log, "hunter2") || !strings.Contains(log, "foundry repo allow acme/api blocked.invalid") {
		t.Errorf("the log is %q", log)
	}
	check.Equal(t, "the snapshot", w.awaitSnapshot().Status, "ready")
	do(filepath.WalkDir(w.home.Path("sandboxes", ".snapshots"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && bytes.Contains(must(os.ReadFile(path)), []byte("hunter2")) {
			t.Errorf("%s holds the secret", path)
		}
		return err
	}))
	check.Equal(t, "the runs of the setup", w.shell(w.finished("true"), "cat ~/runs"), "ran\nran\n")
}

func TestATrialDoesNotFollowItsRepositoryToAnotherOwner(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.add("acme/api")
	trial := w.settle(must(w.TrySetup(w.ctx, "acme/api", contracts.TrySetupRequest{})), contracts.TaskReady)
	do(w.repository.Rename("globex/api"))
	w.deliver()
	_, err := w.AwaitTask(w.ctx, trial.ID, func(contracts.Task) bool { return false })
	wantProblem(t, err, contracts.CodeNotFound)
}

func TestEveryRepositoryGetsItsSnapshotUntilASecretChanges(t *testing.T) {
	t.Parallel()
	w := start(t, warmly)
	for _, name := range []string{"acme/a", "acme/b", "acme/c"} {
		must(w.github.CreateRepository(name, "main", map[string]string{"README.md": name}))
		w.create(contracts.CreateTaskRequest{Repository: name, Prompt: "Nothing"})
	}
	w.until(`(SELECT count(*) FROM snapshots WHERE status = 'ready') = 3`)
	must(w.SetSecret(w.ctx, "acme/a", "KEY", contracts.SetSecretRequest{Value: "rotated"}))
	w.until(`(SELECT count(*) FROM snapshots) = 2`)
	check.Equal(t, "its snapshots", len(must(w.Snapshots(w.ctx, "acme/a"))), 0)
}
