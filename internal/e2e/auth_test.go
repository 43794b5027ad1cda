package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// login runs `auth login`, and approves it as a browser would that has followed a link of the approver's.
func (term terminal) login(address string, approver terminal) {
	t := term.t
	t.Helper()
	link, err := http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSpace(approver.run("open", "--print")), nil)
	check.NoError(t, err)
	response, err := http.DefaultTransport.RoundTrip(link)
	check.NoError(t, err)
	check.NoError(t, response.Body.Close())
	browser, err := client.New(address, response.Cookies()[0].Value)
	check.NoError(t, err)

	command := term.command(t.Context(), "foundry", "auth", "login", address+"/organizations/org_1/tasks?search=x")
	stderr, err := command.StderrPipe()
	check.NoError(t, err)
	check.NoError(t, command.Start())
	var request contracts.ApproveLoginRequest
	for lines := bufio.NewScanner(stderr); request.Code == "" && lines.Scan(); {
		if page, err := url.Parse(strings.TrimSpace(lines.Text())); err == nil && page.Path == "/authorize" {
			request.Hash, request.Host = page.Query().Get("hash"), page.Query().Get("host")
		}
		_, request.Code, _ = strings.Cut(lines.Text(), "code there: ")
	}
	_, err = browser.ApproveLogin(t.Context(), request)
	check.NoError(t, err)
	_, err = io.Copy(io.Discard, stderr)
	check.NoError(t, err)
	check.NoError(t, command.Wait())
}

func TestACommandLineSignsInToARemoteServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	s, config := w.begin(), t.TempDir()
	w.refused(2, "such as 30d", "token", "create", "--org", "acme", "--role", "member", "--expires", "never")
	w.refused(1, "365 days", "token", "create", "--org", "acme", "--role", "member", "--expires", "366d")
	w.refused(2, `not "owner"`, "token", "create", "--role", "owner")
	w.refused(2, `not "robin"`, "member", "set-role", "admin", "robin")
	w.refused(1, `no member "robin"`, "member", "set-role", "@robin", "Admin")
	w.refused(2, `not "people"`, "usage", "--by", "people")
	token := runJSON[contracts.Token](w.terminal, "token", "create", "--role", "Member", "--name", "For Robin", "--expires", "2d", "--author", "Robin <r@example.com>")
	remote := newTerminal(t).with(map[string]string{"XDG_CONFIG_HOME": config})
	robin := remote.with(map[string]string{"FOUNDRY_URL": s.URL, "FOUNDRY_TOKEN": token.Token})

	remote.refused(1, "foundry auth login", "auth", "status")
	remote.refused(2, "name the server", "auth", "login")
	remote.refused(2, "must look like", "auth", "login", "ftp://127.0.0.1")
	remote.refused(1, "write http://", "auth", "login", strings.TrimPrefix(s.URL, "http://"))
	remote.refused(4, "not approved within", "auth", "login", s.URL, "--timeout", "10ms")
	remote.login(s.URL, robin)
	check.Text(t, remote.run("auth", "status"), s.URL, "Robin", "member", "from foundry auth login", "Expires")
	check.Text(t, remote.try("", "auth", "login").stderr, "signed in already")
	remote.run("repo", "sync", "acme/api")
	file, err := os.Stat(filepath.Join(config, "foundry", "credentials.json"))
	check.NoError(t, err)
	check.Equal(t, "the file's mode", file.Mode().Perm(), 0o600)

	check.Text(t, robin.run("auth", "status"), "from FOUNDRY_TOKEN")
	check.Text(t, w.with(map[string]string{"XDG_CONFIG_HOME": config}).run("auth", "status"), "Owner", "the data folder")
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another server has got a request") }))
	defer other.Close()
	remote.with(map[string]string{"FOUNDRY_URL": other.URL}).refused(1, "foundry auth login", "task", "list")

	check.Text(t, remote.run("token", "list"), "cli", "browser", "For Robin")
	remote.run("auth", "logout")
	remote.refused(1, "no server is running", "task", "list")
	check.Equal(t, "the tokens after the logout", len(runJSON[[]contracts.TokenInfo](robin, "token", "list")), 2)

	w.refused(2, "give its id", "token", "revoke", token.Token)
	w.run("token", "revoke", string(token.ID))
	robin.refused(1, "revoked", "task", "list")

	check.Equal(t, "whether the history has names", regexp.MustCompile(`Robin\trepository.sync`).MatchString(w.run("history")), true)
	check.Text(t, w.run("history", "--export", "csv", "--since", "2020-01-01"), ",Robin,sign-in.cli,acme,", ",Owner,token.revoke,")
	var first contracts.HistoryRecord
	check.NoError(t, json.NewDecoder(strings.NewReader(w.run("history", "--export", "jsonl"))).Decode(&first))
	check.Equal(t, "the first record's repository", first.Repository, "acme/api")
	check.Equal(t, "an export of nothing", w.run("history", "--export", "jsonl", "--until", "2020-01-01"), "")
	w.refused(2, "jsonl and csv", "history", "--export", "xlsx")
	w.refused(2, "write it as", "history", "--since", "yesterday")
}

func TestALoginLeadsToThePublicURL(t *testing.T) {
	t.Parallel()
	s := newTerminal(t).serve(map[string]string{"FOUNDRY_PUBLIC_URL": "https://foundry.example.com"})
	remote := newTerminal(t).with(map[string]string{"XDG_CONFIG_HOME": t.TempDir()})
	remote.refused(4, "https://foundry.example.com/authorize?", "auth", "login", s.URL, "--print", "--timeout", "10ms")
}
