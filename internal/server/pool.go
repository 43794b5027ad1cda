package server

import (
	"context"
	"net"
	"net/http"
	"slices"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/session"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/gateway"
	"github.com/foundry-agents/foundry/internal/gateway/inference"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func (n *node) newPool(sessions session.Deps) *sandbox.Pool {
	git := gateway.New(gatewayPolicy{db: n.db, node: n.id, clustered: n.cluster != nil, github: n.github, locator: n.locator}, n.Transport, n.Log)
	models := inference.New(session.ModelGate{Deps: sessions}, n.Transport, n.Log)
	takeOver := func(ctx context.Context, id contracts.SandboxID, from contracts.NodeID) (sandbox.Admission, error) {
		return kernel.Ask(ctx, n.kernel, kernel.Origin{}, message.AdmitLink{SandboxID: id, NodeID: n.id, From: from})
	}
	config := sandbox.Config{
		Node: n.id, Drivers: n.sandboxProviders.Drivers(), TakeOver: takeOver, Claim: kernel.ClaimOf,
		Admit: func(ctx context.Context, id contracts.SandboxID) (sandbox.Admission, error) {
			return takeOver(ctx, id, "")
		},
		Gateway: func(task contracts.TaskID) http.Handler {
			return n.network.proxy.Handler(task, models.Handler(task, git.Handler(task)))
		},
		Lost: func(ctx context.Context, id contracts.SandboxID, epoch int64) error {
			// Whoever has found it gone next sees a task that knows.
			return n.kernel.Tell(ctx, kernel.Origin{Settle: true}, message.SandboxLost{SandboxID: id, Epoch: epoch})
		},
		Restarted: func(ctx context.Context, id contracts.SandboxID) error {
			return n.kernel.Tell(ctx, kernel.Origin{}, message.SandboxCaughtUp{SandboxID: id})
		},
		Install: func(ctx context.Context, pkg string) ([]string, error) {
			installed, err := n.depot.Install(ctx, pkg, nil)
			return installed.Folders, err
		},
		Environment: n.environment,
		Report:      n.reportActivity,
		Redirects:   gateway.Redirects(n.github.URL()),
		Log:         n.Log,
	}
	if n.cluster != nil {
		config.Peers = sandboxPeers{n.cluster.Node}
	}
	return sandbox.NewPool(config)
}

// sandboxPeers is the cluster as the pool of sandboxes needs it.
type sandboxPeers struct{ *cluster.Node }

func (p sandboxPeers) Dial(ctx context.Context, node contracts.NodeID) (net.Conn, error) {
	return p.Node.Dial(ctx, node, sandboxService)
}

// chooseHost asks the database, so that a drain holds from the moment that it is answered.
func (n *node) chooseHost(ctx context.Context, wanted contracts.NodeID, awake map[contracts.NodeID]int) (contracts.NodeID, error) {
	peers, err := n.peers(ctx)
	if err != nil {
		return "", err
	}
	view := cluster.View{Peers: peers}
	if slices.ContainsFunc(view.Workers(), func(p cluster.Peer) bool { return p.ID == wanted }) {
		return wanted, nil
	}
	return view.Choose(awake), nil
}
