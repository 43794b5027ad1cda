package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// inClone returns a terminal in a new git repository with a branch, and remotes as pairs of a name and a URL.
func (term terminal) inClone(branch string, remotes ...string) terminal {
	term.t.Helper()
	term.dir = term.t.TempDir()
	git := func(args ...string) {
		command := exec.CommandContext(term.t.Context(), "git", args...)
		command.Dir, command.Env = term.dir, []string{"PATH=" + term.env["PATH"]}
		check.NoError(term.t, command.Run())
	}
	git("init", "--initial-branch", branch)
	for i := 0; i < len(remotes); i += 2 {
		git("remote", "add", remotes[i], remotes[i+1])
	}
	return term
}

func TestTasksAreNamedByPrefixBranchOrFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.dir = t.TempDir()
	w.begin()
	_, err := w.github.CreateRepository("globex/web", "main", map[string]string{"README.md": "# Web\n"})
	check.NoError(t, err)
	site := w.settings["FOUNDRY_GITHUB_URL"]
	api := w.inClone("fix", "origin", site+"/ann/api.git", "team", "git@127.0.0.1:acme/api.git")
	web := w.inClone("fix", "origin", site+"/globex/web.git")
	web.refused(2, "`foundry repo add` adds it", "task", "create", "Hello")
	check.Text(t, web.run("repo", "add"), "globex/web")

	create := func(in terminal) contracts.Task {
		return runJSON[contracts.Task](in, "task", "create", "--branch", "fix", "Hello")
	}
	means := func(in terminal, want contracts.Task, name ...string) {
		t.Helper()
		check.Equal(t, "the task named "+strings.Join(name, " "), runJSON[contracts.Task](in, append([]string{"task", "view"}, name...)...).ID, want.ID)
	}
	first := create(api)
	id, session := string(first.ID), string(first.Sessions[0].ID)
	for _, name := range []string{"fix", id[:6], id[5:9], id[5:]} {
		means(w.terminal, first, name)
	}
	for _, name := range []string{"fix", id, id[:11], session[:14], session[8:14]} {
		check.Equal(t, "the session named "+name, string(runJSON[contracts.Session](w.terminal, "session", "view", name).ID), session)
	}
	w.refused(1, "no task", "task", "archive", id[5:8])
	w.refused(1, "no session", "session", "view", "nothing")
	w.run("task", "wait", "fix")
	check.Text(t, w.run("history", "--task", "fix"), id)

	web.refused(1, "no task of this folder's repository, globex/web, has the branch", "task", "archive", "fix")
	w.refused(2, "--repo is empty", "task", "ls", "--repo", "")
	w.refused(2, "write pending", "task", "list", "--status", "done")

	// For an answer, a task stands for the session that has asked.
	w.run("session", "add", "fix", `CALL: ask_user {"question": "Which one?"}`)
	check.Equal(t, "the exit code of waiting", w.try("", "task", "wait", "fix").code, 3)
	w.run("session", "answer", "fix", "That one")
	w.run("task", "wait", "fix")

	second := create(web)
	check.Equal(t, "the tasks within a limit", len(runJSON[[]contracts.Task](w.terminal, "task", "list", "-L", "1")), 1)
	w.refused(1, "ambiguous; give one of these ids:\n  "+string(second.ID), "task", "archive", "fix")
	w.refused(1, id, "--json", "session", "stop", "fix")
	means(api, first, "fix")
	means(web, second, "fix")
	means(api, first)
	check.Text(t, api.run("task", "list"), id, string(second.ID))
	check.Text(t, web.run("repo", "view"), "globex/web")

	// The folder never chooses a task to change, and keeps a name from another repository's live one.
	api.refused(2, "TASK is missing", "task", "archive")
	api.run("task", "archive", "fix")
	means(api, first, "fix")
	means(w.terminal, second, "fix")
	means(api, first)

	w.refused(2, "--repo is missing, and this folder is in no git repository", "secret", "list")
	w.inClone("other", "origin", site+"/acme/api").refused(2, "TASK is missing, and no task of acme/api has this folder's branch, other", "task", "diff")
	w.inClone("fix", "a", site+"/acme/api", "b", site+"/globex/web").refused(2, "both acme/api and globex/web", "secret", "list")
	w.inClone("fix", "origin", "https://elsewhere.test/acme/api").refused(2, "is not in Foundry", "secret", "list")

	// A branch that is named as the table shows an id does not take that task's place.
	w.run("task", "create", "--repo", "globex/web", "--branch", id[:11], "Hello")
	w.refused(1, "ambiguous", "task", "delete", "--yes", id[:11])

	// Whoever cannot see a task does not find it, and is not told of it as a candidate.
	token := runJSON[contracts.Token](w.terminal, "token", "create", "--org", "acme", "--role", "viewer")
	outsider := w.with(map[string]string{"FOUNDRY_TOKEN": token.Token})
	means(outsider, first, "fix")
	outsider.refused(1, "no task", "task", "view", string(second.ID[:12]))
	outsider.refused(1, "no session", "session", "view", string(second.Sessions[0].ID[:15]))
}
