package e2e

import (
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestAttemptsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	_, err := w.repository.Commit("trunk", map[string]string{".foundry/config.toml": `verify = 'touch coverage; cat work; grep -q try-1 work'`})
	check.NoError(t, err)
	w.begin()
	create := func(flags ...string) []string {
		return append([]string{"task", "create", "--repo", "acme/api", "Try\nRUN: git branch --show-current >work"}, flags...)
	}
	w.refused(2, "from 1 to 8", create("--attempts", "9")...)
	w.refused(2, "--agent is given 2 times, and --attempts is 3", create("--attempts", "3", "--agent", "foundry", "--agent", "codex")...)
	w.refused(2, "--model is given 2 times, and --attempts is 1", create("--model", "anthropic/a", "--model", "anthropic/b")...)
	w.refused(1, "a new branch of its own", create("--attempts", "2", "--pr", "1")...)

	created := runJSON[contracts.Task](w.terminal,
		create("--attempts", "2", "--branch", "try", "--agent", "foundry", "--model", "anthropic/a,anthropic/b", "--model", "anthropic/c")...)
	first, second := string(created.ID), string(created.Attempts[1])
	check.Text(t, w.run("task", "wait", first), "1 of 2, created with "+second, "checkpoint 1 passed", "kept as checkpoint 2")
	w.run("task", "wait", second)
	table := w.run("task", "attempts", second)
	t.Log(table)
	lines := strings.Split(table, "\n")
	check.Text(t, lines[0], first, "anthropic/a,anthropic/b", "ready", "1 (+1 -0)", "passed")
	check.Text(t, lines[1], second, "anthropic/c", "failed (1)")
	check.Text(t, w.run("task", "list"), "Try (attempt 1)", "Try (attempt 2)")

	w.refused(1, "failed with exit code 1", "task", "verify", second)
	w.run("task", "exec", second, "--", "sh", "-c", "echo try-1 >work")
	check.Text(t, w.run("task", "verify", second), "passed with exit code 0")
	check.Text(t, w.run("task", "keep", second), "archived", "2 (kept)")
	w.refused(1, "another attempt has been kept", "task", "keep", first)
}
