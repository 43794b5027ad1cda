package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestWatchingTheTaskList(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	s := w.begin()
	gone, _ := w.create("Archived before")
	w.run("task", "archive", gone)
	first, _ := w.create("First")
	w.run("task", "wait", first)
	w.refused(1, "acme/other", "task", "list", "--watch", "--repo", "acme/other")

	plain := w.start("foundry", "task", "list", "--watch")
	filtered := w.start("foundry", "task", "list", "--watch", "--json", "--repo", "acme/api")
	// The organization hears of a task a moment after `task wait` does, so earlier lines may come first.
	check.Equal(t, "the first task", lastWords(plain.until(t, "\tready\t")), first+" ready acme/api - - First")
	filtered.until(t, `"status":"ready"`)

	// An organization that is new to the watch is followed too.
	_, err := w.github.CreateRepository("globex/web", "main", map[string]string{"README.md": "# Web\n"})
	check.NoError(t, err)
	w.run("repo", "add", "globex/web")
	second := string(runJSON[contracts.Task](w.terminal, "task", "create", "--repo", "globex/web", "Second\nHOLD: gate").ID)
	check.Equal(t, "the task at work", lastWords(plain.until(t, "running (agent)")), second+" running (agent) globex/web - - Second")
	w.model.Release("gate")
	check.Equal(t, "its last steps", words(plain.until(t, "ready")), second+" running (diff) globex/web - - Second "+second+" ready globex/web - - Second")

	// After a restart only what is new is printed.
	_ = s.end(syscall.SIGKILL)
	w.settings["FOUNDRY_LISTEN"] = strings.TrimPrefix(s.URL, "http://")
	w.serve(w.settings)
	w.run("task", "archive", first)
	check.Equal(t, "the archiving", words(plain.until(t, "archived")), first+" running (archive) acme/api - - First "+first+" archived acme/api - - First")
	var seen []string
	for line := range strings.Lines(filtered.until(t, `"status":"archived"`)) {
		var task contracts.TaskSummary
		check.NoError(t, json.Unmarshal([]byte(line), &task))
		seen = append(seen, string(task.ID)+" "+string(task.Status))
	}
	check.Equal(t, "the repository's lines of JSON", seen, []string{first + " running", first + " archived"})

	_ = plain.end(syscall.SIGINT)
	check.Equal(t, "the exit code after Ctrl-C", plain.command.ProcessState.ExitCode(), 130)
	check.Text(t, plain.stderr.String(), "is lost", "Connected again")

	later := w.start("foundry", "task", "list", "--watch", "--org", "acme")
	third, _ := w.create("Third")
	if lines := slices.Collect(strings.Lines(later.until(t, third))); len(lines) != 1 {
		t.Errorf("a new watch of acme printed %q, want no archived task and none of globex", lines)
	}
}

func TestAWatchShowsATaskLeavingItsOrganization(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	task, _ := w.create("Leaving")
	w.run("task", "wait", task)
	plain := w.start("foundry", "task", "list", "--watch", "--org", "acme")
	asJSON := w.start("foundry", "task", "list", "--watch", "--org", "acme", "--json")
	plain.until(t, task)
	asJSON.until(t, task)

	check.NoError(t, w.repository.Rename("globex/api"))
	w.run("repo", "sync", "acme/api")

	check.Text(t, lastWords(plain.until(t, "\tmoved\t")), task+" moved ", "Leaving")
	check.Text(t, lastWords(asJSON.until(t, `"moved":true`)), task)
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func lastWords(lines string) string {
	all := slices.Collect(strings.Lines(lines))
	return words(all[len(all)-1])
}
