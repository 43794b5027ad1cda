package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/integrations/sandbox/local"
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
	must(t, os.WriteFile(path, []byte(content), 0o755))
	must(t, os.Chmod(path, 0o755))
	return path
}

func makeDir(t *testing.T, parent, name string) string {
	t.Helper()
	path := filepath.Join(parent, name)
	must(t, os.Mkdir(path, 0o755))
	must(t, os.Chmod(path, 0o755))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error is %v, want one with %q", err, phrase)
		}
	}
}
