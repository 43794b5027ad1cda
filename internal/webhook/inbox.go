// Package webhook is the inbox of GitHub's deliveries. A delivery is verified,
// stored and answered, and only then processed: read, and told to the actors
// that it concerns.
//
// No actor owns the inbox. A delivery stays pending until its actors have
// committed, so a crash has it processed again, which they take no harm from.
// One that cannot be processed is kept with its error, and holds up no other.
package webhook

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/internal/access"
)

const (
	// keptFor outlasts the three days in which GitHub can redeliver.
	keptFor       = 7 * 24 * time.Hour
	failedKeptFor = 30 * 24 * time.Hour
)

// Config is what an [Inbox] works with.
type Config struct {
	DB     *pgxpool.Pool
	Kernel *kernel.Kernel
	Log    *slog.Logger
}

// Inbox takes and processes deliveries. It is safe for concurrent use.
type Inbox struct {
	Config
	// arrived wakes [Inbox.Process], and changed [Inbox.Announce].
	arrived, changed chan struct{}
	// large bounds the large bodies that are in memory before anyone is known to have signed them.
	large    chan struct{}
	refusals refusals
	secret   atomic.Pointer[string]
}

// New returns an inbox, whose deliveries wait until [Inbox.Process] runs. It accepts none before [Inbox.UseSecret].
func New(config Config) *Inbox {
	i := &Inbox{Config: config, arrived: make(chan struct{}, 1), changed: make(chan struct{}, 1), large: make(chan struct{}, maxLargeBodies)}
	i.secret.Store(new(""))
	return i
}

// UseSecret sets the secret that signs the deliveries. Refusals under another one no longer count as a problem.
func (i *Inbox) UseSecret(secret string) {
	if *i.secret.Swap(&secret) != secret {
		i.refusals.forget()
	}
}

// HasSecret reports whether any delivery can be accepted.
func (i *Inbox) HasSecret() bool { return *i.secret.Load() != "" }

// Prune deletes old deliveries, but none that is pending.
func (i *Inbox) Prune(ctx context.Context) error {
	_, err := i.DB.Exec(ctx, `
		DELETE FROM webhook_deliveries
		WHERE status <> 'pending' AND received_at < now() - CASE status WHEN 'failed' THEN $1::interval ELSE $2::interval END`,
		failedKeptFor, keptFor)
	if err != nil {
		return fmt.Errorf("prune webhook deliveries: %w", err)
	}
	return nil
}

// Problems returns what the operator has to see to, each with the next step.
func (i *Inbox) Problems(ctx context.Context, sight access.Sight) []string {
	return append(i.Refusals(), i.Failures(ctx, sight)...)
}

// Refusals is the part of [Inbox.Problems] that is about signatures.
func (i *Inbox) Refusals() []string {
	count, last := i.refusals.recent()
	if count == 0 {
		return nil
	}
	cause := "their signatures were wrong; save the secret that the webhook has on GitHub in the web app's settings, or set FOUNDRY_GITHUB_WEBHOOK_SECRET to it"
	if !i.HasSecret() {
		cause = "the server has no webhook secret; give the webhook one on GitHub, and save it in the web app's settings or set FOUNDRY_GITHUB_WEBHOOK_SECRET to it"
	}
	return []string{fmt.Sprintf("Webhook deliveries are being refused (%d, the last at %s UTC): %s", count, last.UTC().Format(time.DateTime), cause)}
}

// Failures is the part of [Inbox.Problems] that is about the stored deliveries within sight.
func (i *Inbox) Failures(ctx context.Context, sight access.Sight) []string {
	where := sight.Where("NULL::text")
	where.And("status = 'failed' AND received_at > now() - interval '1 day'")
	clause, args := where.SQL()
	var failed int
	if err := i.DB.QueryRow(ctx, `SELECT count(*) FROM webhook_deliveries `+clause, args...).Scan(&failed); err != nil || failed == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Webhook deliveries could not be processed (%d in the last day); `foundry delivery list --status failed` says why", failed)}
}
