package doctor

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

const token = "ghp_hunter2"

type standIn = fakegithub.Server

// hub is a subject with a stand-in for GitHub, whose answers get some further headers.
type hub struct {
	Subject
	*standIn
	t *testing.T
}

func newHub(t *testing.T, header http.Header) *hub {
	h := &hub{t: t, standIn: fakegithub.New(t.TempDir(), token), Subject: Subject{Storage: &Storage{}, Patience: ample}}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		h.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		maps.Copy(w.Header(), header)
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(site.Close)
	h.Config.GitHub = config.GitHub{URL: site.URL, Token: token}
	return h
}

func newAppHub(t *testing.T) *hub {
	h := newHub(t, nil)
	block, _ := pem.Decode(h.CreateApp())
	g := &h.Config.GitHub
	g.Token, g.AppID, g.AppKey, g.WebhookSecret = "", fakegithub.AppID, must(x509.ParsePKCS1PrivateKey(block.Bytes)), "hunter2"
	return h
}

func (h *hub) examine() findings {
	g := h.Config.GitHub
	h.GitHub = must(github.New(github.Config{URL: g.URL, Token: g.Token, AppID: g.AppID, AppKey: g.AppKey}))
	return h.github(h.t.Context())
}

func TestATokenThatIsNotAccepted(t *testing.T) {
	t.Parallel()
	h, about := newHub(t, nil), checkCredentials.of("token")
	h.Config.GitHub.Token = ""
	want(t, h.examine(), checkCredentials, failed, "no GitHub token", "GITHUB_TOKEN")
	h.Storage.unread = true
	want(t, h.examine(), checkCredentials, skipped, "saved in the web app were not read")

	h.Config.GitHub.Token = token + "_wrong"
	want(t, h.examine(), about, failed, "rejected the token", "save a valid one")
	want(t, h.examine(), checkPermissions, skipped, "accepted no credential")
	h.Config.GitHub.URL = "http://" + hangingUpAddress(t)
	want(t, h.examine(), about, failed, "unreachable", "FOUNDRY_GITHUB_URL")
	h.Config.GitHub.URL, h.Patience = "http://"+silentAddress(t), brief
	want(t, h.examine(), about, failed, "did not answer in time", "firewall")
}

func TestWhatGitHubSaysOfAToken(t *testing.T) {
	t.Parallel()
	inADay := time.Now().UTC().Add(24 * time.Hour).Format("2006-01-02 15:04:05 MST")
	const scopes, expiry = "X-OAuth-Scopes", "GitHub-Authentication-Token-Expiration"
	for _, test := range []struct {
		header, value string
		about         topic
		status        contracts.FindingStatus
		says          string
	}{
		{scopes, "repo, workflow", checkPermissions.of("token"), ok, "are enough."},
		{scopes, "repo", checkPermissions.of("token"), ok, ".github/workflows"},
		{scopes, "gist", checkPermissions.of("token"), failed, "lacks the scope repo"},
		{"X-Other", "", checkPermissions.of("token"), skipped, "Pull requests (write), Issues (write)"},
		{expiry, inADay, checkCredentials.of("token"), warning, "expires at " + inADay},
		{expiry, time.Now().UTC().Format("2006-01-02 15:04:05 MST"), checkCredentials.of("token"), ok, fakegithub.UserLogin},
		{"Date", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat), checkClock, warning, "ahead of GitHub's"},
	} {
		want(t, newHub(t, http.Header{test.header: {test.value}}).examine(), test.about, test.status, test.says)
	}
}

func TestTheQuota(t *testing.T) {
	t.Parallel()
	h := newHub(t, nil)
	for _, test := range []struct {
		left   int
		about  topic
		status contracts.FindingStatus
		says   string
	}{
		{4001, checkQuota.of("token"), ok, "4000 of 5000"},
		{101, checkQuota.of("token"), warning, "FOUNDRY_GITHUB_POLL"},
		{0, checkCredentials.of("token"), failed, "rate limit, which ends at"},
	} {
		h.SetQuota(5000, test.left, time.Now().Add(time.Hour))
		want(t, h.examine(), test.about, test.status, test.says)
	}
}

func TestTheAppsInstallations(t *testing.T) {
	t.Parallel()
	h, acme := newAppHub(t), checkPermissions.of("acme")
	want(t, h.examine(), checkPermissions.of("app"), failed, "installed nowhere", "/installations/new")
	installation := h.Install("acme")
	want(t, h.examine(), checkCredentials.of("app"), ok, "the App Foundry")
	want(t, h.examine(), acme, ok)

	installation.SetEvents("push", "pull_request")
	want(t, h.examine(), acme, ok)
	h.SetHook("https://foundry.test/v1/webhooks/github", "hunter2")
	want(t, h.examine(), acme, warning, "check_run, create, delete, issue_comment", "/settings/apps/foundry/permissions")

	levels := map[string]string{"contents": "write", "pull_requests": "write", "issues": "read", "checks": "write", "statuses": "read", "actions": "read", "members": "read"}
	installation.SetPermissions(levels)
	want(t, h.examine(), acme, warning, "lacks Issues (write), for mentions", fmt.Sprint("/settings/installations/", installation.ID()))
	installation.SetPermissions(map[string]string{"contents": "read"})
	want(t, h.examine(), acme, failed, "Contents (write), Pull requests (write)", "for publishing")
	installation.Suspend()
	want(t, h.examine(), acme, failed, "suspended", "unsuspend it at")

	h.Config.GitHub.AppID++
	want(t, h.examine(), checkCredentials.of("app"), failed, "rejected the App", "FOUNDRY_GITHUB_APP_ID")
}

func TestTheAppsWebhook(t *testing.T) {
	t.Parallel()
	const address = "https://foundry.test/v1/webhooks/github"
	h, about := newAppHub(t), checkWebhook.of("app")
	h.Config.PublicURL = must(url.Parse("https://foundry.test"))
	want(t, h.examine(), about, warning, "has no webhook", address)
	h.SetHook(address, "")
	want(t, h.examine(), about, failed, "no secret on GitHub")
	h.SetHook("https://robin:hunter2@old.test/hook?key=hunter2", "hunter2")
	want(t, h.examine(), about, warning, "to https://old.test/hook.", address)

	h.SetHook(address, "hunter2")
	want(t, h.examine(), about, ok, "has sent nothing")
	delivery := fakegithub.Delivery{ID: "1", Event: "ping"}
	h.NoteAttempt(delivery, http.StatusUnauthorized)
	want(t, h.examine(), about, failed, "refused for its signature", "FOUNDRY_GITHUB_WEBHOOK_SECRET", "/advanced")
	h.NoteAttempt(delivery, http.StatusBadGateway)
	want(t, h.examine(), about, warning, "did not arrive", "502")
	h.NoteAttempt(delivery, http.StatusAccepted)
	want(t, h.examine(), about, ok, "1 of the last 3")

	h.Config.GitHub.WebhookSecret = ""
	want(t, h.examine(), about, failed, "The server has no secret")
}

func TestRepositoriesInTroubleAreTriedFirst(t *testing.T) {
	all := make([]contracts.Repository, 50)
	all[30], all[40] = contracts.Repository{FullName: "globex/web", OrganizationID: "globex"}, contracts.Repository{FullName: "acme/lost", Unreachable: true}
	tried := sample(all)
	check.Equal(t, "how many are tried", len(tried), maxRepositories)
	check.Equal(t, "the first", []string{tried[0].FullName, tried[2].FullName}, []string{"acme/lost", "globex/web"})
}
