package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/foundry-agents/foundry/actors/message"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/user"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/cluster"
)

// namedTasks bounds [contracts.Node.Remaining].
const namedTasks = 10

// Nodes is the cluster, or the one server, as the API needs it.
type Nodes struct {
	// Self is the one that is answering.
	Self     contracts.NodeID
	List     func(context.Context) ([]cluster.Peer, error)
	Count    func() int
	Draining func() bool
}

type nodeInput struct {
	settingsInput
	Node string `path:"node" doc:"An id, a name or an address."`
}

func (a *api) nodeRoutes() {
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/nodes", "listNodes", "List the nodes of the cluster, or the one server"), "Only the server's owner can."),
		func(ctx context.Context, _ call, _ *settingsInput) (*body[contracts.NodeList], error) {
			peers, err := a.Nodes.List(ctx)
			if err != nil {
				return nil, err
			}
			nodes, err := a.describeNodes(ctx, peers...)
			return respond(contracts.NodeList{Nodes: nodes}, err)
		})
	const drain = "/v1/nodes/{node}/drain"
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodPut, drain, "drainNode", "Have a node take no new work, and pass its sandboxes on"),
		"Only the server's owner can. It is done when the node has no sandboxes, and holds until the node is restarted. Repeating it is harmless."),
		func(ctx context.Context, c call, in *nodeInput) (*body[contracts.Node], error) {
			return respond(a.drain(ctx, c, in.Node, true))
		})
	route(a, contracts.RoleAdmin, answering(http.StatusOK,
		operation(http.MethodDelete, drain, "cancelDrain", "Have a draining node take work again"), "Only the server's owner can."),
		func(ctx context.Context, c call, in *nodeInput) (*body[contracts.Node], error) {
			return respond(a.drain(ctx, c, in.Node, false))
		})
}

func (a *api) drain(ctx context.Context, c call, name string, wanted bool) (none contracts.Node, _ error) {
	peers, err := a.Nodes.List(ctx)
	if err != nil {
		return none, err
	}
	peer, err := findNode(peers, name)
	if err != nil {
		return none, err
	}
	command := message.DrainNode{NodeID: peer.ID, Name: peer.Label()}
	takesOver := func(other cluster.Peer) bool { return other.ID != peer.ID && other.Status() == contracts.NodeActive }
	switch {
	case !wanted:
	case peer.Term == "":
		return none, conflict("%s is %s, and only a running node can pass its work on; its tasks are rebuilt elsewhere when they are next used", name, peer.Status())
	case !peer.Draining && !slices.ContainsFunc(peers, takesOver):
		return none, conflict("%s is the only active node, so none could take its work; start another with FOUNDRY_CLUSTER_LISTEN first", name)
	default:
		command.Run = peer.Run
	}
	if peer.Draining != wanted {
		if err := a.tell(ctx, c.settled(), command); err != nil {
			return none, err
		}
	}
	peer.Draining = wanted
	nodes, err := a.describeNodes(ctx, peer)
	if err != nil {
		return none, err
	}
	return nodes[0], nil
}

// findNode prefers one that is running, since a machine that has been set up anew has the name and the address of its former self.
func findNode(peers []cluster.Peer, name string) (none cluster.Peer, _ error) {
	found := slices.DeleteFunc(slices.Clone(peers), func(p cluster.Peer) bool { return string(p.ID) != name && p.Name != name && p.Address != name })
	if running := slices.DeleteFunc(slices.Clone(found), func(p cluster.Peer) bool { return p.Term == "" }); len(running) > 0 {
		found = running
	}
	switch len(found) {
	case 0:
		return none, contracts.Problemf(contracts.CodeNotFound, "there is no node %.100q; `foundry node list` shows them", name)
	case 1:
		return found[0], nil
	}
	return none, invalid("%d nodes are called %s; name one by its id, from `foundry node list`", len(found), name)
}

func (a *api) describeNodes(ctx context.Context, peers ...cluster.Peer) ([]contracts.Node, error) {
	loads, err := sandboxactor.Loads(ctx, a.DB)
	if err != nil {
		return nil, err
	}
	tokens, err := user.NodeTokens(ctx, a.DB)
	if err != nil {
		return nil, err
	}
	nodes := make([]contracts.Node, len(peers))
	for i, p := range peers {
		nodes[i] = contracts.Node{
			ID: p.ID, Name: p.Name, Address: p.Address, Status: p.Status(), Version: p.Version, Capacity: p.Capacity,
			Sandboxes: loads[p.ID].Sandboxes, Awake: loads[p.ID].Awake, SeenAt: p.SeenAt, TokenID: tokens[p.ID], Answering: p.ID == a.Nodes.Self,
		}
		if p.Status() != contracts.NodeDraining {
			continue
		}
		remaining, err := sandboxactor.Residents(ctx, a.DB, p.ID, namedTasks)
		if err != nil {
			return nil, err
		}
		for _, resident := range remaining {
			nodes[i].Remaining = append(nodes[i].Remaining, resident.TaskID)
		}
		slices.Sort(nodes[i].Remaining)
	}
	return nodes, nil
}
