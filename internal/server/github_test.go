package server_test

import (
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/server"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

// This file has the helpers of the tests about GitHub's data.

func pollingEvery(d time.Duration) func(*server.Options) {
	return func(o *server.Options) { o.Config.GitHub.Poll = d }
}

// withoutSandboxes has tasks fail at once. They hold their branches all the same.
func withoutSandboxes(o *server.Options) {
	o.Guest = ""
	passingItsCheck(o)
}

func toleratingErrors(t *testing.T) func(*server.Options) {
	return func(o *server.Options) { o.Log = slog.New(slog.NewTextHandler(t.Output(), nil)) }
}

var failedDeliveries = client.DeliveryFilter{Status: contracts.DeliveryFailed}

// startAsApp starts a server that has no token, with the App installed on acme.
func startAsApp(t *testing.T, adjust ...func(*server.Options)) (*world, *fakegithub.Installation) {
	t.Helper()
	w := prepare(t, adjust...)
	block, _ := pem.Decode(w.github.CreateApp())
	settings := &w.options.Config.GitHub
	settings.Token, settings.AppID, settings.AppKey = "", fakegithub.AppID, must(x509.ParsePKCS1PrivateKey(block.Bytes))
	settings.ClientID, settings.ClientSecret = fakegithub.AppClientID, fakegithub.AppClientSecret
	installation := w.github.Install("acme")
	w.serve()
	return w, installation
}

// add adds a repository, waits for its first sync, and loses the deliveries so far.
func (w *world) add(name string) contracts.Repository {
	w.t.Helper()
	id := must(w.AddRepository(w.ctx, name)).ID
	synced := w.await(id, func(o contracts.RepositoryOverview) bool { return o.Sync.Answered == o.Sync.Requested })
	check.Equal(w.t, "the error of the first sync", synced.Sync.Error, "")
	w.github.TakeDeliveries()
	return synced.Repository
}

func (w *world) push(branch string) string {
	return must(w.repository.Commit(branch, map[string]string{"file": time.Now().String()}))
}

// do is [must] for a call with no result.
func do(err error) { must(0, err) }

func status(r *http.Request) int {
	response := must(http.DefaultClient.Do(r)) //nolint:bodyclose // The linter does not see through must.
	defer response.Body.Close()
	return response.StatusCode
}

func (w *world) hookURL() string { return w.url + "/v1/webhooks/github" }

func (w *world) post(deliveries ...fakegithub.Delivery) {
	w.t.Helper()
	for _, d := range deliveries {
		if got := status(must(d.Request(w.ctx, w.hookURL(), webhookSecret))); got != http.StatusAccepted {
			w.t.Fatalf("a %s delivery got %d", d.Event, got)
		}
	}
}

// deliver posts what GitHub has to say, in order, and waits until it has all had its effect on the mirror.
func (w *world) deliver() {
	w.t.Helper()
	w.post(w.github.TakeDeliveries()...)
	w.drain()
}

// drain waits until no delivery is pending, no letter is on its way and no actor is reading from GitHub.
func (w *world) drain() {
	w.until(`NOT EXISTS (SELECT FROM webhook_deliveries WHERE status = 'pending')
		AND NOT EXISTS (SELECT FROM outbox WHERE timer IS NULL OR due_at <= now())
		AND NOT EXISTS (SELECT FROM actors WHERE owed AND address LIKE 'github-%')`)
}

// until waits for what no topic announces, by asking the database until a condition holds.
func (w *world) until(condition string) {
	w.eventually(func() (holds bool) {
		do(w.database().QueryRow(w.ctx, "SELECT "+condition).Scan(&holds))
		return holds
	})
}

func (w *world) eventually(holds func() bool) {
	for pace := time.Tick(2 * time.Millisecond); !holds(); <-pace {
		do(w.ctx.Err())
	}
}

func (w *world) database() *pgxpool.Pool {
	if w.db == nil {
		w.db = must(postgres.Open(w.ctx, w.options.Config.DatabaseURL))
		w.t.Cleanup(w.db.Close)
	}
	return w.db
}

// await returns a repository's overview once done is true of it, as it is now or after an event.
func (w *world) await(id contracts.RepositoryID, done func(contracts.RepositoryOverview) bool) (overview contracts.RepositoryOverview) {
	for event, err := range w.Subscribe(w.ctx, contracts.RepositoryTopic(id)) {
		must(event, err)
		if overview = must(w.Repository(w.ctx, string(id))); done(overview) {
			break
		}
	}
	return overview
}

func (w *world) view() contracts.RepositoryOverview {
	return must(w.Repository(w.ctx, w.repository.FullName()))
}

func branchNamed(o contracts.RepositoryOverview, name string) contracts.Branch {
	for _, branch := range o.Branches {
		if branch.Name == name {
			return branch
		}
	}
	return contracts.Branch{}
}

// apiRequestsDuring returns the requests to GitHub's API that arrive while f runs.
func (w *world) apiRequestsDuring(f func()) (requests []fakegithub.Request) {
	before := len(w.github.Requests())
	f()
	for _, r := range w.github.Requests()[before:] {
		if strings.HasPrefix(r.Path, "/api/") {
			requests = append(requests, r)
		}
	}
	return requests
}
