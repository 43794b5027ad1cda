package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// maxListingBytes bounds git's list of changed files: some 150,000 of them.
const maxListingBytes = 32 << 20

// Base is what a task started from.
type Base struct {
	Branch string
	// Commit is empty in a repository that had no commits.
	Commit string
}

// Snapshot is the checkout's files at one moment, whether committed, staged or untracked.
type Snapshot struct {
	// BaseCommit is what they are compared with. It is later than the task's
	// first base once newer commits of the base branch have been merged.
	BaseCommit string
	// Tree is git's id for the files. Equal trees hold equal files.
	Tree string
	// from is BaseCommit, or the empty tree.
	from string
}

// Snapshot records the files as they are. It changes no file, branch or index.
func (s *Sandbox) Snapshot(ctx context.Context, base Base) (snapshot Snapshot, err error) {
	g := &git{sandbox: s}
	if snapshot.Tree, err = g.writeTree(ctx); err != nil {
		return Snapshot{}, err
	}
	if base.Commit == "" {
		snapshot.from, err = checkedID(g.run(ctx, "mktree"))
		return snapshot, err
	}
	snapshot.BaseCommit, err = g.mergeBase(ctx, base)
	snapshot.from = snapshot.BaseCommit
	return snapshot, err
}

// stageScript stages every file that is not ignored. Left to itself, git takes a
// folder with a repository of its own for a submodule, and leaves its files out.
// An index entry under the folder, which the staging drops again, has git look inside.
const stageScript = `
set -e
while IFS= read -r -d '' nested < <(git ls-files -z --others --exclude-standard -- '*/'); do
	git update-index --add --replace --cacheinfo "100644,$(git hash-object -w --stdin </dev/null),$nested.foundry-probe"
done
git add --all >&2
`

// writeTreeScript stages everything in a copy of the index. The copy keeps the
// original's time, by which git knows the entries that it cannot trust. The
// script removes the copy itself, since by then the server may have left.
const writeTreeScript = `
set -e
scratch=$FOUNDRY_RUNTIME_DIR/snapshot-$1
trap 'trap "" TERM; rm -rf "$scratch"' EXIT
# With a trap, Bash waits for git to end before it exits.
trap exit TERM
mkdir "$scratch"
[ ! -e .git/index ] || cp -p .git/index "$scratch"
export GIT_INDEX_FILE=$scratch/index
` + stageScript + `
git write-tree
`

func (g *git) writeTree(ctx context.Context) (string, error) {
	return checkedID(g.script(ctx, "reading the checkout's files", writeTreeScript, rand.Text()))
}

func (g *git) mergeBase(ctx context.Context, base Base) (string, error) {
	result, err := g.call(ctx, gitCommand("merge-base", "HEAD", trackingRef(base.Branch)))
	common := strings.TrimSpace(result.Stdout.String())
	if err != nil || !result.OK() || common == base.Commit {
		return base.Commit, err
	}
	if newer, err := g.isAncestor(ctx, base.Commit, common); err != nil || !newer {
		return base.Commit, err
	}
	return checkedID(common, nil)
}

// ChangedFiles lists what differs between a snapshot and its base.
func (s *Sandbox) ChangedFiles(ctx context.Context, snapshot Snapshot) ([]contracts.ChangedFile, error) {
	listing := &boundedBuffer{limit: maxListingBytes, full: errors.New("too many files have changed to list them; ignore or remove generated ones")}
	if err := s.streamGit(ctx, listing, snapshot.diff("-z", "--raw", "--numstat")...); err != nil {
		return nil, err
	}
	return parseChanges(listing.String())
}

// WritePatch writes the difference between a snapshot and its base, in a form that `git apply` takes.
func (s *Sandbox) WritePatch(ctx context.Context, snapshot Snapshot, w io.Writer) error {
	return s.streamGit(ctx, w, snapshot.diff("--patch", "--binary")...)
}

// diff uses plumbing, which the checkout's own diff settings do not affect.
func (s Snapshot) diff(options ...string) []string {
	args := append([]string{"-c", "core.quotePath=false", "diff-tree", "-r", "--find-renames"}, options...)
	return append(args, s.from, s.Tree, "--")
}

// streamGit runs a git command whose whole output matters.
func (s *Sandbox) streamGit(ctx context.Context, stdout io.Writer, args ...string) error {
	stderr := &boundedBuffer{limit: gitKeep}
	exit, lost, err := s.Exec(ctx, Command{Args: gitCommand(args...).Args, Timeout: gitTimeout, Stdout: stdout, Stderr: stderr})
	switch {
	case err != nil:
		return err
	case lost > 0:
		return errors.New("the link to the sandbox was down, and part of git's output was lost")
	case !exit.OK():
		return Result{Exit: exit, Stderr: Output{head: stderr.Bytes()}}.failure("git")
	}
	return nil
}

// boundedBuffer drops what goes beyond its limit, and returns full when it does.
type boundedBuffer struct {
	bytes.Buffer
	limit int
	full  error
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.Len()+len(data) > b.limit {
		return len(data), b.full
	}
	return b.Buffer.Write(data)
}

// The two records that git gives for each file. A binary file has dashes for counts.
var (
	rawRecord    = regexp.MustCompile(`^:\d{6} \d{6} [0-9a-f]{40,64} [0-9a-f]{40,64} ([A-Z])\d*$`)
	countsRecord = regexp.MustCompile(`^(\d{1,10}|-)\t(\d{1,10}|-)\t`)
)

// parseChanges reads the output of `diff-tree -z --raw --numstat`: first a raw
// record for each file, then, in the same order, the counts for each.
func parseChanges(listing string) ([]contracts.ChangedFile, error) {
	next := func() (field string) {
		field, listing, _ = strings.Cut(listing, "\x00")
		return field
	}
	files := []contracts.ChangedFile{}
	for strings.HasPrefix(listing, ":") {
		record := rawRecord.FindStringSubmatch(next())
		if record == nil {
			return nil, errors.New("git in the sandbox gave a malformed list of changes")
		}
		file := contracts.ChangedFile{Path: next(), Status: contracts.FileModified}
		switch record[1] {
		case "A":
			file.Status = contracts.FileAdded
		case "D":
			file.Status = contracts.FileDeleted
		case "R":
			file.Status, file.OldPath, file.Path = contracts.FileRenamed, file.Path, next()
		}
		files = append(files, file)
	}
	for i := range files {
		file := &files[i]
		counts := countsRecord.FindStringSubmatch(next())
		if counts == nil {
			return nil, fmt.Errorf("git in the sandbox gave no line counts for %.200q", file.Path)
		}
		// Dashes leave the counts at zero.
		file.Binary = counts[1] == "-"
		file.Additions, _ = strconv.Atoi(counts[1])
		file.Deletions, _ = strconv.Atoi(counts[2])
		if file.Status == contracts.FileRenamed {
			next()
			next()
		}
	}
	return files, nil
}
