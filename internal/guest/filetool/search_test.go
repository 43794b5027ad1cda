package filetool_test

import (
	"os"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// shown is how many files or lines a search shows.
const shown = 3

func glob(pattern, path string) guestapi.FileRequest {
	return guestapi.FileRequest{Glob: &guestapi.Glob{Pattern: pattern, Path: path, MaxFiles: shown}}
}

func grep(pattern, path, include string) guestapi.FileRequest {
	return guestapi.FileRequest{Grep: &guestapi.Grep{Pattern: pattern, Path: path, Include: include, MaxLines: shown}}
}

// inSourceTree has files that are tracked, untracked, deleted and ignored.
func inSourceTree(t *testing.T) {
	t.Helper()
	inCheckout(t, files{
		".gitignore": "vendor/\n", "main.go": "package main\n", "deleted.go": "package main\n",
		"src/größe.go": "// Size\r\npackage src\r\n", "src/notes.md": "package notes\n", "vendor/lib/lib.go": "package lib\n",
	})
	run(t, "git add main.go deleted.go; rm deleted.go")
}

func TestGlobListsWhatGitDoesNotIgnore(t *testing.T) {
	inSourceTree(t)
	checkout, err := os.Getwd()
	check.NoError(t, err)

	wantResult(t, glob("**/*.go", "."), "main.go\nsrc/größe.go\n")
	wantResult(t, glob("./*.go", "."), "main.go\n")
	wantResult(t, glob("*.{go,md}", "src"), "src/größe.go\nsrc/notes.md\n")
	wantResult(t, glob(checkout+"/src/*.md", "."), checkout+"/src/notes.md\n")
	wantResult(t, glob("**", "."), ".gitignore\nmain.go\nsrc/größe.go\n[1 more files match; narrow the pattern]\n")
	wantResult(t, glob("*.rs", "."), "No files match.\n")
}

func TestGrepSearchesWhatGitDoesNotIgnore(t *testing.T) {
	inSourceTree(t)

	wantResult(t, grep("^package", ".", ""), "main.go:1:package main\nsrc/größe.go:2:package src\nsrc/notes.md:1:package notes\n")
	wantResult(t, grep("package", ".", "*.md"), "src/notes.md:1:package notes\n")
	wantResult(t, grep("package", ".", "./src/*.go"), "src/größe.go:2:package src\n")
	wantResult(t, grep("(?i)size$", "src/größe.go", ""), "src/größe.go:1:// Size\n")
	wantResult(t, grep("repositoryformatversion", ".", ""), "No lines match.\n")
}

func TestAnIgnoredOrForeignFolderIsSearchedIfItIsNamed(t *testing.T) {
	inSourceTree(t)
	outside := t.TempDir()
	check.NoError(t, os.WriteFile(outside+"/log", []byte("failed\n"), 0o600))

	wantResult(t, glob("**", "vendor"), "vendor/lib/lib.go\n")
	wantResult(t, grep("failed", outside, ""), outside+"/log:1:failed\n")
}

func TestGrepBoundsItsResultAndPassesOverWhatIsNotText(t *testing.T) {
	inCheckout(t, files{"binary": "x\x00", "huge": strings.Repeat("x", 3<<20) + "\n", "many": "x1\nx2\nx3\n"})
	run(t, "mkfifo fifo; ln -s fifo link")

	wantResult(t, grep("x", ".", ""), "huge:1:"+strings.Repeat("x", 300)+" [line cut]\nmany:1:x1\nmany:2:x2\n[more lines match; narrow the search]\n")
}

func TestASearchSaysWhatIsWrongWithIt(t *testing.T) {
	inCheckout(t, nil)

	wantFailure(t, grep("(?=x)", ".", ""), "the syntax is RE2")
	wantFailure(t, grep("x", ".", "[a"), "not a valid glob")
	wantFailure(t, grep("x", "missing", ""), "there is no folder missing")
	wantFailure(t, glob("{a", "."), "not a valid glob")
	wantFailure(t, glob("*", "missing"), "there is no folder missing")
}
