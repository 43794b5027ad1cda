package e2e

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// mainJob goes from a repository and a prompt to a pull request, and then
// updates it. It asks nothing that a real GitHub and a real model would not do.
func mainJob(term terminal, repository string) (task contracts.Task, file string) {
	t := term.t
	file = "foundry-test-" + strings.ToLower(rand.Text()[:8]) + ".txt"
	added := runJSON[contracts.Repository](term, "repo", "add", repository)

	prompt := fmt.Sprintf("Create the file %s with the one line: hello\nChange nothing else, and run no tests.", file)
	task = runJSON[contracts.Task](term, "task", "create", "--repo", repository, prompt)
	if task.Status != contracts.TaskPending || task.BaseBranch != added.DefaultBranch || !strings.HasPrefix(task.Branch, "foundry/create-the-file-") {
		t.Errorf("the new task is %+v", task)
	}
	id, session := string(task.ID), string(task.Sessions[0].ID)

	check.Text(t, term.run("session", "log", session, "--follow"), "> Create the file "+file, "[turn 1 completed]")
	check.Text(t, term.run("task", "diff", id), "+++ b/"+file, "\n+hello")
	first := runJSON[contracts.Task](term, "task", "publish", id)

	term.run("task", "exec", id, "--", "sh", "-c", `echo again >> "$0"`, file)
	second := runJSON[contracts.Task](term, "task", "publish", id)
	if second.PullRequest.Number != first.PullRequest.Number || second.Publication.Commit == first.Publication.Commit {
		t.Errorf("publishing again went from %+v at %+v to %+v at %+v", first.PullRequest, first.Publication, second.PullRequest, second.Publication)
	}
	task = runJSON[contracts.Task](term, "task", "archive", id)
	check.Text(t, term.run("task", "diff", id), "\n+hello", "again\n")
	return task, file
}

// writesTheFile plays the model's part in the main job, with each of the tools.
func writesTheFile(conversation fakemodel.Conversation) fakemodel.Reply {
	conversation.History = slices.Clone(conversation.History)
	first := &conversation.History[0]
	first.Text = strings.ReplaceAll(`
		CALL: glob {"pattern": "*.md"}
		CALL: grep {"pattern": "^# "}
		CALL: read_file {"path": "README.md"}
		CALL: write_file {"path": "FILE", "content": "hullo\n"}
		CALL: edit_file {"path": "FILE", "old_string": "hu", "new_string": "he"}
		RUN: cat FILE
		SAY: The file is there.`, "FILE", regexp.MustCompile(`foundry-test-\w+\.txt`).FindString(first.Text))
	return fakemodel.Directives(conversation)
}

func TestMainJob(t *testing.T) {
	t.Parallel()
	for route, api := range map[string]fakemodel.API{
		"anthropic/scripted": fakemodel.Messages, "openai/scripted": fakemodel.Responses, "openai-chat/scripted": fakemodel.Chat,
	} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, writesTheFile)
			w.settings["FOUNDRY_MODEL"] = route
			w.serve(w.settings)
			trunk := w.repository.Tip("trunk")

			task, file := mainJob(w.terminal, "acme/api")

			if content, _ := w.repository.ReadFile(task.Branch, file); content != "hello\nagain\n" || w.repository.Tip("trunk") != trunk {
				t.Errorf("the branch has %q, and trunk went from %s to %s", content, trunk, w.repository.Tip("trunk"))
			}
			pulls := w.repository.PullRequests()
			if len(pulls) != 1 || pulls[0].Head != task.Branch || pulls[0].Base != "trunk" || pulls[0].Title != "Describe the scripted change" {
				t.Fatalf("GitHub has the pull requests %+v", pulls)
			}
			check.Text(t, pulls[0].Body, "written by the scripted model", "added     "+file, "(+2 −0)")

			var outputs strings.Builder
			for _, call := range dataOf[contracts.ToolFinished](t, w.events(string(task.Sessions[0].ID)), contracts.EventToolFinished) {
				if outputs.WriteString(call.Output); call.Failed {
					t.Errorf("a call failed: %s", call.Output)
				}
			}
			check.Text(t, outputs.String(), "README.md\n", "README.md:1:# API", "1\t# API", "hello\n")
			for _, request := range w.model.Requests() {
				if request.API != api || request.Error != "" {
					t.Errorf("a request to %s got %d %s", request.API, request.Status, request.Error)
				}
			}
		})
	}
}
