package postgres_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestServerShutsDownWhenFoundryIsKilled(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	foundry, _ := startFoundry(t, dir)
	check.NoError(t, foundry.Process.Kill())
	eventually(t, "the server has shut down", func() bool {
		_, err := os.Stat(filepath.Join(dir, "data", "postmaster.pid"))
		return errors.Is(err, fs.ErrNotExist)
	})
	// This removes the socket's folder, if the path was too long to have it in dir.
	start(t, dir)
}
