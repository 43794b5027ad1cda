package local_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/install"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

func TestAMachineThatIsPutRightNeedsNoRestart(t *testing.T) {
	driver, path := local.New(newConfig(t)), os.Getenv("PATH")

	t.Setenv("PATH", t.TempDir())
	check.Error(t, driver.Check(t.Context()), "bubblewrap is not installed", install.PackageAdvice("bubblewrap"))

	t.Setenv("PATH", path)
	check.NoError(t, driver.Check(t.Context()))
}

func TestCheckTurnsBubblewrapsWordsIntoAdvice(t *testing.T) {
	config, bin := newConfig(t), sandboxtest.Mount(t)
	t.Setenv("PATH", bin)

	for said, advice := range map[string]string{
		"bash: line 1: git: command not found":                         install.PackageAdvice("git"),
		"bwrap: No permissions to create new namespace":                "user namespaces",
		"bwrap: setting up uid map: Permission denied":                 "user namespaces",
		"bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted": "user namespaces",
		"bwrap: execvp bash: No such file or directory":                "config.toml",
	} {
		writeFile(t, bin, "bwrap", "#!/bin/sh\necho '"+said+"' >&2; exit 1\n")
		check.Error(t, local.New(config).Check(t.Context()), said, advice)
	}
}

func TestCheckNamesWhatIsWrongWithTheSettings(t *testing.T) {
	t.Parallel()
	missing := filepath.Join(sandboxtest.Mount(t), "missing")

	for name, c := range map[string]struct {
		change func(*local.Config)
		want   []string
	}{
		"no guest":              {func(c *local.Config) { c.Guest = missing }, []string{"foundry-guest must be beside foundry", missing}},
		"a missing mount":       {func(c *local.Config) { c.Mounts = []string{missing} }, []string{missing, "config.toml"}},
		"a mount over its home": {func(c *local.Config) { c.Mounts = []string{"/home"} }, []string{"would hide the sandbox's own /home/agent"}},
	} {
		t.Run(name, func(t *testing.T) {
			config := newConfig(t)
			c.change(&config)
			_, err := local.New(config).Create(t.Context(), sandbox.Spec{ID: handle.ID})
			check.Error(t, err, c.want...)
		})
	}
}

func TestAPrivateDataFolderIsAProblemOnlyForRoot(t *testing.T) {
	t.Parallel()
	config := newConfig(t)
	check.NoError(t, os.Chmod(config.Home, 0o700))

	err := local.New(config).Check(t.Context())

	// Only root runs its sandboxes as another user.
	if os.Geteuid() == 0 {
		check.Error(t, err, "sandboxes run as user", "chmod o+x", config.Home)
	} else {
		check.NoError(t, err)
	}
}
