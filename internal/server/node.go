package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/githubdata/mirror"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/presence"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/session"
	"github.com/foundry-agents/foundry/actors/usage"
	"github.com/foundry-agents/foundry/actors/user"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/announce"
	"github.com/foundry-agents/foundry/internal/api"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/depot"
	"github.com/foundry-agents/foundry/internal/githubcache"
	"github.com/foundry-agents/foundry/internal/hub"
	"github.com/foundry-agents/foundry/internal/outbound"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/settings"
	"github.com/foundry-agents/foundry/internal/webapp"
	"github.com/foundry-agents/foundry/internal/webhook"
	"github.com/foundry-agents/foundry/web"
)

// ownerID is the user whose token is in the data folder.
const ownerID contracts.UserID = "user_owner"

// node is the running parts of one server.
type node struct {
	Options
	id  contracts.NodeID
	run run
	// cluster is nil on a server that is alone.
	cluster *ensemble

	db        *pgxpool.Pool
	health    *postgres.Health
	key       *secret.Key
	github    *github.Client
	locator   *mirror.Locator
	inbox     *webhook.Inbox
	models    *model.Router
	settings  *settings.Keeper
	announcer *announce.Sender
	hub       *hub.Hub
	roll      *presence.Roll
	kernel    *kernel.Kernel
	actors    []kernel.Actor
	sandboxes *sandbox.Pool
	network   *network
	depot     *depot.Depot
	checkouts checkout.Deps

	sandboxProviders *placement.Providers
	machines         *sandboxactor.Deps
	// strayed has a value when there may be machines that nobody wants.
	strayed chan struct{}

	metrics *prometheus.Registry
	// These are nil unless traces are exported.
	traces *sdktrace.TracerProvider
	tracer trace.Tracer

	// keyIsWrong is set if the key did not open every stored value at the start.
	keyIsWrong bool
}

// newNode puts the parts together. No actor runs until [node.startActors].
func newNode(ctx context.Context, options Options, r run, db *pgxpool.Pool) (*node, error) {
	given, log := options.Config, options.Log
	n := &node{Options: options, run: r, db: db, metrics: newRegistry(), strayed: make(chan struct{}, 1)}
	n.health = &postgres.Health{DB: db, Dir: ownDatabaseDir(given), Log: log}
	err := n.loadKey(ctx)
	if err != nil {
		return nil, err
	}
	if n.id, err = given.Home.NodeID(); err != nil {
		return nil, err
	}
	if err = n.startTracing(ctx); err != nil {
		return nil, err
	}
	if n.cluster, err = n.newEnsemble(); err != nil {
		return nil, err
	}
	// The credentials, the providers and the webhook's secret come with the saved settings.
	if n.github, err = github.New(github.Config{URL: given.GitHub.URL, Transport: n.fenced(options.Transport), Cache: githubcache.Cache{DB: db}, Metrics: n.metrics}); err != nil {
		return nil, err
	}
	n.models = model.NewRouter(nil, nil)
	n.models.Meter = model.NewMeter(n.metrics)
	n.roll = presence.NewRoll(presence.RollConfig{DB: db, Node: r.id, Profile: user.Profile, Log: log})
	n.hub = hub.New(hub.Config{
		DB: db, Log: log, Metrics: n.metrics, UserConnections: given.UserConnections, Nodes: n.size, Revoked: access.Guard{DB: db}.Revoked, Count: n.countSubscription,
	})
	n.kernel = kernel.New(kernel.Config{DB: db, Publisher: n.publisher(), Log: log, Metrics: n.metrics, Tracer: n.tracer, OutageLimit: given.Tasks.OutageLimit})
	n.metrics.MustRegister(scraped(n.collect))

	if n.network, err = n.newNetwork(); err != nil {
		return nil, err
	}
	n.depot = n.newDepot()
	if n.sandboxProviders, err = n.newSandboxProviders(ctx); err != nil {
		return nil, err
	}
	n.locator = &mirror.Locator{DB: db, GitHub: n.github}
	n.inbox = webhook.New(webhook.Config{DB: db, Kernel: n.kernel, Log: log})
	n.settings = &settings.Keeper{
		DB: db, Health: n.health, Kernel: n.kernel, Key: n.key, Given: given, Providers: n.providers, GitHub: n.github, Models: n.models, Inbox: n.inbox,
		CatchUp: func(ctx context.Context) { n.do(ctx, "catch up with GitHub", n.catchUp) },
	}
	if err := n.settings.Load(ctx); err != nil {
		return nil, err
	}
	n.announcer = &announce.Sender{Receiver: n.settings.Announce, Transport: outbound.OrDirect(n.fenced(options.Transport)), PublicURL: given.PublicURL}
	sessions := session.Deps{
		Kernel: n.kernel, Models: n.models, Limits: agent.Limits(given.Agent), Agents: given.Agents, Depot: n.depot, Brief: n.brief, Admit: usage.Gate{DB: db}.Admit,
	}
	n.sandboxes = n.newPool(sessions)

	n.checkouts = checkout.Deps{
		DB: db, Kernel: n.kernel, GitHub: n.github, Sandboxes: n.sandboxes, Locate: n.locator.Locate, SetupTimeout: given.Tasks.SetupTimeout,
	}
	n.machines = &sandboxactor.Deps{DB: db, Kernel: n.kernel, Pool: n.sandboxes, Image: n.checkouts.FindImage, SweepSoon: n.sweepSoon, Log: log}
	if n.cluster != nil {
		n.machines.Choose = n.chooseHost
	}
	sessions.Sandboxes = n.sandboxes
	n.actors = n.newActors(sessions)
	return n, nil
}

