package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/certificate"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestTheCLIReachesAServerThatSpeaksTLS(t *testing.T) {
	t.Parallel()
	w, file := newWorld(t, fakemodel.Directives), filepath.Join(t.TempDir(), "server.pem")
	pair, err := certificate.SelfSigned(time.Now().Add(time.Hour), "localhost")
	check.NoError(t, err)
	check.NoError(t, os.WriteFile(file, pair, 0o600))
	w.settings["FOUNDRY_TLS_CERT_FILE"] = file
	w.with(w.settings).refused(1, "needs both", "serve")
	w.settings["FOUNDRY_TLS_KEY_FILE"] = file
	s := w.begin()
	check.Text(t, s.URL, "https://127.0.0.1:")

	remote := newTerminal(t).with(map[string]string{
		"FOUNDRY_URL":   strings.Replace(s.URL, "127.0.0.1", "localhost", 1),
		"FOUNDRY_TOKEN": runJSON[contracts.Token](w.terminal, "token", "create", "--org", "acme", "--role", "member").Token,
	})
	remote.refused(1, "FOUNDRY_CA_FILE", "repo", "list")
	task, _ := w.create("SAY: hello")
	remote.with(map[string]string{"FOUNDRY_CA_FILE": file}).run("task", "wait", task)
}

func TestRotateKeyRunsTheServersOwnDatabase(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.refused(1, "no server has run", "secret", "rotate-key")
	s := w.begin()
	check.Equal(t, "the exit code of setting a secret", w.try("stripe-4242", "secret", "set", "--repo", "acme/api", "STRIPE_KEY").code, 0)
	w.refused(1, "stop it first", "secret", "rotate-key")
	check.Error(t, s.end(syscall.SIGKILL), "killed")

	w.with(map[string]string{"FOUNDRY_NEW_SECRET_KEY": "short"}).refused(1, "FOUNDRY_NEW_SECRET_KEY is not valid", "secret", "rotate-key")
	w.with(map[string]string{"FOUNDRY_SECRET_KEY": secret.NewKey().Encode(), "FOUNDRY_NEW_SECRET_KEY": secret.NewKey().Encode()}).
		refused(1, "does not open the secret STRIPE_KEY of acme/api", "secret", "rotate-key")
	check.Text(t, w.run("secret", "rotate-key"), "values (1)", "secret.key")
	check.Equal(t, "the problems after it", w.serve(w.settings).Problems, []string{})
}

func TestAJSONLogIsJSONFromTheFirstLineToTheLast(t *testing.T) {
	t.Parallel()
	collector := httptest.NewServer(http.NotFoundHandler())
	defer collector.Close()
	term := newTerminal(t).with(map[string]string{"FOUNDRY_LOG_FORMAT": "json"})
	s := term.serve(map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": collector.URL, "OTEL_TRACES_SAMPLER": "unheard-of", "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "Authorization:hunter2",
	})
	second := term.try("", "serve")
	check.Equal(t, "the exit code of a second server", second.code, 1)
	check.NoError(t, s.end(syscall.SIGTERM))
	said := s.stderr.String() + second.stderr
	for line := range strings.Lines(said) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "hunter2") {
			t.Errorf("the log has %q", line)
		}
	}
	check.Text(t, said, "unsupported sampler", "the server has started", "the server lacks something", "traces are dropped", "already running")
	term.with(map[string]string{"OTEL_EXPORTER_OTLP_HEADERS": "Authorization:hunter2"}).refused(1, "write each as NAME=VALUE", "serve")
}
