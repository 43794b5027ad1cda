package server_test

import (
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestARevertedFileIsToldToTheAgentAndCanBeHadBack(t *testing.T) {
	t.Parallel()
	var heard overheard
	w := start(t, heard.install)
	task := w.finished("echo changed > README.md; echo 1 > one")
	must(w.Revert(w.ctx, task.ID, contracts.RevertRequest{Path: "README.md"}))
	check.Equal(t, "the diff", w.pathsOf(client.DiffRef{Task: task.ID}), "one")
	_, err := w.Revert(w.ctx, task.ID, contracts.RevertRequest{Path: "absent"})
	wantProblem(t, err, contracts.CodeConflict, "no change to revert")

	w.turn(task, "true")
	check.Text(t, heard.said(), `reverted "README.md"`)
	must(w.Rewind(w.ctx, task.ID, contracts.RewindRequest{CheckpointChoice: atTurn(1)}))
	check.Equal(t, "the file", w.shell(task, "cat README.md"), "changed\n")
}

func TestAnUpdateBringsTheBaseInAndReportsConflicts(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.finished("echo ours > README.md; git commit -qam Ours")
	check.Equal(t, "the unpushed commit", task.Changes.Git.Unpushed[0].Subject, "Ours")
	must(w.repository.Commit("trunk", map[string]string{"theirs": "new\n"}))
	must(w.UpdateFromBase(w.ctx, task.ID))
	check.Equal(t, "the base's file", w.shell(task, "cat theirs"), "new\n")
	check.Equal(t, "the diff", w.pathsOf(client.DiffRef{Task: task.ID}), "README.md")

	must(w.repository.Commit("trunk", map[string]string{"README.md": "theirs\n"}))
	task, err := w.UpdateFromBase(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeConflict, "conflicts", "README.md")
	check.Equal(t, "the conflicts", task.Changes.Git.Conflicts, []string{"README.md"})

	w.turn(task, "echo both > README.md; git commit -qam Merged")
	task = must(w.Publish(w.ctx, task.ID))
	check.Equal(t, "git's status", task.Changes.Git, contracts.GitStatus{})
}

func TestABranchIsRenamedOnlyToAFreeNameAndBeforeItsPush(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.finished("echo 1 > one")
	w.create(contracts.CreateTaskRequest{Prompt: "Another", Branch: "held"})
	w.push("remote")
	for name, says := range map[string]string{"held": "holds the branch", "remote": "already has a branch", "a b": "space", "trunk/x": "cannot have both"} {
		_, err := w.RenameBranch(w.ctx, task.ID, name)
		check.Error(t, err, says)
	}
	w.push(task.Branch)
	_, err := w.RenameBranch(w.ctx, task.ID, "held")
	check.Error(t, err, "holds the branch")
	do(w.repository.DeleteBranch(task.Branch))
	check.Equal(t, "the branch after the refusals", w.shell(task, "git branch --show-current"), task.Branch+"\n")

	old := task.Branch
	check.Equal(t, "the task's branch", must(w.RenameBranch(w.ctx, task.ID, "fix/#12-日本語")).Branch, "fix/#12-日本語")
	w.create(contracts.CreateTaskRequest{Prompt: "Takes the old name", Branch: old})
	task = must(w.Publish(w.ctx, task.ID))
	check.Equal(t, "the tip on GitHub", w.repository.Tip("fix/#12-日本語"), task.Publication.Commit)
	_, err = w.RenameBranch(w.ctx, task.ID, "later")
	check.Error(t, err, "on GitHub already")
}
