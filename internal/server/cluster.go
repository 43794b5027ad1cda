package server

import (
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/cluster/fanout"
	"github.com/foundry-agents/foundry/internal/eventlog"
	"github.com/foundry-agents/foundry/internal/wake"
)

const sandboxService cluster.Service = "foundry-sandboxes/1"

// ensemble is what a node has only in a cluster.
type ensemble struct {
	*cluster.Node
	events *fanout.Fanout
	// appChanged has a value when the saved settings may have changed.
	appChanged chan struct{}
}

// self describes this server as a row of the cluster would.
func (n *node) self() cluster.Peer {
	name, _ := os.Hostname()
	given := n.Config.Cluster
	return cluster.Peer{ID: n.id, Run: n.run.id, Term: n.run.id, Name: name, Address: given.Address, Version: n.Version, Capacity: given.Capacity, SeenAt: time.Now().UTC()}
}

// newEnsemble returns nil for a server that is alone.
func (n *node) newEnsemble() (*ensemble, error) {
	given, self := n.Config.Cluster, n.self()
	if given.Listen == "" {
		return nil, nil //nolint:nilnil // Being alone is no error.
	}
	member, err := cluster.New(cluster.Config{
		ID: self.ID, Run: self.Run, Name: self.Name, Address: self.Address, Version: self.Version, Capacity: self.Capacity,
		Forwarded: given.Address != given.Listen, Expiry: given.Expiry, LostAfter: given.LostAfter, Database: n.db.Config().ConnConfig, Key: n.key, Log: n.Log,
		Rejoined: func() { n.sandboxes.Unlink(); n.sweepSoon() }, Fail: n.run.fail,
	})
	if err != nil {
		return nil, err
	}
	e := &ensemble{Node: member, appChanged: make(chan struct{}, 1)}
	e.events = fanout.New(fanout.Config{DB: n.db, Node: n.id, Peers: member, Local: follower{n}, Log: n.Log})
	member.Serve(fanout.Service, e.events.Serve)
	member.Serve(sandboxService, func(ctx context.Context, conn net.Conn) { n.sandboxes.Serve(ctx, conn) })
	return e, nil
}

// publisher is where this node's actors publish.
func (n *node) publisher() eventlog.Publisher {
	if n.cluster == nil {
		return n.hub
	}
	return n.cluster.events
}

// follower hears of the events that this node follows, whichever node they come from.
type follower struct{ *node }

func (l follower) Publish(topic contracts.Topic, head int64, events []contracts.Event) {
	if l.hub.Publish(topic, head, events); topic == contracts.AppTopic {
		wake.Up(l.cluster.appChanged)
	}
}

func (n *node) countSubscription(topic contracts.Topic, token contracts.TokenID, change int) {
	if n.roll.Count(topic, token, change); n.cluster != nil {
		n.cluster.events.Count(topic, change)
	}
}

// size is the number of nodes that take requests.
func (n *node) size() int {
	if n.cluster == nil {
		return 1
	}
	return max(1, len(n.cluster.View().Members()))
}

func (n *node) startActors(ctx context.Context) error {
	if n.cluster == nil {
		n.kernel.Start(n.actors...)
		return nil
	}
	given := n.Config.Cluster
	return n.kernel.Join(ctx, kernel.Cluster{Listen: given.Listen, Address: given.Address, Credentials: n.cluster.Credentials(), Membership: n.cluster.Node}, n.actors...)
}

// problems names the nodes that are not as they should be.
func (e *ensemble) problems() []string {
	problems := e.events.Problems()
	for _, p := range e.View().Peers {
		if p.Status() == contracts.NodeSilent {
			problems = append(problems, fmt.Sprintf("The node %s has been silent since %s UTC, and the others do its work; start it again, or it is forgotten after a day",
				p.Label(), p.SeenAt.Format(time.DateTime)))
		}
	}
	return problems
}

// peers lists the nodes as the database has them now.
func (n *node) peers(ctx context.Context) ([]cluster.Peer, error) {
	if n.cluster == nil {
		return []cluster.Peer{n.self()}, nil
	}
	return cluster.List(ctx, n.db)
}

func (n *node) draining() bool { return n.cluster != nil && n.cluster.Draining() }