// stop ends the jobs before their links, so that none takes the shutdown for a failure.
func (n *node) stop() {
	n.kernel.Stop()
	n.depot.Close()
	n.sandboxes.Close()
	n.sandboxProviders.Close()
	n.network.proxy.Close()
	n.hub.Close()
	n.stopTracing()
}

func (n *node) providers(c config.Config) map[string]model.Provider {
	providers := map[string]model.Provider{}
	if n.Providers != nil {
		maps.Copy(providers, n.Providers(c))
	}
	maps.Copy(providers, n.Models)
	return providers
}

// ensureOwner makes the token in the data folder the owner's. Deleting that file and restarting replaces it.
func (n *node) ensureOwner(ctx context.Context) error {
	token, err := n.Config.Home.OwnerToken(access.NewToken)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := message.EnsureOwner{UserID: ownerID, Label: "FOUNDRY_HOME", Hash: access.Hash(token)}
	if n.cluster != nil {
		command.Label, command.Name = string(n.id), string(n.id)
	}
	if err := n.kernel.Tell(ctx, kernel.Origin{}, command); err != nil {
		return fmt.Errorf("store the owner's token: %w", err)
	}
	return nil
}

func (n *node) handler() http.Handler {
	return api.New(api.Deps{
		DB: n.db, Health: n.health, Kernel: n.kernel, Hub: n.hub, GitHub: n.github, Models: n.models, Agents: n.Config.Agents, Depot: n.depot, Sandboxes: n.sandboxes,
		Settings: n.settings, Announcer: n.announcer, Compare: n.checkouts.Compare, Inbox: n.inbox, Locate: n.locator.Locate, Key: *n.key, Status: n.status, Hosts: n.network.hosts, Log: n.Log,
		Diagnose: n.diagnose, SandboxProviders: n.sandboxProviders, Handle: n.Config.GitHub.Handle, Nodes: api.Nodes{Self: n.id, List: n.peers, Count: n.size, Draining: n.draining},
		App: webapp.New(web.Dist(), n.github.URL()), Rates: n.Config.Rates, PublicURL: n.Config.PublicURL, PreviewURL: n.Config.PreviewURL, Recheck: n.Recheck,
		Backup: n.backUp, Metrics: n.metrics, MetricsToken: n.Config.Observe.MetricsToken, Tracer: n.tracer,
	})
}
