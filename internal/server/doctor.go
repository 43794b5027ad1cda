package server

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/doctor"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/settings"
	"github.com/foundry-agents/foundry/internal/webhook"
)

// diagnose examines this server.
func (n *node) diagnose(ctx context.Context, routes model.Routes) contracts.Diagnosis {
	sight, _ := access.Guard{DB: n.db}.Sight(ctx, access.Server)
	subject := n.subject(doctor.InUse(ctx, n.db, ownDatabaseDir(n.Config)))
	subject.Routes, subject.Server = routes, &doctor.Server{
		Version: n.Version, Refusals: n.inbox.Refusals(), Failures: n.inbox.Failures(ctx, sight),
		Problems: append(n.peerProblems(ctx), n.commandProblems(ctx)...),
	}
	return doctor.Examine(ctx, subject)
}

// Diagnose examines the server that [Run] would start, and leaves its data as it is.
func Diagnose(ctx context.Context, options Options) (_ contracts.Diagnosis, err error) {
	given := options.Config
	storage := doctor.Open(ctx, given, ownDatabaseDir(given))
	defer func() { err = errors.Join(err, storage.Close()) }()

	// This node has the parts that are examined, and no actors.
	n := &node{Options: options, db: storage.DB(), models: model.NewRouter(nil, nil)}
	keyErr := n.findKey()
	if n.github, err = github.New(github.Config{URL: given.GitHub.URL, Transport: options.Transport}); err != nil {
		return doctor.Unusable(err), nil
	}
	if n.network, err = n.newNetwork(); err != nil {
		return doctor.Unusable(err), nil
	}
	defer n.network.proxy.Close()
	n.settings = &settings.Keeper{DB: n.db, Key: n.key, Given: given, Providers: n.providers, GitHub: n.github, Models: n.models, Inbox: webhook.New(webhook.Config{})}
	if err := n.settings.LoadNone(); err != nil {
		return doctor.Unusable(err), nil
	}
	if n.db != nil {
		if err := n.settings.Load(ctx); err != nil {
			storage.Unread(err)
		}
	}
	subject := n.subject(storage)
	subject.KeyError = keyErr
	return doctor.Examine(ctx, subject), nil
}

// findKey is [node.loadKey] that stores nothing. Where there is no key, it has a new one as a start would.
func (n *node) findKey() error {
	n.key = new(secret.NewKey())
	if err := checkNoRotation(n.Config.Home); err != nil || n.Config.SecretKey == "" && !n.Config.Home.HasSecretKey() {
		return err
	}
	key, err := keyOf(n.Config)
	if err == nil {
		n.key = &key
	}
	return err
}

func (n *node) subject(storage *doctor.Storage) doctor.Subject {
	current := n.settings.Config()
	current.Warnings = slices.Concat(current.Warnings, n.network.warnings)
	return doctor.Subject{
		Config: current, Unused: n.settings.Problems(), Storage: storage, Key: n.key, Guest: n.Guest, GitHub: n.github, Models: n.models,
		Sandboxes: func(dir home.Dir) *placement.Providers {
			// No check makes anything under the installation's id.
			drivers := n.drivers("doctor", dir)
			if local := drivers[contracts.SandboxProviderLocal]; n.sandboxProviders != nil {
				// The running drivers know what they have met so far.
				maps.Copy(drivers, n.sandboxProviders.Drivers())
				drivers[contracts.SandboxProviderLocal] = local
			}
			return n.placementOf(drivers)
		},
	}
}
