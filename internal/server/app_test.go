package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

// gitTokens says what each narrowed token so far is good for.
func (w *world) gitTokens() (all []string) {
	for _, token := range w.github.Tokens() {
		if len(token.RepositoryIDs) > 0 {
			all = append(all, fmt.Sprint(token.RepositoryIDs, token.Permissions["contents"]))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestTheAppsTokensForGitAreNarrowed(t *testing.T) {
	t.Parallel()
	w, _ := startAsApp(t)
	library := must(w.github.CreateRepository("acme/library", "main", map[string]string{"lib.go": ""}))
	w.add("acme/library")
	w.github.DelayTokens(1)
	task := w.finished("echo work > work.txt")
	check.Equal(t, "the tokens after the clone", w.gitTokens(), []string{fmt.Sprintf("[%d]read", w.repository.ID())})

	fetch := "git ls-remote " + w.githubURL + "/acme/library.git 2>&1 || true"
	check.Text(t, w.shell(task, fetch), "foundry repo grant acme/api acme/library")
	check.Equal(t, "the grants", must(w.Grant(w.ctx, "acme/api", "acme/library"))[0].FullName, "acme/library")
	check.Text(t, w.shell(task, fetch), library.Tip("main"))
	check.Text(t, w.shell(task, "git push "+w.githubURL+"/acme/library.git HEAD:x 2>&1 || true"), "can only read")

	w.stop()
	w.serve()
	must(w.Publish(w.ctx, task.ID))
	check.Equal(t, "the tokens after a restart and a publication", w.gitTokens(), []string{
		fmt.Sprintf("[%d]read", w.repository.ID()), fmt.Sprintf("[%d]write", w.repository.ID()), fmt.Sprintf("[%d]read", library.ID()),
	})
	check.Text(t, w.shell(task, "git log -1 --format=%an"), "[bot]")

	check.Equal(t, "the grants after revoking", len(must(w.RevokeGrant(w.ctx, "acme/api", "acme/library"))), 0)
	check.Text(t, w.shell(task, fetch), "can reach only")
}

func TestAGrantEndsWhenEitherRepositoryLeaves(t *testing.T) {
	t.Parallel()
	w := start(t)
	library := must(w.github.CreateRepository("acme/library", "main", nil))
	w.add("acme/library")
	id := string(w.add("acme/api").ID)
	_, err := w.Grant(w.ctx, id, id)
	wantProblem(t, err, contracts.CodeInvalid, "its own repository")
	for name, leave := range map[string]func() error{
		"the granted one": func() error { return library.Rename("globex/library") },
		"the holder":      func() error { return w.repository.Rename("initech/api") },
	} {
		must(w.Grant(w.ctx, id, library.FullName()))
		do(leave())
		w.deliver()
		check.Equal(t, "the grants after a transfer of "+name, len(must(w.Grants(w.ctx, id))), 0)
	}
}

func TestRepositoriesFollowTheInstallation(t *testing.T) {
	t.Parallel()
	w, installation := startAsApp(t, withoutSandboxes)
	w.add("acme/api")
	task := must(w.CreateTask(w.ctx, contracts.CreateTaskRequest{Repository: "acme/api", Prompt: "x"}))
	for _, step := range []struct {
		name   string
		change func()
		want   string
	}{
		{"suspended", installation.Suspend, "suspended, unreachable"},
		{"unsuspended", installation.Unsuspend, "installed"},
		{"deleted", installation.Delete, "none, unreachable"},
		{"created", func() { installation = w.github.Install("acme", w.repository) }, "installed"},
		{"without the repository", func() { installation.Remove(w.repository) }, "installed, unreachable"},
		{"with it again", func() { installation.Add(w.repository) }, "installed"},
	} {
		w.drain()
		sha := w.push("feature")
		w.github.TakeDeliveries()
		step.change()
		w.deliver()
		got := []string{"installed"}
		if i := must(w.Organization(w.ctx, "acme")).Installation; i == nil {
			got[0] = "none"
		} else if i.Suspended {
			got[0] = "suspended"
		}
		if view := w.view(); view.Unreachable {
			got = append(got, "unreachable")
		} else {
			check.Equal(t, step.name+": what was missed", branchNamed(view, "feature").SHA, sha)
		}
		check.Equal(t, step.name, strings.Join(got, ", "), step.want)
	}
	must(w.Task(w.ctx, task.ID))
}

func TestNoGrantServesAForksCodeOrATransferredRepository(t *testing.T) {
	t.Parallel()
	w := start(t)
	library := must(w.github.CreateRepository("acme/library", "main", map[string]string{"lib.go": ""}))
	w.add("acme/library")
	number := must(w.repository.OpenForkPullRequest(fakegithub.PullRequest{Title: "Outside", Head: "fix", Base: "trunk"}, map[string]string{"a": ""}))
	fork, own := w.settle(w.create(contracts.CreateTaskRequest{PullRequest: number, Prompt: "x"}), contracts.TaskReady), w.finished("true")
	must(w.Grant(w.ctx, "acme/api", "acme/library"))
	fetch := "git ls-remote " + w.githubURL + "/acme/library.git 2>&1 || true"
	check.Text(t, w.shell(fork, fetch), "a fork's code can reach only")

	// The mirror does not hear of it.
	do(library.Rename("globex/library"))
	check.Text(t, w.shell(own, fetch), "can reach only")
}

func TestNewPermissionsTakeEffectAtOnce(t *testing.T) {
	t.Parallel()
	w, installation := startAsApp(t)
	permissions := map[string]string{"metadata": "read", "contents": "write", "pull_requests": "write"}
	installation.SetPermissions(permissions)
	w.repository.SetStatus(w.repository.Tip("trunk"), "ci", "success")
	check.Text(t, w.add("acme/api").Sync.Warning, "Check runs", "Commit statuses")
	w.drain()

	permissions["checks"], permissions["statuses"] = "read", "read"
	installation.SetPermissions(permissions)
	w.deliver()
	check.Equal(t, "the warning", w.view().Sync.Warning, "")
	check.Equal(t, "the checks", describeChecks(branchNamed(w.view(), "trunk").Checks), []string{"ci=success"})
}
