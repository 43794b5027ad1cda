package server

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/allowlist"
	"github.com/foundry-agents/foundry/internal/gateway/webproxy"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/registry"
)

const (
	// noticeTimeout is how long a refusal waits for its task to take note of it.
	noticeTimeout = 5 * time.Second
	// firstOpenPort is the lowest on which a sandbox's guest may listen.
	firstOpenPort = 1024
)

// network is the node's part of what sandboxes can reach beyond git.
type network struct {
	proxy      *webproxy.Proxy
	registries registry.Settings
	guest      guestapi.Network
	// hosts are those of every repository.
	hosts    []contracts.AllowedHost
	warnings []string
}

func (n *node) newNetwork() (*network, error) {
	settings, w := n.Config.Network, &network{}
	if n.Machine != nil && !settings.NoRegistries {
		w.registries = registry.Read(*n.Machine)
	}
	site, err := url.Parse(n.github.URL())
	if err != nil {
		return nil, err
	}
	if w.proxy, err = webproxy.New(webproxy.Config{
		Policy: hostPolicy{n}, Hosts: settings.Allow, Private: settings.Private, Registries: w.registries,
		GitHub: site, Outbound: n.Config.Outbound, Key: n.key, Resolve: n.Resolve, Log: n.Log,
	}); err != nil {
		return nil, err
	}
	w.guest.NPMConfig, w.warnings = w.registries.NPMConfig, w.registries.Warnings
	var authorities []byte
	for _, root := range append(slices.Concat(n.Config.Outbound.ExtraRoots, w.registries.Roots), w.proxy.Authority()) {
		authorities = append(authorities, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})...)
	}
	w.guest.Authorities = string(authorities)
	w.add(settings.Allow, contracts.HostOfServer)
	w.add(w.registries.Hosts, contracts.HostOfRegistry)
	return w, nil
}

func (w *network) add(hosts allowlist.List, source contracts.HostSource) {
	for _, host := range hosts {
		w.hosts = append(w.hosts, contracts.AllowedHost{Host: host.String(), Source: source})
		switch {
		case !allowlist.Target(host).IsLoopback():
		case host.Port >= firstOpenPort:
			w.guest.Relays = append(w.guest.Relays, host.String())
		default:
			w.warnings = append(w.warnings, fmt.Sprintf(
				"Sandboxes reach this machine's loopback only on a port from %d up, so not %s; name such a port, or another address", firstOpenPort, host))
		}
	}
}

// hostPolicy lets a sandbox reach what its repository's admins and its .foundry/config.toml allow.
type hostPolicy struct{ *node }

func (p hostPolicy) Access(ctx context.Context, task contracts.TaskID) (webproxy.Access, error) {
	source, err := checkout.SourceOf(ctx, p.db, task)
	if err != nil {
		return webproxy.Access{}, err
	}
	allowed, err := repository.AllowedHosts(ctx, p.db, source.RepositoryID)
	return webproxy.Access{Repository: allowed.FullName, Hosts: allowlist.ListOf(slices.Concat(allowed.Hosts, source.Allow)), Trusted: !source.Fork}, err
}

func (p hostPolicy) Blocked(ctx context.Context, task contracts.TaskID, host allowlist.Entry) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), noticeTimeout)
	defer cancel()
	if err := p.kernel.Tell(ctx, kernel.Origin{}, message.HostBlocked{TaskID: task, Host: host.String()}); err != nil {
		p.Log.WarnContext(ctx, "a task was not told of a blocked host", "task", task, "host", host.String(), "error", err)
	}
}
