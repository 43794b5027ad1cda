package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/repository"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/sandbox/daytona"
	"github.com/foundry-agents/foundry/integrations/sandbox/docker"
	"github.com/foundry-agents/foundry/integrations/sandbox/e2b"
	"github.com/foundry-agents/foundry/integrations/sandbox/hosted"
	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func (n *node) newSandboxProviders(ctx context.Context) (*placement.Providers, error) {
	owner, err := n.installationID(ctx)
	if err != nil {
		return nil, err
	}
	return n.placementOf(n.drivers(owner, n.Config.Home)), nil
}

// drivers returns one for each provider. The local one keeps its sandboxes in dir.
func (n *node) drivers(owner string, dir home.Dir) map[contracts.SandboxProviderID]sandbox.Driver {
	drivers := map[contracts.SandboxProviderID]sandbox.Driver{
		contracts.SandboxProviderLocal:   n.localDriver(dir),
		contracts.SandboxProviderDocker:  n.dockerDriver(owner),
		contracts.SandboxProviderE2B:     n.e2bDriver(owner),
		contracts.SandboxProviderDaytona: n.daytonaDriver(owner),
	}
	maps.Copy(drivers, n.Drivers)
	return drivers
}

func (n *node) placementOf(drivers map[contracts.SandboxProviderID]sandbox.Driver) *placement.Providers {
	given := n.Config.SandboxProviders
	return placement.New(placement.Config{
		Drivers: drivers, Default: given.Default, Configured: slices.AppendSeq(slices.Clone(given.Configured), maps.Keys(n.Drivers)),
		Used: func(ctx context.Context) []contracts.SandboxProviderID {
			if n.db == nil {
				return nil
			}
			used, _ := sandboxactor.ProvidersUsed(ctx, n.db)
			chosen, _ := repository.SandboxProvidersChosen(ctx, n.db)
			return append(used, chosen...)
		},
	})
}

// installationID sets this installation's sandboxes apart from others at the same provider. It is made at the first start.
func (n *node) installationID(ctx context.Context) (id string, err error) {
	if _, err = n.db.Exec(ctx, `INSERT INTO installation (id) VALUES ($1) ON CONFLICT DO NOTHING`, strings.ToLower(rand.Text())); err == nil {
		err = n.db.QueryRow(ctx, `SELECT id FROM installation`).Scan(&id)
	}
	if err != nil {
		return "", fmt.Errorf("read the installation's id: %w", err)
	}
	return id, nil
}

func (n *node) localDriver(dir home.Dir) sandbox.Driver {
	given := n.Config.SandboxProviders.Local
	return local.New(local.Config{
		Home: string(dir), Guest: n.Guest, Agents: dir.Agents(), Mounts: given.Mounts, Hidden: n.network.registries.LoginFiles,
		Path: slices.Concat(given.Path, filepath.SplitList(os.Getenv("PATH"))), CopySnapshots: given.CopySnapshots, Limits: local.Limits(given.Limits),
	})
}

func (n *node) dockerDriver(owner string) sandbox.Driver {
	given := n.Config.SandboxProviders.Docker
	if n.Getenv == nil && given.Host == "" {
		return placement.Absent{Cause: errors.New("it has no daemon; set sandboxProviders.docker.host")}
	}
	return docker.New(docker.Config{
		Owner: owner, Guest: n.Guest, Agents: n.Config.Home.Agents(),
		Host: given.Host, Image: given.Image, Limits: docker.Limits(given.Limits), Getenv: n.Getenv, Log: n.Log,
	})
}

func (n *node) e2bDriver(owner string) sandbox.Driver {
	given := n.Config.SandboxProviders.E2B
	if given.APIKey == "" {
		return withoutKey(contracts.SandboxProviderE2B, "E2B_API_KEY")
	}
	return hosted.New(hosted.Config{Owner: owner, Guest: n.Guest, Provider: e2b.New(e2b.Config{
		APIKey: given.APIKey, Template: given.Template, Domain: given.Domain, APIURL: given.APIURL, SandboxURL: given.SandboxURL,
		Transport: n.Transport, Log: n.Log,
	})})
}

func (n *node) daytonaDriver(owner string) sandbox.Driver {
	given := n.Config.SandboxProviders.Daytona
	if given.APIKey == "" {
		return withoutKey(contracts.SandboxProviderDaytona, "DAYTONA_API_KEY")
	}
	return hosted.New(hosted.Config{Owner: owner, Guest: n.Guest, Provider: daytona.New(daytona.Config{
		APIKey: given.APIKey, APIURL: given.APIURL, Target: given.Target, Snapshot: given.Snapshot, Transport: n.Transport, Log: n.Log,
	})})
}

func withoutKey(id contracts.SandboxProviderID, variable string) sandbox.Driver {
	return placement.Absent{Cause: contracts.Problemf(contracts.CodeNotConfigured,
		"the server has no key for %s; set %s, or sandboxProviders.%[1]s.apiKey in config.toml, and restart it", id, variable)}
}
