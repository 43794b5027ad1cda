package local_test

import (
	"os"
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

var handle = sandbox.Handle{ID: sandboxtest.ID, ExternalID: string(sandboxtest.ID)}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newConfig(t *testing.T) local.Config {
	t.Helper()
	return local.Config{Home: sandboxtest.Home(t), Guest: sandboxtest.Guest(t)}
}

// writeFile makes a file that every user can read and run, whatever the umask is.
func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check.NoError(t, os.WriteFile(path, []byte(content), 0o755))
	check.NoError(t, os.Chmod(path, 0o755))
	return path
}

func makeDir(t *testing.T, parent, name string) string {
	t.Helper()
	path := filepath.Join(parent, name)
	check.NoError(t, os.Mkdir(path, 0o755))
	check.NoError(t, os.Chmod(path, 0o755))
	return path
}
