package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/install"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestServerStartsWithNothingAndSaysWhatToDo(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	term.refused(1, "foundry serve", "task", "list")

	// The PATH has PostgreSQL's own folder at most, and so no bubblewrap.
	s := term.serve(map[string]string{"PATH": t.TempDir(), "FOUNDRY_GITHUB_URL": "http://127.0.0.1:1"})
	check.Text(t, strings.Join(s.Problems, "\n"), "GITHUB_TOKEN", "ANTHROPIC_API_KEY", install.PackageAdvice("bubblewrap"))
	check.Text(t, term.run("status"), "GITHUB_TOKEN")
	term.refused(1, "GITHUB_TOKEN", "repo", "add", "acme/api")
	term.refused(1, "already running", "serve")

	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/v1/tasks": 401, "/v1/openapi.json": 401, "/v1/subscribe": 401} {
		response, err := http.Get(s.URL + path)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("GET %s with no token: %d, want %d", path, response.StatusCode, want)
		}
	}

	tokenFile := filepath.Join(term.env["FOUNDRY_HOME"], "token")
	if info, err := os.Stat(tokenFile); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token file: %v, %v", info, err)
	}
	old, _ := os.ReadFile(tokenFile)
	if err := s.end(syscall.SIGINT); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if _, err := os.Stat(filepath.Join(term.env["FOUNDRY_HOME"], "postgres", "data", "postmaster.pid")); err == nil {
		t.Error("PostgreSQL has not been stopped")
	}

	// Deleting the file replaces the owner's token.
	if err := os.Remove(tokenFile); err != nil {
		t.Fatal(err)
	}
	term.serve(nil)
	term.run("task", "list")
	term.with(map[string]string{"FOUNDRY_TOKEN": string(old)}).refused(1, "unknown, expired or revoked", "task", "list")
}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.dir = t.TempDir()
	s := w.begin()

	w.refused(2, `did you mean list`, "task", "lst")
	w.refused(2, `did you mean list`, "help", "task", "lst")
	w.refused(2, `no command "nothing"`, "help", "nothing")
	check.Text(t, w.run("help", "task", "list"), "--watch")
	w.refused(2, "PROMPT is missing", "task", "create", "--repo", "acme/api")
	w.refused(2, "in quotes", "task", "create", "--repo", "acme/api", "Fix", "it")
	w.refused(2, "put -- before it", "task", "create", "--repo", "acme/api", "- a bullet")
	w.refused(2, "--repo is missing", "task", "create", "Fix it")
	w.refused(1, "foundry repo add", "task", "create", "--repo", "acme/other", "Fix it")
	w.refused(1, `no task "task_none"`, "task", "wait", "task_none")
	w.refused(1, "no task", "task", "view", "")
	w.with(map[string]string{"FOUNDRY_URL": "http://127.0.0.1:1"}).refused(1, "FOUNDRY_TOKEN", "task", "list")

	created := w.try("Colour \x1b[31mit\nHOLD: gate\nRUN: echo new > new.txt", "task", "create", "--repo", "acme/api", "-")
	task := regexp.MustCompile(`task_\w+`).FindString(created.stdout)
	<-w.model.Held("gate")
	w.refused(4, "still running (agent)", "task", "wait", task, "--timeout", "10ms")
	w.refused(1, "still at work", "task", "publish", task)
	check.Text(t, w.run("session", "stop", task), "is idle")
	w.run("session", "send", task, "Go on")
	w.run("task", "wait", task)
	if shown := w.run("session", "log", task) + w.run("task", "list"); strings.Contains(shown, "\x1b") {
		t.Errorf("an escape sequence reached the terminal: %q", shown)
	}

	want := result{code: 7, stdout: "from stdin\x00\xff$(id)", stderr: "oops\n"}
	if got := w.try("from stdin\x00\xff", "task", "exec", "-i", task, "--", "sh", "-c", `cat; printf %s "$0"; echo oops >&2; exit 7`, "$(id)"); got != want {
		t.Errorf("exec gave %+v, want %+v", got, want)
	}
	w.refused(127, "no-such-program", "task", "exec", task, "--", "no-such-program")
	w.refused(143, "ended after 1s", "task", "exec", "--timeout", "1s", task, "--", "sleep", "infinity")

	token := runJSON[contracts.Token](w.terminal, "token", "create", "--org", "ACME", "--role", "viewer")
	viewer := newTerminal(t).with(map[string]string{"FOUNDRY_URL": s.URL, "FOUNDRY_TOKEN": token.Token})
	check.Text(t, viewer.run("task", "diff", task), "+++ b/new.txt")
	viewer.refused(1, "role member", "task", "publish", task)

	w.model.Stage(fakemodel.Fault{Status: http.StatusUnauthorized, Times: 4})
	w.run("session", "send", task, "Once more")
	w.refused(1, "foundry task retry", "session", "log", task, "--follow")
	w.run("task", "retry", task)
	w.refused(1, "the task has failed", "task", "wait", task)
	w.run("task", "retry", task)
	w.run("task", "wait", task)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	demo := term.start("foundry-demo")
	tour := demo.until(t, "Ctrl-C")
	check.Text(t, tour, "stand-ins", "scripted model")

	home := regexp.MustCompile(`FOUNDRY_HOME='(.*?)'`).FindStringSubmatch(tour)[1]
	var shown strings.Builder
	for _, command := range regexp.MustCompile(`(?m)^ +foundry (.*)`).FindAllStringSubmatch(tour, -1) {
		shown.WriteString(term.with(map[string]string{"FOUNDRY_HOME": home}).run(strings.Fields(command[1])...))
	}
	check.Text(t, shown.String(), "FAIL  gave up", "ok    succeeds on call 3", "attempt <= attempts", "/demo/retry/pull/1")

	if err := demo.end(syscall.SIGINT); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	if _, err := os.Stat(filepath.Dir(home)); err == nil {
		t.Errorf("the demo has left %s behind", filepath.Dir(home))
	}
}
