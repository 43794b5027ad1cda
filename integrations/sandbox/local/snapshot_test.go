package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

// overlaid returns a sandbox that lies over the snapshot "first", of what a script leaves.
func overlaid(t *testing.T, script string) (s *sandboxtest.Sandbox, home string) {
	t.Helper()
	t.Parallel()
	home = sandboxtest.Home(t)
	s = sandboxtest.New(t, sandboxtest.Options{Home: home})
	for _, notice := range s.Driver.Notices(t.Context()) {
		if strings.Contains(notice, "overlay") {
			sandboxtest.Skip(t, notice)
		}
	}
	s.Run(script)
	s.RestartServer()
	check.NoError(t, s.Driver.Snapshot(t.Context(), handle, "first"))
	_, err := s.Driver.Create(t.Context(), sandbox.Spec{ID: handle.ID, Snapshot: "first"})
	check.NoError(t, err)
	return s, home
}

func TestAWarmStartCopiesNothing(t *testing.T) {
	s, home := overlaid(t, "echo old | tee file ~/file")

	check.Equal(t, "files", s.Run("cat file ~/file"), "old\nold\n")

	own, err := filepath.Glob(filepath.Join(home, "sandboxes", string(handle.ID), "[ch]*", "file"))
	check.NoError(t, err)
	check.Equal(t, "the sandbox's own files", own, nil)
}

func TestGitNeedNotReadTheFilesUnderAnOverlayAgain(t *testing.T) {
	s, _ := overlaid(t, "git init --quiet; mkdir folder; echo text | tee file folder/file; git add .")

	// This command names each file whose inode or times are not those in the index.
	check.Equal(t, "files that git doubts", s.Run("git diff-files --name-only"), "")
}

func TestASandboxIsGoneWithTheSnapshotBeneathIt(t *testing.T) {
	s, home := overlaid(t, "touch file")

	check.NoError(t, os.RemoveAll(filepath.Join(home, "sandboxes", ".snapshots")))

	_, err := s.Driver.Attach(t.Context(), handle)
	check.Is(t, err, sandbox.ErrGone)
}

func TestASandboxFromASnapshotCannotBecomeOne(t *testing.T) {
	s, _ := overlaid(t, "echo old >file")

	check.Error(t, s.Driver.Snapshot(t.Context(), handle, "second"), "cannot become one")

	check.Equal(t, "file", s.Run("cat file"), "old\n")
}

func TestGitOverAnOverlayTakesItsArgumentsAndInputAsTheyAre(t *testing.T) {
	s, _ := overlaid(t, "git init --quiet; mkdir folder; touch folder/file; git add .")

	check.Equal(t, "output", s.Run(`
		git -c 'a.b=x  mv * $(id)' config a.b
		echo text | git stripspace
		git mv folder absent/folder 2>/dev/null || echo "code $?"
		ls -A . folder`), "x  mv * $(id)\ntext\ncode 128\n.:\n.git\nfolder\n\nfolder:\nfile\n")
}

func TestANameCannotReachOutsideTheSnapshots(t *testing.T) {
	t.Parallel()
	s := sandboxtest.New(t, sandboxtest.Options{})

	for _, name := range []string{"", "..", ".trash", "../" + string(handle.ID)} {
		check.Error(t, s.Driver.Snapshot(t.Context(), handle, name), "is not the name of a snapshot")
		check.Error(t, s.Driver.RemoveSnapshot(t.Context(), name), "is not the name of a snapshot")
	}

	check.Equal(t, "sandboxes", list(t, s.Driver), []sandbox.Handle{handle})
}
