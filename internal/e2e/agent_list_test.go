package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
	"github.com/foundry-agents/foundry/internal/standin/fakenpm"
)

func TestAgentsAreListedInstalledAndChosenByName(t *testing.T) {
	t.Parallel()
	w, site := newWorld(t, fakemodel.Directives), fakenpm.Start()
	t.Cleanup(site.Close)
	site.Publish(fakenpm.Package{Name: "acme", Version: "1.2.3", Bin: map[string]string{"acme": "run"}, Files: map[string]string{"run": "#!/bin/sh\n"}})
	w.settings["npm_config_registry"], w.settings["FOUNDRY_CONDA_CHANNEL"] = site.URL, "none"
	check.NoError(t, os.WriteFile(filepath.Join(w.env["FOUNDRY_HOME"], "config.toml"), []byte(`
[agents.acme]
title = "Acme Coder"
package = "acme@1.2.3"
command = ["acme"]
apis = ["messages"]

[agents.absent]
package = "absent@1.0.0"
command = ["absent"]
apis = ["messages"]
`), 0o600))
	w.begin()
	words := func(args ...string) string { return strings.Join(strings.Fields(w.run(args...)), " ") }
	check.Text(t, words("agent", "list"), "foundry nothing-to-install", "claude not-installed", "absent not-installed 1.0.0 - anthropic/", "Acme Coder")
	check.Text(t, w.run("__complete", "session", "add", "--agent", ""), "acme\tAcme Coder")

	r := w.try("", "agent", "install", "absent", "acme")
	check.Equal(t, "the exit code", r.code, 1)
	check.Text(t, r.stderr, "Installing absent…\n", "install absent@1.0.0")
	check.Text(t, r.stdout, "installed", "1.2.3", "1MB", "Acme Coder")
	check.Text(t, w.try("", "agent", "list").stderr, "absent: install absent@1.0.0")
	check.Equal(t, "as JSON", runJSON[[]contracts.Agent](w.terminal, "agent", "install", "acme")[0].Title, "Acme Coder")
	w.refused(2, "NAME is missing", "agent", "install")

	task, _ := w.create("SAY: Done.")
	w.refused(1, "Use one of: foundry, claude", "session", "add", task, "--agent", "cursor")
	check.Text(t, words("session", "add", task, "--agent", "acme"), "Agent acme")
	check.Text(t, words("session", "list", task), "idle acme")
	check.Text(t, words("task", "view", task), "Agent foundry", "(idle, with acme)")
}
