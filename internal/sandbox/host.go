package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/outage"
)

const (
	// hostPatience is how long the making of a link waits for a node, before it tells its caller why.
	hostPatience = 15 * time.Second
	hostPause    = 200 * time.Millisecond
)

// Peers are the other nodes of a cluster.
type Peers interface {
	// AwaitTouch returns once this node knows that it has not been given up.
	AwaitTouch(ctx context.Context) error
	// Running reports whether a node runs. If it is to be waited for, false means that it is lost.
	Running(ctx context.Context, node contracts.NodeID, waitForIt bool) (bool, error)
	// Dial reaches [Pool.Serve] on a node.
	Dial(ctx context.Context, node contracts.NodeID) (net.Conn, error)
	// Describe names a node for people.
	Describe(node contracts.NodeID) string
}

// Host is the node that drives a sandbox's provider and holds its link. While that is away its methods wait, and once it is lost this node acts in its place.
type Host struct {
	pool     *Pool
	provider contracts.SandboxProviderID
	node     contracts.NodeID
}

// Host returns a node as the host of a provider's sandboxes. With none named, it is this one.
func (p *Pool) Host(provider contracts.SandboxProviderID, node contracts.NodeID) Host {
	return Host{pool: p, provider: provider, node: node}
}

// Create is [Pool.Create] at the host. It also returns the node that has acted.
func (h Host) Create(ctx context.Context, spec Spec) (contracts.NodeID, string, error) {
	done, err := h.perform(ctx, order{Verb: verbCreate, ID: spec.ID, Snapshot: spec.Snapshot, Image: spec.Image, progress: spec.Progress})
	return done.Node, done.ExternalID, err
}

// Has reports whether the provider has a machine for a sandbox.
func (h Host) Has(ctx context.Context, id contracts.SandboxID) (bool, error) {
	done, err := h.perform(ctx, order{Verb: verbFind, ID: id})
	return done.Found, err
}

// Suspend is [Pool.Suspend] at the host.
func (h Host) Suspend(ctx context.Context, handle Handle, idleFor time.Duration) (bool, error) {
	done, err := h.perform(ctx, order{Verb: verbSuspend, ID: handle.ID, ExternalID: handle.ExternalID, IdleFor: idleFor})
	return done.Suspended, err
}

// Destroy is [Pool.Destroy] at the host.
func (h Host) Destroy(ctx context.Context, handle Handle) error {
	_, err := h.perform(ctx, order{Verb: verbDestroy, ID: handle.ID, ExternalID: handle.ExternalID})
	return err
}

// Resident reports whether a provider's sandboxes have their files on their host. Any node can become the host of another.
func Resident(provider contracts.SandboxProviderID) bool {
	return provider == contracts.SandboxProviderLocal || provider == contracts.SandboxProviderDocker
}

// ErrHostAway says nothing of the sandbox or of what was asked of it, so it is never a result to record.
var ErrHostAway = outage.Mark(errors.New("the sandbox's node does not answer"))

// errUnanswered marks a request to another node that may be repeated.
var errUnanswered = errors.New("the node did not answer")

// reach repeats a request for as long as the host does not answer. It reports false if this node is to act instead.
func (h Host) reach(ctx context.Context, request func() error) (elsewhere bool, _ error) {
	peers := h.pool.config.Peers
	if peers == nil || h.node == "" || h.node == h.pool.config.Node {
		return false, nil
	}
	for ctx.Err() == nil {
		running, err := peers.Running(ctx, h.node, Resident(h.provider))
		if err != nil {
			break
		}
		if !running {
			return false, nil
		}
		if err := request(); !errors.Is(err, errUnanswered) {
			return true, err
		}
		select {
		case <-time.After(hostPause):
		case <-ctx.Done():
		}
	}
	return true, fmt.Errorf("%w: %s; `foundry node list` shows how it is", ErrHostAway, peers.Describe(h.node))
}

func (h Host) perform(ctx context.Context, o order) (done outcome, _ error) {
	o.Provider = h.provider
	elsewhere, err := h.reach(ctx, func() error {
		conn, answer, err := h.pool.ask(ctx, h.node, o)
		if done = answer; err == nil {
			_ = conn.Close()
		}
		return err
	})
	if elsewhere {
		return done, err
	}
	return h.pool.carryOut(ctx, o)
}

// Node returns this node's id.
func (p *Pool) Node() contracts.NodeID { return p.config.Node }
