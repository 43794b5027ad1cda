package kernel

import (
	"errors"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
)

// singleNode returns a cluster of one that opens no port. It is never started
// as a member, which is all that needs remoting; requests need only a lookup.
func singleNode(kinds []*cluster.Kind) *cluster.Cluster {
	// The library logs whole messages, which hold what users wrote, and reports
	// as errors the retries that are routine here. The kernel logs for it.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	lookup := &localLookup{}
	c := cluster.New(system, cluster.Configure("foundry", nil, lookup, nil, cluster.WithKinds(kinds...)))
	c.IdentityLookup = lookup
	lookup.Setup(c, nil, false)
	return c
}

// localLookup places every actor on this node. The process registry, which
// holds each name once, is its table of activations.
type localLookup struct {
	cluster *cluster.Cluster
	// mu keeps a name from being seen before its mailbox is ready.
	mu sync.Mutex
}

func (l *localLookup) Setup(c *cluster.Cluster, _ []string, _ bool) { l.cluster = c }

func (l *localLookup) Get(identity *cluster.ClusterIdentity) *actor.PID {
	kind, ok := l.cluster.Config.Kinds[identity.Kind]
	if !ok {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	pid, err := l.cluster.ActorSystem.Root.SpawnNamed(cluster.WithClusterIdentity(kind.Props, identity), identity.AsKey())
	if err != nil && !errors.Is(err, actor.ErrNameExists) {
		return nil
	}
	return pid
}

func (*localLookup) RemovePid(*cluster.ClusterIdentity, *actor.PID) {}

func (*localLookup) Shutdown() {}
