package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// doctor wants an exit code, some phrases, and no secret.
func (term terminal) doctor(code int, args []string, phrases ...string) string {
	term.t.Helper()
	r := term.try("", append([]string{"doctor"}, args...)...)
	if said := r.stdout + r.stderr; r.code != code || strings.Contains(said, secretMark) || strings.Contains(said, "hunter2") {
		term.t.Errorf("doctor exited %d, want %d and no secret:\n%s", r.code, code, said)
	}
	// How the columns are padded is not the point.
	check.Text(term.t, strings.Join(strings.Fields(r.stdout), " "), phrases...)
	return r.stdout
}

var anyPort = []string{"--listen", "127.0.0.1:0"}

func TestDoctorBeforeTheFirstStart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.moveBehindProxy()
	w.with(w.settings).doctor(0, anyPort,
		"ok server: None is running", "ok database: The first start creates one", "ok sandbox local: A sandbox has started", "ok proxy github.test:",
		"ok proxy anthropic.test:", "ok github-credentials token:", "warning github-webhook: No secret is set", "ok model anthropic/", "ok model openai/")
	entries, err := os.ReadDir(w.env["FOUNDRY_HOME"])
	check.NoError(t, err)
	check.Equal(t, "the files in the data folder", len(entries), 0)
	check.Equal(t, "the requests to models", len(w.model.Requests()), 2)

	w.with(map[string]string{"FOUNDRY_GITHUB_POLL": "often", "HTTPS_PROXY": "ftp://robin:hunter2@proxy.test"}).doctor(1, nil,
		"failed settings: FOUNDRY_GITHUB_POLL is not valid", "failed settings: HTTPS_PROXY is not valid", "skipped server:")
}

func TestDoctorFindsWhatKeepsAServerFromStarting(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	defer taken.Close()

	// Root may write anywhere, so another user has to ask, with programs that it can reach.
	programs, closed := sandboxtest.Mount(t), sandboxtest.Mount(t)
	for _, name := range []string{"foundry", "foundry-guest"} {
		check.NoError(t, os.Link(filepath.Join(binDir, name), filepath.Join(programs, name)))
	}
	check.NoError(t, os.Chmod(closed, 0o555))
	command := w.with(w.settings).with(map[string]string{"FOUNDRY_HOME": closed}).command(t.Context(), "foundry", "doctor", "--json", "--listen", taken.Addr().String())
	command.Path, command.Dir = filepath.Join(programs, "foundry"), programs
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	output, err := command.Output()
	check.Error(t, err, "exit status 1")
	var diagnosis contracts.Diagnosis
	check.NoError(t, json.Unmarshal(output, &diagnosis))
	fixes := map[string]string{}
	for _, f := range diagnosis.Findings {
		if f.Status == contracts.FindingFailed {
			fixes[f.Check] = f.Fix
		}
	}
	check.Text(t, fixes["address"], "FOUNDRY_LISTEN")
	check.Text(t, fixes["data-folder"], "sudo install -d -o")
}

func TestDoctorTellsAModelsFailuresApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.model.Stage(fakemodel.Fault{API: fakemodel.Responses, Status: http.StatusNotFound, Code: "model_not_found"})
	w.model.Stage(fakemodel.Fault{API: fakemodel.Chat, Status: http.StatusTooManyRequests, Code: "insufficient_quota"})
	w.settings["ANTHROPIC_API_KEY"] = modelKey + "-wrong"
	w.with(w.settings).doctor(1, append([]string{"--model", "anthropic/a,openai/b,openai-chat/c"}, anyPort...),
		"failed model anthropic/a: The provider anthropic did not accept the API key", "Fix: Check ANTHROPIC_API_KEY",
		"failed model openai/b: The provider openai does not know the model", "Fix: Check the name",
		"failed model openai-chat/c: The provider openai-chat reports that the account's credit", "Fix: Add credit")

	hangingUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangingUp.Close()
	w.settings["ANTHROPIC_BASE_URL"] = hangingUp.URL
	w.with(w.settings).doctor(1, append([]string{"--model", "anthropic/a"}, anyPort...), "could not be reached", "ANTHROPIC_BASE_URL")
}

func TestDoctorWithAndWithoutTheServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	delete(w.settings, "GITHUB_TOKEN")
	s := w.serve(w.settings)
	// The shell has none of the server's settings.
	w.doctor(1, nil, "is running, and has made these checks", "failed github-credentials: Foundry has no GitHub token", "ok model anthropic/")
	w.refused(1, "checks its own settings", "doctor", "--listen", "127.0.0.1:0")

	url, token, err := home.Dir(w.env["FOUNDRY_HOME"]).Server()
	check.NoError(t, err)
	api, err := client.New(url, token)
	check.NoError(t, err)
	_, err = api.UpdateSettings(t.Context(), map[contracts.SettingKey]string{contracts.SettingGitHubToken: githubToken})
	check.NoError(t, err)
	w.run("repo", "add", "acme/api")
	remote := newTerminal(t).with(map[string]string{"FOUNDRY_URL": url, "FOUNDRY_TOKEN": token})
	remote.doctor(0, []string{"--model", "openai-chat/other"}, "ok github-repositories:", "ok sandbox local:", "ok model openai-chat/other:")
	admin := runJSON[struct{ Token string }](w.terminal, "token", "create", "--org", "acme", "--role", "admin")
	remote.with(map[string]string{"FOUNDRY_TOKEN": admin.Token}).refused(1, "only the server's owner", "doctor")

	check.NoError(t, s.end(syscall.SIGTERM))
	// The token is only in the database.
	w.with(w.settings).doctor(0, anyPort, "None is running", "is up to date", "ok secret-key:", "ok github-credentials token:", "ok github-repositories:")
	key := filepath.Join(w.env["FOUNDRY_HOME"], "secret.key")
	check.NoError(t, os.Rename(key, key+".kept"))
	w.with(w.settings).doctor(1, anyPort, "failed secret-key: It does not open the setting github.token")
	// A link fails if the doctor has made a key.
	check.NoError(t, os.Link(key+".kept", key))
	check.Equal(t, "the problems of the next start", w.serve(w.settings).Problems, []string{})
}

func TestDoctorOfAServerThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer broken.Close()
	w.with(map[string]string{"FOUNDRY_URL": broken.URL, "FOUNDRY_TOKEN": "foundry_hunter2"}).doctor(1, nil, "failed server:", "502", "On its machine")

	dir := home.Dir(w.env["FOUNDRY_HOME"])
	unlock, err := dir.Lock()
	check.NoError(t, err)
	defer func() { check.NoError(t, unlock()) }()
	_, err = dir.OwnerToken(func() string { return "foundry_hunter2" })
	check.NoError(t, err)
	check.NoError(t, dir.Announce(broken.URL))
	w.with(w.settings).doctor(1, nil, "failed server:", "skipped address", "skipped database:", "ok sandbox local:", "ok model anthropic/")
}
