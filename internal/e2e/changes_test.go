package e2e

import (
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestReadingAndPushingChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	task, _ := w.create(`RUN: mkdir src; echo one >src/größe.txt; printf '\xff\0' >./-n`)
	w.run("task", "wait", task)

	check.Text(t, w.run("task", "diff", task, "--stat"), "added\tbinary\t-n", "added\t+1/-0\tsrc/größe.txt")
	check.Text(t, w.run("task", "diff", task, "./src/größe.txt"), "+one")
	one := runJSON[struct {
		contracts.Diff
		Patch string
	}](w.terminal, "task", "diff", task, "src/größe.txt")
	check.Equal(t, "one file's counts", one.DiffStat, contracts.DiffStat{ChangedFiles: 1, Additions: 1})
	check.Text(t, one.Patch, "+one")
	w.refused(1, "has no file", "task", "diff", task, "missing")

	check.Text(t, w.run("task", "files", task), "directory\t-\tsrc")
	check.Equal(t, "a folder", runJSON[[]contracts.FileEntry](w.terminal, "task", "files", task, "src"),
		[]contracts.FileEntry{{Path: "src/größe.txt", Kind: contracts.KindFile, Size: 4}})
	check.Text(t, w.run("task", "cat", task, "--", "-n"), "\xff\x00")
	check.Text(t, w.run("task", "cat", task, "--json", "--", "-n"), `"base64":"/wA="`)
	check.Text(t, w.run("task", "cat", task, "--json", "src/größe.txt"), `"text":"one\n"`)
	w.refused(2, "PATH is missing", "task", "cat", task)

	pushed := runJSON[contracts.Task](w.terminal, "task", "push", task, "-m", "Add two files")
	if pushed.Publication.Status != contracts.PublicationDone || pushed.PullRequest != nil {
		t.Errorf("after the push the task is %+v", pushed)
	}
}
