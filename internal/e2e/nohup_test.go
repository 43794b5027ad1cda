package e2e

import (
	"os/exec"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// A terminal's jobs are ended by a hang-up, so they must not have learnt from the server to ignore it.
func TestSandboxesHeedAHangUpUnderAServerThatDoesNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	serve := w.with(w.settings).with(map[string]string{"FOUNDRY_LISTEN": steadyAddress()}).command(t.Context(), "foundry", "serve", "--json")
	underNohup := exec.Command("nohup", serve.Args...)
	underNohup.Env = serve.Env
	w.launch(underNohup).until(t, `"url"`)
	w.run("repo", "add", "acme/api")
	task, _ := w.create("Hello")
	w.run("task", "wait", task)

	check.Equal(t, "the exit code after a hang-up", w.try("", "task", "exec", task, "--", "sh", "-c", "kill -HUP $$").code, 129)
}
