package sandbox_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// everyKindOfChange works on the files of [withOldFiles].
const everyKindOfChange = `
	mkdir 文档
	mv old '文档/说明 1.md'
	rm gone
	ln -sf größe.txt link
	chmod +x script
	echo 1 >größe.txt
	echo 2 >./-n
	printf 'no newline' >$':a\tb\nc'
	printf '\x89PNG\0\1' >icon.png`

func withOldFiles(t *testing.T) *checkout {
	t.Helper()
	c := newCheckout(t, map[string]string{"old": strings.Repeat("line\n", 20), "gone": "a\nb\n", "link": "text\n", "script": "true\n"})
	check.NoError(t, c.clone("trunk"))
	return c
}

// feed runs a script on an input, and returns its trimmed output.
func (c *checkout) feed(input []byte, script string) string {
	c.t.Helper()
	var output strings.Builder
	exit, _, err := c.Exec(c.t.Context(), sandbox.Command{
		Args: []string{"bash", "-ec", script}, Stdin: input, Timeout: patience, Stdout: &output, Stderr: &output,
	})
	check.NoError(c.t, err)
	if !exit.OK() {
		c.t.Fatalf("%s\nended as %+v:\n%s", script, exit, &output)
	}
	return strings.TrimSpace(output.String())
}

func TestTheDiffShowsAllWorkAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	c.Run(`
		echo 1 >first; git add first; git commit -qm First
		echo 2 >second; git add second; git commit -qm Second
		echo 3 >staged; git add staged
		echo 4 >untracked
		echo more >>README.md
		echo '*.log' >.git/info/exclude; echo 5 >ignored.log
		echo 6 >forced.log; git add -f forced.log`)
	const state = `find . -path ./.git/objects -prune -o -type f -printf '%p %T@ ' -exec sha256sum {} \; | sort`
	before := c.Run(state)

	changes := c.changes()

	added := func(path string) contracts.ChangedFile {
		return contracts.ChangedFile{Path: path, Status: contracts.FileAdded, Additions: 1}
	}
	check.Equal(t, "changes", changes, []contracts.ChangedFile{
		{Path: "README.md", Status: contracts.FileModified, Additions: 1},
		added("first"), added("forced.log"), added("second"), added("staged"), added("untracked"),
	})
	check.Equal(t, "files, refs and index", c.Run(state), before)
	check.Equal(t, "temporary files", c.Run("ls -A $FOUNDRY_RUNTIME_DIR"), "")
}

func TestTheDiffGivesTrueNamesAndKinds(t *testing.T) {
	t.Parallel()
	c := withOldFiles(t)

	c.Run(everyKindOfChange)

	check.Equal(t, "changes", c.changes(), []contracts.ChangedFile{
		{Path: "-n", Status: contracts.FileAdded, Additions: 1},
		{Path: ":a\tb\nc", Status: contracts.FileAdded, Additions: 1},
		{Path: "gone", Status: contracts.FileDeleted, Deletions: 2},
		{Path: "größe.txt", Status: contracts.FileAdded, Additions: 1},
		{Path: "icon.png", Status: contracts.FileAdded, Binary: true},
		{Path: "link", Status: contracts.FileModified, Additions: 1, Deletions: 1},
		{Path: "script", Status: contracts.FileModified},
		{Path: "文档/说明 1.md", OldPath: "old", Status: contracts.FileRenamed},
	})
}

func TestThePatchAppliesWhateverTheCheckoutsSettings(t *testing.T) {
	t.Parallel()
	c := withOldFiles(t)
	c.Run(everyKindOfChange)
	c.Run("git config diff.noprefix true; git config color.ui always; git config diff.external false")
	snapshot := c.snapshot()
	var patch bytes.Buffer

	check.NoError(t, c.WritePatch(t.Context(), snapshot, &patch))

	check.Text(t, patch.String(), "+++ b/größe.txt")
	tree := c.feed(patch.Bytes(), "git clone -q "+remoteURL+" /tmp/copy; cd /tmp/copy; git apply --index; git write-tree")
	check.Equal(t, "the tree that the patch makes", tree, snapshot.Tree)
}

func TestTheBasesNewCommitsAreNotTheTasksWork(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	c.Run("echo work >work; git add work; git commit -qm Work")
	first, later := c.base.Commit, c.teammatePushes("trunk", "theirs", "theirs\n")

	c.git("fetch -q")
	check.Equal(t, "base after a fetch", c.snapshot().BaseCommit, first)

	c.git("merge -q origin/trunk")
	check.Equal(t, "base after a merge", c.snapshot().BaseCommit, later)
	check.Equal(t, "changes", c.changes(), []contracts.ChangedFile{{Path: "work", Status: contracts.FileAdded, Additions: 1}})
}

func TestACancelledSnapshotLeavesNoIndexBehind(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	staging := c.NewSignal()
	// The filter holds git in the middle of staging.
	c.Run("echo '* filter=slow' >.git/info/attributes; git config filter.slow.clean '" + staging.SendCommand() + "; sleep infinity'; echo 1 >new")
	snapshot := begin(t, func(ctx context.Context) (sandbox.Snapshot, error) { return c.Snapshot(ctx, c.base) })
	staging.Wait()
	check.Text(t, c.Run("find $FOUNDRY_RUNTIME_DIR"), "index")

	snapshot.abandon(t)

	// Run fails if the files stay.
	c.Run(`until [ -z "$(ls -A $FOUNDRY_RUNTIME_DIR)" ]; do :; done`)
}

func TestAPatchThatGitCannotMakeIsAnError(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	snapshot := c.snapshot()
	c.Run("rm -rf .git")

	check.Error(t, c.WritePatch(t.Context(), snapshot, io.Discard), "not a git repository")
	check.Error(t, second(c.Snapshot(t.Context(), c.base)), "not a git repository")
}
