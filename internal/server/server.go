// Package server assembles Foundry: the database, the actors, the sandboxes,
// the hub and the API.
//
// It starts without a GitHub token, a model key or a working sandbox, and says
// what is missing. Stopping it leaves sandboxes and their commands running, and
// the next start carries on with them.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/registry"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/migrations"
)

// drainTimeout is how long requests in flight have when the server stops.
const drainTimeout = 3 * time.Second

// Options is what a server is made from.
type Options struct {
	Config config.Config
	// Providers returns the providers of models that some settings describe, by name. It is called again when those change.
	Providers func(config.Config) map[string]model.Provider
	// Models are providers beside those, or in their place.
	Models map[string]model.Provider
	// Drivers are sandbox providers beside Foundry's own, or in their place.
	Drivers map[contracts.SandboxProviderID]sandbox.Driver
	// Getenv reads the environment in which the user's Docker daemon is found. If it is nil, there is only that of the settings.
	Getenv func(string) string
	// Transport carries the requests to GitHub, for its API and for git, to hosted sandbox providers and to the outgoing webhook. Nil connects directly.
	Transport http.RoundTripper
	// Machine is where the settings of npm, pip and Go are read from. If it is nil, sandboxes get no registry.
	Machine *registry.Machine
	// Resolve looks up the hosts that sandboxes ask for. If it is nil, the system does.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	// Recheck is how often the token of an open terminal, port or preview is checked. Zero is the default.
	Recheck time.Duration
	// Guest is the path of foundry-guest.
	Guest   string
	Version string
	Log     *slog.Logger
	// Ready is called once, when requests are being served.
	Ready func(url string, status contracts.Status)
}

// Run serves until ctx ends.
func Run(ctx context.Context, options Options) (err error) {
	settings := options.Config
	options.Log = observe.InContext(options.Log)
	unlock, err := settings.Home.Lock()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	// A port that is taken, or a bad certificate, should be found before anything slow is started.
	endpoint, err := listen(&options)
	if err != nil {
		return err
	}
	defer endpoint.Close()

	stopped, r := ctx, run{id: rand.Text()}
	ctx, r.fail = context.WithCancelCause(ctx)
	defer r.fail(nil)
	err = withDatabase(ctx, settings, r, options.Log, func(db *pgxpool.Pool) error { return serve(ctx, options, r, db, endpoint) })
	if ctx.Err() != nil && stopped.Err() == nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, cluster.ErrOccupied) {
		return fmt.Errorf("%w; stop that one, or run them as a cluster, with FOUNDRY_CLUSTER_LISTEN set on each", err)
	}
	return err
}

// run is one life of a server.
type run struct {
	id string
	// fail ends it.
	fail context.CancelCauseFunc
}

// withDatabase has the database open, locked and migrated while use runs.
func withDatabase(ctx context.Context, settings config.Config, r run, log *slog.Logger, use func(*pgxpool.Pool) error) error {
	return openDatabase(ctx, settings, r.id, log, func(db *pgxpool.Pool) error {
		release, err := cluster.Occupy(ctx, db.Config().ConnConfig, settings.Cluster.Listen != "", r.fail)
		if err != nil {
			return err
		}
		defer release()
		if err := postgres.Migrate(ctx, db, migrations.Files); err != nil {
			return err
		}
		return use(db)
	})
}

// openDatabase has the database open under a name, and Foundry's own running, while use runs.
func openDatabase(ctx context.Context, settings config.Config, name string, log *slog.Logger, use func(*pgxpool.Pool) error) (err error) {
	databaseURL := settings.DatabaseURL
	if dir := ownDatabaseDir(settings); dir != "" {
		own, startErr := postgres.Start(ctx, dir, log)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, own.Stop()) }()
		databaseURL = own.URL()
	}
	db, err := postgres.OpenAs(ctx, databaseURL, cluster.ApplicationName(name))
	if err != nil {
		return err
	}
	defer db.Close()
	return use(db)
}

// ownDatabaseDir is empty if the database is not Foundry's own.
func ownDatabaseDir(settings config.Config) string {
	if settings.DatabaseURL != "" {
		return ""
	}
	return settings.Home.Path("postgres")
}

func serve(ctx context.Context, options Options, r run, db *pgxpool.Pool, endpoint endpoint) (err error) {
	n, err := newNode(ctx, options, r, db)
	if err != nil {
		return err
	}
	defer n.stop()
	if err := n.startActors(ctx); err != nil {
		return err
	}
	if err := n.ensureOwner(ctx); err != nil {
		return err
	}
	if n.cluster == nil {
		if err := n.roll.ClearAllBut(ctx, n.kernel); err != nil {
			return err
		}
	}
	stopChores := n.startChores(ctx)
	defer stopChores()
	home, url := options.Config.Home, endpoint.url
	if err := home.Announce(url); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, home.Withdraw()) }()

	web := &http.Server{
		Handler: n.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(endpoint) }()
	status := n.status(ctx, access.Server)
	for _, notice := range status.Notices {
		options.Log.WarnContext(ctx, "the machine lacks something", "notice", notice)
	}
	options.Ready(url, status)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if web.Shutdown(drain) != nil {
		_ = web.Close()
	}
	return err
}
