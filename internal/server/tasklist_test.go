package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/cli"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

// followTasks returns a function that waits for a view, or for the error that ends the list.
func (w *world) followTasks(api *client.Client) func(wanted func(tasklist.View) bool) (tasklist.View, error) {
	list := tasklist.New()
	ctx, end := context.WithCancelCause(w.ctx)
	go func() { end(list.Follow(ctx, api)) }()
	return func(wanted func(tasklist.View) bool) (view tasklist.View, err error) {
		for view = list.View(); err == nil && (!view.Loaded || !wanted(view)); {
			view, err = list.Next(ctx)
		}
		return view, err
	}
}

func inRepositories(names string) func(tasklist.View) bool {
	return func(view tasklist.View) bool {
		var all []string
		for _, task := range view.Tasks {
			if task.Status != contracts.TaskFailed {
				return false
			}
			all = append(all, task.Repository)
		}
		slices.Sort(all)
		return strings.Join(all, " ") == names
	}
}

func TestTheLiveListAndTheCountsFollowAPersonsRights(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t, withoutSandboxes)
	docs := must(w.github.CreateRepository("acme/docs", "main", nil))
	docs.SetPermission("mia", "read")
	w.deliver()
	for _, name := range []string{"acme/api", "acme/docs"} {
		must(w.CreateTask(w.ctx, contracts.CreateTaskRequest{Repository: name, Prompt: "in " + name}))
	}
	must(w.followTasks(w.Client)(inRepositories("acme/api acme/docs")))
	mia := w.signIn("mia")
	await := w.followTasks(mia)
	must(await(inRepositories("acme/docs")))
	check.Equal(t, "the owner's counts", must(w.TaskCounts(w.ctx)), contracts.TaskCounts{Failed: 2})
	check.Equal(t, "her counts", must(mia.TaskCounts(w.ctx)), contracts.TaskCounts{Failed: 1})

	w.repository.SetPermission("mia", "read")
	docs.SetPermission("mia", "")
	w.deliver()
	must(await(inRepositories("acme/api")))

	w.github.SetMember("acme", "mia", "")
	w.deliver()
	_, err := await(func(tasklist.View) bool { return false })
	check.Equal(t, "why the list has ended", contracts.CodeOf(err), contracts.CodeUnauthenticated)
}

func TestAWatchShowsTheTasksThatComeIntoSight(t *testing.T) {
	t.Parallel()
	w := startAsTeam(t, withoutSandboxes)
	must(w.github.CreateRepository("acme/docs", "main", nil)).SetPermission("mia", "read")
	w.deliver()
	for _, name := range []string{"acme/api", "acme/docs"} {
		must(w.CreateTask(w.ctx, contracts.CreateTaskRequest{Repository: name, Prompt: "in " + name}))
	}
	// From now on the tasks do not change, so that only a snapshot can bring one.
	must(w.followTasks(w.Client)(inRepositories("acme/api acme/docs")))

	printed, stdout := io.Pipe()
	defer printed.Close()
	settings := map[string]string{"FOUNDRY_URL": w.url, "FOUNDRY_TOKEN": w.browserOf("mia").cookie.Value}
	program := cli.Program{Stdout: stdout, Stderr: io.Discard, Getenv: func(name string) string { return settings[name] }}
	go func() {
		stdout.CloseWithError(fmt.Errorf("the watch has ended with %d", program.Run(w.ctx, []string{"task", "list", "--watch"})))
	}()
	lines := bufio.NewReader(printed)
	check.Text(t, must(lines.ReadString('\n')), "in acme/docs")

	w.repository.SetPermission("mia", "read")
	w.deliver()
	check.Text(t, must(lines.ReadString('\n')), "in acme/api")
}

func TestTheLiveListHasTasksThatASnapshotLeavesOut(t *testing.T) {
	t.Parallel()
	w := start(t, withoutSandboxes)
	old := w.create(contracts.CreateTaskRequest{Prompt: "Old"})
	must(w.followTasks(w.Client)(inRepositories("acme/api")))
	must(w.database().Exec(w.ctx, `INSERT INTO organization_tasks
		SELECT (jsonb_populate_record(t, jsonb_build_object('id', 'task_' || n, 'status', 'ready', 'created_at', t.created_at + n * interval '1 second'))).*
		FROM organization_tasks t, generate_series(1, 2000) n`))

	view := must(w.followTasks(w.Client)(func(tasklist.View) bool { return true }))
	check.Equal(t, "the tasks", len(view.Tasks), 2001)
	check.Equal(t, "the first two", []contracts.TaskID{view.Tasks[0].ID, view.Tasks[1].ID}, []contracts.TaskID{old.ID, "task_2000"})
	check.Equal(t, "whether some are left out", view.Partial, false)
}
