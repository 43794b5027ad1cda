package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

const testToken = "ghp_dummy0123456789"

var acmeAPI = Name{Owner: "acme", Repository: "api"}

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// world is a client of a stand-in that has the repository acme/api.
type world struct {
	client     *Client
	github     *fakegithub.Server
	repository *fakegithub.Repository
}

func newWorld(t *testing.T) world {
	t.Helper()
	server := fakegithub.New(t.TempDir(), testToken)
	repository, err := server.CreateRepository("acme/api", "trunk", map[string]string{"README.md": "# API\n"})
	check.NoError(t, err)
	return world{client: clientOf(t, server), github: server, repository: repository}
}

func (w world) commit(t *testing.T, branch string, files map[string]string) string {
	t.Helper()
	sha, err := w.repository.Commit(branch, files)
	check.NoError(t, err)
	return sha
}

// clientOf serves a handler on loopback, and returns a client of it.
func clientOf(t *testing.T, handler http.Handler) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newClient(t, Config{URL: server.URL, Token: testToken})
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	client, err := New(config)
	check.NoError(t, err)
	client.retryPause = time.Microsecond
	return client
}

// answering gives every request the same answer. Each header is "Name: value".
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// wantProblem also checks that the problem does not reveal the token.
func wantProblem(t *testing.T, err error, code contracts.Code, phrases ...string) {
	t.Helper()
	if got := contracts.CodeOf(err); got != code {
		t.Fatalf("got %v with the code %q, want a problem with the code %q", err, got, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the problem %q does not say %q", err, phrase)
		}
	}
	if strings.Contains(err.Error(), testToken) {
		t.Errorf("the problem %q reveals the token", err)
	}
}
