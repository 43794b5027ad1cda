package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestACommandThatPassesTheMemoryLimitIsNamedAndTheTaskGoesOn(t *testing.T) {
	t.Parallel()
	const (
		hog   = "head --bytes=1G /dev/zero | tail --lines=1 >/dev/null"
		cause = "the sandbox reached its memory limit of 128 MiB"
	)
	w := newWorld(t, fakemodel.Directives)
	check.NoError(t, os.WriteFile(filepath.Join(w.env["FOUNDRY_HOME"], "config.toml"), []byte("[sandboxProviders.local]\nmemory = '128MiB'\n"), 0o600))
	w.begin()
	if status := w.run("status"); strings.Contains(status, "no limit on memory") {
		sandboxtest.Skip(t, "this machine cannot limit memory:\n"+status)
	}

	task, _ := w.create("RUN: "+hog, "RUN: echo after >after.txt")
	w.run("task", "wait", task)

	check.Text(t, w.run("session", "log", task), cause, "[exit code 137]")
	w.refused(137, cause, "task", "exec", task, "--", "bash", "-c", hog)
	check.Equal(t, "the next call's file", w.run("task", "exec", task, "--", "cat", "after.txt"), "after\n")
}

func TestAMachineWithoutLimitsOrOverlaysSaysSoAndRunsTasks(t *testing.T) {
	t.Parallel()
	bwrap, err := exec.LookPath("bwrap")
	check.NoError(t, err)
	bin := sandboxtest.Mount(t)
	older := "#!/bin/sh\nfor option; do case $option in --size | --overlay) echo \"bwrap: Unknown option $option\" >&2; exit 1 ;; esac; done\n" +
		"exec " + bwrap + " \"$@\"\n"
	check.NoError(t, os.WriteFile(filepath.Join(bin, "bwrap"), []byte(older), 0o755))
	check.NoError(t, os.Chmod(filepath.Join(bin, "bwrap"), 0o755))
	w := newWorld(t, fakemodel.Directives)
	w.env["PATH"] = bin + ":" + w.env["PATH"]
	server := w.begin()
	notices := []string{"Sandboxes have no limit on memory", "Sandboxes start from a copy of their snapshot"}

	check.Text(t, w.run("status"), notices...)
	task, _ := w.create("RUN: echo ran >ran.txt")
	w.run("task", "wait", task)

	check.Equal(t, "the task's file", w.run("task", "exec", task, "--", "cat", "ran.txt"), "ran\n")
	check.NoError(t, server.end(syscall.SIGTERM))
	check.Text(t, server.stderr.String(), notices...)
}
