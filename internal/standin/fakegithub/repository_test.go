package fakegithub_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

func TestCommitStartsANewBranchFromTheDefaultOne(t *testing.T) {
	_, repository := newServer(t)
	const branch = "fix/#12-日本語"
	files := map[string]string{"文档/说明 1.md": "no newline", "-n": "", "\"a\\b\"\n": "\x00\xff\n"}
	_, err := repository.Commit(branch, files)
	check.NoError(t, err)
	tip, err := repository.Commit(branch, map[string]string{"later": "1"})
	check.NoError(t, err)

	if got := repository.Tip(branch); got != tip || repository.Tip("fix") != "" {
		t.Errorf("the branch is at %q, want %q and no branch for its prefix", got, tip)
	}
	files["README.md"], files["later"] = "# API\n", "1"
	for path, want := range files {
		if got, ok := repository.ReadFile(branch, path); !ok || got != want {
			t.Errorf("%q holds %q, %t, want %q", path, got, ok, want)
		}
	}
	if _, ok := repository.ReadFile("trunk", "later"); ok {
		t.Error("the default branch has changed")
	}
}

func TestBadNamesAreRefused(t *testing.T) {
	server, repository := newServer(t)
	for _, name := range []string{"api", "acme/a/b", "ACME/API"} {
		if _, err := server.CreateRepository(name, "main", nil); err == nil {
			t.Errorf("the repository %q was created", name)
		}
	}
	if _, err := repository.Commit("a\nb", nil); err == nil {
		t.Error("a branch with a newline was created")
	}
	if err := repository.ClosePullRequest(1); err == nil {
		t.Error("a missing pull request was closed")
	}
}

func TestGitIsFoundOnceAndIgnoresTheEnvironment(t *testing.T) {
	objects := t.TempDir()
	t.Setenv("GIT_OBJECT_DIRECTORY", objects)
	server := fakegithub.New(filepath.Join(t.TempDir(), "new"), token)
	t.Setenv("PATH", t.TempDir())

	_, err := server.CreateRepository("acme/api", "trunk", map[string]string{"README.md": ""})
	check.NoError(t, err)
	if strays, err := os.ReadDir(objects); err != nil || len(strays) != 0 {
		t.Errorf("git wrote %v, %v where the environment said", strays, err)
	}
	_, err = fakegithub.New(t.TempDir(), token).CreateRepository("acme/api", "trunk", nil)
	if err == nil || !strings.Contains(err.Error(), "needs git") {
		t.Errorf("without git got %v", err)
	}
}
