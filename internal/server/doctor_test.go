package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/server"
	"github.com/foundry-agents/foundry/internal/standin/fakee2b"
)

// findingsOf has a line for each.
func findingsOf(diagnosis contracts.Diagnosis, err error) string {
	var text strings.Builder
	for _, f := range must(diagnosis, err).Findings {
		fmt.Fprintf(&text, "%s %s: %s %s\n", f.Status, strings.TrimSpace(f.Check+" "+f.Subject), f.Detail, f.Fix)
	}
	return text.String()
}

func (w *world) diagnosis() string { return findingsOf(w.Diagnose(w.ctx, "")) }

func TestTheDoctorTellsOfAWrongWebhookSecret(t *testing.T) {
	t.Parallel()
	w := start(t)
	check.Equal(t, "the answer", status(must(ping.Request(w.ctx, w.hookURL(), "another"))), http.StatusUnauthorized)
	check.Text(t, w.diagnosis(), "failed github-webhook: Webhook deliveries are being refused (1,", "signatures were wrong. Save the secret")
	w.post(ping)
	check.Text(t, w.diagnosis(), "ok github-webhook:")

	_, err := w.Diagnose(w.ctx, "no route")
	wantProblem(t, err, contracts.CodeInvalid, "PROVIDER/MODEL")
}

func TestTheDoctorTriesTheRepositoriesWithAToken(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.add("acme/api")
	check.Text(t, w.diagnosis(), "ok github-repositories: GitHub gives access to 1 of 1")
	w.github.FailGit(http.StatusForbidden)
	check.Text(t, w.diagnosis(), "failed github-repositories acme/api: The token may not push", "write access to Contents")
}

func TestTheDoctorTriesTheRepositoriesWithTheApp(t *testing.T) {
	t.Parallel()
	w, installation := startAsApp(t)
	w.add("acme/api")
	check.Text(t, w.diagnosis(), "ok github-repositories:", "ok github-permissions acme:", "ok github-quota acme:")
	installation.Remove(w.repository)
	check.Text(t, w.diagnosis(), "failed github-repositories acme/api: acme/api is not found on GitHub", "foundry repo add")
}

func TestTheDoctorExaminesAStoppedServer(t *testing.T) {
	t.Parallel()
	hosted := fakee2b.New(t.TempDir(), "e2b_right")
	t.Cleanup(hosted.Close)
	site := httptest.NewServer(hosted)
	t.Cleanup(site.Close)
	w := start(t, withoutGitHubCredentials)
	must(w.UpdateSettings(w.ctx, map[contracts.SettingKey]string{contracts.SettingGitHubToken: githubToken}))
	w.add("acme/api")
	w.stop()

	providers := &w.options.Config.SandboxProviders
	providers.Configured, providers.E2B.APIURL, providers.E2B.APIKey = []contracts.SandboxProviderID{onE2B}, site.URL, "e2b_right"
	check.Text(t, findingsOf(server.Diagnose(w.ctx, w.options)), "ok secret-key:", "ok github-credentials token:", "ok github-repositories:", "ok sandbox e2b:")
	check.Equal(t, "the paid sandboxes", len(hosted.IDs()), 0)

	providers.E2B.APIKey, w.options.Config.SecretKey = "e2b_wrong", secret.NewKey().Encode()
	check.Text(t, findingsOf(server.Diagnose(w.ctx, w.options)),
		"failed secret-key: It does not open the setting github.token. Restore FOUNDRY_SECRET_KEY", "failed sandbox e2b:", "E2B_API_KEY")

	do(w.home.KeepNextKey(new(secret.NewKey())))
	check.Text(t, findingsOf(server.Diagnose(w.ctx, w.options)), "failed secret-key: A rotation of the secret key was cut off. Run `foundry secret rotate-key`")
}
