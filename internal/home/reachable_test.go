package home

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReachable(t *testing.T) {
	const stranger = 54321
	top, err := os.MkdirTemp("/tmp", "reachable-") //nolint:usetesting // TMPDIR may be closed to other users.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(top)) })
	top, err = filepath.EvalSymlinks(top)
	must(t, err)
	outer, inner, link := filepath.Join(top, "outer"), filepath.Join(top, "outer", "inner"), filepath.Join(top, "link")
	must(t, os.MkdirAll(inner, 0o700))
	must(t, os.Symlink(inner, link))
	must(t, os.Chmod(top, 0o711))

	must(t, Reachable(inner, os.Geteuid(), stranger))
	wantError(t, Reachable(inner, stranger, stranger), "may not enter "+outer+"; run `chmod o+x")
	wantError(t, Reachable(link, stranger, stranger), "may not enter "+outer+";")

	must(t, os.Chmod(outer, 0o701))
	wantError(t, Reachable(inner, stranger, stranger), "may not enter "+inner+";")
	must(t, Reachable(filepath.Join(outer, "not", "yet"), stranger, stranger))

	// A member of the folder's group is judged by the group's bits alone.
	must(t, os.Chown(outer, -1, os.Getegid()))
	wantError(t, Reachable(outer, stranger, os.Getegid()), "chmod g+x")
}
