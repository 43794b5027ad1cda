package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/cli"
)

func TestModelListAsksTheServerOrElseReadsTheSettings(t *testing.T) {
	t.Parallel()
	w := start(t)
	list := func(home string, flags ...string) string {
		var stdout, stderr strings.Builder
		program := cli.Program{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}
		if code := program.Run(w.ctx, append([]string{"model", "list", "--home", home}, flags...)); code != 0 {
			t.Fatalf("exit code %d: %s", code, stderr.String())
		}
		return stdout.String()
	}
	const settings = "[modelProviders.ollama]\nbaseUrl = 'http://ollama.test/v1'\nmodels.small.contextWindow = 8192\n"
	alone := t.TempDir()
	for _, home := range []string{alone, string(w.home)} {
		check.NoError(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(settings), 0o600))
	}

	var models []contracts.Model
	check.NoError(t, json.Unmarshal([]byte(list(string(w.home), "--json")), &models))
	check.Equal(t, "the server's first model", models[0], contracts.Model{
		Route: "anthropic/scripted", Default: true, Configured: true, ContextWindow: 200_000, MaxOutput: 32_000, Images: true,
		Prompt: "anthropic", EditTool: "edit_file",
	})

	table := list(alone)
	check.Text(t, strings.Join(strings.Fields(table), " "),
		"ollama/small ready 8192 no edit_file unknown unknown anthropic/", "openai/gpt-5.5 unconfigured 922000 yes apply_patch 5–10 30–45")
	check.Equal(t, "the list with --local", list(string(w.home), "--local"), table)
}
