package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestABackupOfARunningServerIsRestoredOntoAnEmptyHome(t *testing.T) {
	t.Parallel()
	w, folder := newWorld(t, fakemodel.Directives), t.TempDir()
	file, notes := filepath.Join(folder, "foundry.zip"), filepath.Join(folder, "notes.txt")
	w.refused(1, "no server has run", "backup", file)
	s := w.begin()
	check.Equal(t, "the exit code of setting a secret", w.try("stripe-4242", "secret", "set", "--repo", "acme/api", "STRIPE_KEY").code, 0)
	task, session := w.create("RUN: echo before > work")
	w.run("task", "wait", task)

	if err := os.WriteFile(notes, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.refused(1, "exists and is not a backup", "backup", notes)
	w.refused(1, "is not a file", "backup", folder)
	w.refused(1, "cannot write in the folder", "backup", filepath.Join(folder, "absent", "x.zip"))
	w.run("backup", file)
	check.Equal(t, "the tasks in one that replaces it", runJSON[struct{ Tasks int }](w.terminal, "backup", file).Tasks, 1)
	if left, _ := os.ReadDir(folder); len(left) != 2 {
		t.Errorf("the folder has %v", left)
	}
	w.refused(1, "stop it first", "restore", file)
	check.Error(t, s.end(syscall.SIGKILL), "killed")
	stopped, key := w.run("backup", "-"), filepath.Join(w.env["FOUNDRY_HOME"], "secret.key")
	w.refused(1, "move the folder", "restore", file)

	piped := newTerminal(t).try(stopped, "restore", "-", "--skip-unreadable")
	check.Text(t, piped.stdout, "tasks (1)", "Enter again: the secret STRIPE_KEY of acme/api")

	w.terminal = newTerminal(t)
	w.refused(1, "not a backup of Foundry", "restore", notes)
	w.refused(1, "is not a secret key", "restore", file, "--key-file", notes)
	w.refused(1, "does not open the secret STRIPE_KEY of acme/api", "restore", file)
	w.run("restore", file, "--key-file", key)
	check.Equal(t, "the problems", w.serve(w.settings).Problems, []string{})
	w.run("session", "send", session, `RUN: test "$STRIPE_KEY" = stripe-4242 && echo after >> work`)
	w.run("task", "wait", task)
	check.Text(t, w.run("task", "diff", task), "+before\n+after\n")
}
