package home

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestReachable(t *testing.T) {
	const stranger = 54321
	top, err := os.MkdirTemp("/tmp", "reachable-") //nolint:usetesting // TMPDIR may be closed to other users.
	check.NoError(t, err)
	t.Cleanup(func() { check.NoError(t, os.RemoveAll(top)) })
	top, err = filepath.EvalSymlinks(top)
	check.NoError(t, err)
	outer, inner, link := filepath.Join(top, "outer"), filepath.Join(top, "outer", "inner"), filepath.Join(top, "link")
	check.NoError(t, os.MkdirAll(inner, 0o700))
	check.NoError(t, os.Symlink(inner, link))
	check.NoError(t, os.Chmod(top, 0o711))

	check.NoError(t, Reachable(inner, os.Geteuid(), stranger))
	check.Error(t, Reachable(inner, stranger, stranger), "may not enter "+outer+"; run `chmod o+x")
	check.Error(t, Reachable(link, stranger, stranger), "may not enter "+outer+";")

	check.NoError(t, os.Chmod(outer, 0o701))
	check.Error(t, Reachable(inner, stranger, stranger), "may not enter "+inner+";")
	check.NoError(t, Reachable(filepath.Join(outer, "not", "yet"), stranger, stranger))

	// A member of the folder's group is judged by the group's bits alone.
	check.NoError(t, os.Chown(outer, -1, os.Getegid()))
	check.Error(t, Reachable(outer, stranger, os.Getegid()), "chmod g+x")
}
