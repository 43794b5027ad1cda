package server_test

import (
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

func TestWhatTheBaseHasDroppedIsNotPublished(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(w *world, leak func()) contracts.Task{
		"new": func(w *world, leak func()) contracts.Task {
			leak()
			return w.finished("touch ours")
		},
		"published, then updated": func(w *world, leak func()) contracts.Task {
			task := w.finished("touch ours")
			must(w.Publish(w.ctx, task.ID))
			leak()
			must(w.UpdateFromBase(w.ctx, task.ID))
			return task
		},
		"merged by the agent": func(w *world, leak func()) contracts.Task {
			task := w.finished("touch ours")
			leak()
			w.shell(task, "git fetch -q; git merge -q origin/trunk")
			return task
		},
		"on a branch": func(w *world, leak func()) contracts.Task {
			leak()
			must(w.repository.Commit("theirs", map[string]string{"ours": ""}))
			return w.settle(w.create(contracts.CreateTaskRequest{On: "theirs", Prompt: "RUN: echo 1 >ours"}), contracts.TaskReady)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t)
			w.automation = withoutUpkeep
			root := w.repository.Tip("trunk")
			task := begin(w, func() { must(w.repository.Commit("trunk", map[string]string{"leaked.env": "secret"})) })
			do(w.repository.SetBranch("trunk", root))
			must(w.repository.Commit("trunk", map[string]string{"good": ""}))
			before := w.repository.Branches()

			_, err := w.Publish(w.ctx, task.ID)

			wantProblem(t, err, contracts.CodeUpstream, "has been rewritten", "foundry task update")
			check.Equal(t, "the branches", w.repository.Branches(), before)
			must(w.UpdateFromBase(w.ctx, task.ID))
			must(w.Publish(w.ctx, task.ID))
			check.Equal(t, "the diff", w.changedNow(task), []string{"ours"})
			check.Equal(t, "the pull request's files", gitAt(w.repository, "diff", "--name-only", "trunk..."+task.Branch), "ours")
		})
	}
}

func TestAForksPullRequestWaitsForAnUpdateFromARewrittenBase(t *testing.T) {
	t.Parallel()
	w := start(t)
	root := w.repository.Tip("trunk")
	must(w.repository.Commit("trunk", map[string]string{"leaked.env": "secret"}))
	task, fork := w.onFork(true)
	do(w.repository.SetBranch("trunk", root))

	_, err := w.Publish(w.ctx, task.ID)

	wantProblem(t, err, contracts.CodeUpstream, "foundry task update")
	must(w.UpdateFromBase(w.ctx, task.ID))
	must(w.Publish(w.ctx, task.ID))
	check.Equal(t, "the fork's changes", gitAt(fork, "diff", "--name-only", root, "trunk"), "ours\ntheirs")
}

func TestAPullRequestThatGoesElsewhereOutlivesTheBase(t *testing.T) {
	t.Parallel()
	w := start(t)
	must(w.repository.Commit("release", map[string]string{"released": ""}))
	task := w.settle(w.create(contracts.CreateTaskRequest{BaseBranch: "release", Prompt: "RUN: touch ours"}), contracts.TaskReady)
	must(w.Push(w.ctx, task.ID, contracts.PushRequest{Message: "Ours"}))
	number := w.repository.OpenPullRequest(fakegithub.PullRequest{Title: "Ours", Head: task.Branch, Base: "trunk"})

	do(w.repository.SetBranch("release", w.repository.Tip("trunk")))
	w.shell(task, "touch rewritten")
	must(w.Publish(w.ctx, task.ID))
	do(w.repository.DeleteBranch("release"))
	w.shell(task, "touch deleted")
	task = must(w.Publish(w.ctx, task.ID))

	check.Equal(t, "the pull request", task.PullRequest.Number, number)
	check.Equal(t, "the tip", w.repository.Tip(task.Branch), task.Publication.Commit)
}
