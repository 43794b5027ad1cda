package sandbox_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func TestACloneStartsFromTheTasksOwnBase(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, map[string]string{"VERSION": "1\n"})
	release := c.teammatePushes("release/2", "VERSION", "2\n")
	c.teammatePushes("trunk", "VERSION", "3\n")

	must(t, c.clone("release/2"))

	wantEqual(t, "base", c.base.Commit, release)
	wantEqual(t, "file", c.Run("cat VERSION"), "2\n")
	wantEqual(t, "status", c.git("status --short --branch"), "## foundry/fix")
	wantEqual(t, "changes", c.changes(), []contracts.ChangedFile{})
	wantEqual(t, "another branch, fetched by the agent", c.Run("git fetch -q; git show origin/trunk:VERSION"), "3\n")
	if seen := c.Run("env; cat .git/config"); strings.Contains(seen, token) {
		t.Errorf("the token is in the sandbox:\n%s", seen)
	}
}

func TestARepositoryWithNoCommitsStillHasADiff(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)

	must(t, c.clone(""))

	wantEqual(t, "base", c.base.Commit, "")
	wantEqual(t, "changes at first", c.changes(), []contracts.ChangedFile{})
	c.Run("echo hello >first")
	wantEqual(t, "changes", c.changes(), []contracts.ChangedFile{{Path: "first", Status: contracts.FileAdded, Additions: 1}})
}

func TestAMissingBaseIsNotTakenForAnEmptyRepository(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, map[string]string{"README.md": "# API\n"})

	wantIs(t, c.clone(""), sandbox.ErrNoBase)
}

func TestBranchNamesStayText(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"fix/#12-日本語", "feat(ui)+a,b", "x$(id)", "--force"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t, map[string]string{"README.md": "# API\n"})
			c.teammatePushes(name, "base", "base\n")
			c.branch = name + "-2"

			must(t, c.clone(name))
			c.Run("echo work >work")
			wantEqual(t, "changed files", len(c.changes()), 1)
			must(t, c.publish())

			c.wantPublished("base", "base\n")
			c.wantPublished("work", "work\n")
		})
	}
}

func TestARefusedCloneSaysWhyAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, map[string]string{"README.md": "# API\n"})

	c.github.Fail(http.StatusNotFound)
	wantError(t, c.clone("trunk"), "git fetch failed", "acme/api")
	wantEqual(t, "requests to GitHub", len(c.github.Requests()), 1)

	c.github.Fail(0)
	must(t, c.clone("trunk"))
	wantEqual(t, "file", c.Run("cat README.md"), "# API\n")
}

func TestARepeatedCloneRepeatsNothing(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, map[string]string{"README.md": "# API\n"})
	first, err := c.Clone(t.Context(), "clone", c.cloneOf("trunk"))
	must(t, err)
	c.Run("echo work >README.md")
	c.teammatePushes("trunk", "later", "later\n")
	c.RestartServer()

	again, err := c.Clone(t.Context(), "clone", c.cloneOf("trunk"))

	must(t, err)
	wantEqual(t, "base", again, first)
	wantEqual(t, "file", c.Run("cat README.md"), "work\n")
}

func TestSetupIsResumedAndNotRunAgain(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	started, finish := s.NewSignal(), s.NewSignal()
	script := "echo ran >>log; " + started.SendCommand() + "; " + finish.WaitCommand()
	setup := begin(t, func(ctx context.Context) (any, error) { return nil, s.Setup(ctx, "setup", script) })
	started.Wait()
	setup.abandon(t)
	s.RestartServer()
	finish.Send()

	must(t, s.Setup(t.Context(), "setup", script))

	wantEqual(t, "runs", s.Run("cat log"), "ran\n")
}

func TestAFailedSetupShowsTheEndOfItsOutput(t *testing.T) {
	t.Parallel()

	err := newSandbox(t).Setup(t.Context(), "setup", "seq 100000; echo no compiler >&2; exit 2")

	wantError(t, err, "the setup script failed with exit code 2:\n…", "100000\nno compiler")
	if size := len(err.Error()); size > 5<<10 {
		t.Errorf("the error has %d bytes, want an excerpt", size)
	}
}
