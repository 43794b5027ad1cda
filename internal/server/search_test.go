package server_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestTasksAreFoundByTextAndStatus(t *testing.T) {
	t.Parallel()
	w := start(t)
	named := func(title, branch, prompt string, status contracts.TaskStatus) contracts.Task {
		return w.settle(w.create(contracts.CreateTaskRequest{Title: title, Branch: branch, Prompt: prompt, Agent: contracts.AgentFoundry}), status)
	}
	number := strconv.Itoa(must(w.Publish(w.ctx, named("Retry Uploads", "one", "RUN: touch new", contracts.TaskReady).ID)).PullRequest.Number)
	named("Größe: 50% off", "two", "FAIL", contracts.TaskFailed)
	old := named("Drop it", "three", "Hello", contracts.TaskReady)
	second := must(w.AddSession(w.ctx, old.ID, contracts.CreateSessionRequest{}))
	must(w.RenameBranch(w.ctx, old.ID, "no-RETRY"))
	must(w.Archive(w.ctx, old.ID, contracts.ArchiveTaskRequest{}))

	for filter, want := range map[client.TaskFilter]string{
		{Search: " retry "}: "no-RETRY one", {Search: "GRÖßE"}: "two", {Search: "three"}: "",
		{Search: "%"}: "two", {Search: "_"}: "", {Search: `\`}: "", {Search: "#"}: "", {Search: "?'"}: "", {Search: "***.["}: "",
		{Search: number}: "one", {Search: "#" + number}: "one",
		{Status: contracts.TaskFailed}: "two", {Status: contracts.TaskRunning}: "", {Status: contracts.TaskArchived, Search: "retry"}: "no-RETRY",
		{Branch: "no-RETRY"}: "no-RETRY", {Branch: "no-retry"}: "", {Branch: "three"}: "", {Branch: "on"}: "",
		{IDPrefix: string(old.ID[:12])}: "no-RETRY", {IDPrefix: "task_", Limit: 2}: "no-RETRY two", {IDPrefix: "task__"}: "",
		{SessionIDPrefix: string(old.Sessions[0].ID[:15])}: "no-RETRY", {SessionIDPrefix: string(second.ID[:15])}: "no-RETRY",
	} {
		var branches []string
		for _, task := range must(w.Tasks(w.ctx, filter)) {
			branches = append(branches, task.Branch)
		}
		check.Equal(t, fmt.Sprintf("the tasks of %+v", filter), strings.Join(branches, " "), want)
	}
	for _, filter := range []client.TaskFilter{{Search: "a\x00"}, {Search: "\xff"}, {Search: strings.Repeat("a", 257)}, {Status: "done"}, {Branch: "\xff"}, {IDPrefix: "%"}} {
		_, err := w.Tasks(w.ctx, filter)
		wantProblem(t, err, contracts.CodeInvalid)
	}
	_, err := w.CreateTask(w.ctx, contracts.CreateTaskRequest{Repository: "acme/api", Prompt: "x", Agent: "other"})
	wantProblem(t, err, contracts.CodeInvalid, "agent", "foundry")
}
