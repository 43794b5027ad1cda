package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestGoingBackAndEndingATask(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	task, session := w.create("RUN: echo 1 > one")
	w.run("task", "wait", task)
	w.run("task", "reviewed", task)
	w.run("session", "send", session, "RUN: echo 2 > two")
	w.run("task", "wait", task)
	check.Equal(t, "the diff of turn 2", words(w.run("task", "diff", task, "--turn", "2", "--stat")), "added +1/-0 two")
	check.Equal(t, "the diff since the review", w.run("task", "diff", task, "--since-review"), w.run("task", "diff", task, "--turn", "2"))

	w.refused(2, "turn checkpoint undo", "task", "rewind", task)
	w.refused(2, "a number from 1", "task", "rewind", task, "--turn", "0")
	w.run("task", "rewind", task, "--turn", "1")
	check.Text(t, w.run("task", "checkpoints", task), "before-rewind")
	check.Text(t, w.run("session", "log", session), "back at checkpoint 1")
	fork := string(runJSON[contracts.Task](w.terminal, "task", "fork", task, "--undo", "RUN: echo 3 > three").ID)
	w.run("task", "wait", fork)
	check.Equal(t, "the fork's files", w.run("task", "exec", fork, "--", "cat", "one", "two", "three"), "1\n2\n3\n")

	suspended := runJSON[contracts.Task](w.terminal, "task", "suspend", task)
	check.NoError(t, os.RemoveAll(filepath.Join(w.env["FOUNDRY_HOME"], "sandboxes", string(suspended.SandboxID))))
	check.Equal(t, "a file of a sandbox that was lost", w.run("task", "exec", task, "--", "cat", "one"), "1\n")

	w.refused(1, "--yes", "task", "delete", task)
	asking := w.atKeyboard("task", "delete", task)
	asking.press("", "[y/N] ")
	asking.press("y\n", "Deleted")
	check.Equal(t, "the exit code", asking.exitCode(), 0)
	w.refused(1, "no task", "task", "view", task)
}

func TestTryingASetup(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	file := filepath.Join(t.TempDir(), "config.toml")
	try := []string{"repo", "try-setup", "acme/api", "--config", file}
	w.refused(1, "no such file", try...)
	check.NoError(t, os.WriteFile(file, []byte("setup = 'echo $GREETING; exit 3'\n[env]\nGREETING = 'hello'"), 0o600))
	w.refused(1, "==> setup\nhello\n", try...)
	check.NoError(t, os.WriteFile(file, []byte("setup = 'true'"), 0o600))
	w.run(try...)
	check.Equal(t, "the tasks", w.run("task", "list", "--json"), "[]\n")
}
