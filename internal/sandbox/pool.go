// Package sandbox is all that Foundry does in a sandbox, whoever provides it:
// commands, file tools, and every use of git.
//
// A [Pool] holds one link to each sandbox in use, and makes a new one when it
// breaks. A command goes on meanwhile, and is picked up where the link broke,
// by this server or by the next. In a cluster only a sandbox's [Host] has the link to
// its guest, and the other nodes' links are relayed over that. Nothing that a guest sends is trusted: all of
// it is bounded in size and time.
package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/foundry-agents/foundry/contracts"
)

// Config is what a [Pool] is made from.
type Config struct {
	Drivers map[contracts.SandboxProviderID]Driver
	// Node is this one, and Peers the others, if there can be any.
	Node  contracts.NodeID
	Peers Peers
	// Admit records that this node is about to make a link, and returns its terms. If another is the host, it only says so.
	Admit func(ctx context.Context, id contracts.SandboxID) (Admission, error)
	// TakeOver is Admit after this node has taken the place of a host, unless another was first.
	TakeOver func(ctx context.Context, id contracts.SandboxID, from contracts.NodeID) (Admission, error)
	// Claim, if set, says whose work a context belongs to, and gives a number that is higher for whoever takes that work over.
	Claim func(ctx context.Context) (owner string, fence int64)
	// Install puts a package into this node's folder of agents, for a node that is about to [Sandbox.Share] it, and returns its folders.
	Install func(ctx context.Context, pkg string) ([]string, error)
	// Lost, if set, hears that the link of an epoch has found its sandbox gone.
	Lost func(ctx context.Context, id contracts.SandboxID, epoch int64) error
	// Restarted hears that an [Admission.Restart] has been carried out.
	Restarted func(ctx context.Context, id contracts.SandboxID) error
	// Gateway returns all that a task's sandbox can reach.
	Gateway func(task contracts.TaskID) http.Handler
	// Environment, if set, is asked for each program that a person or an agent runs.
	Environment func(ctx context.Context, task contracts.TaskID) (Environment, error)
	// Report, if set, is told what goes on in a sandbox, as the link of an epoch has found it.
	Report func(ctx context.Context, id contracts.SandboxID, epoch int64, activity contracts.SandboxActivity) error
	// Redirects maps URL prefixes to the gateway's paths that git is sent to instead.
	Redirects map[string]string
	Log       *slog.Logger
}

// Admission is the permission to make one link.
type Admission struct {
	Task       contracts.TaskID
	Provider   contracts.SandboxProviderID
	ExternalID string
	// Node is the host.
	Node  contracts.NodeID
	Epoch int64
	// Gone refuses the link, because the sandbox has yet to be rebuilt.
	Gone bool
	// Restart asks for a new guest, since the one that may be running is ahead of the database.
	Restart bool
}

// Pool holds this node's links.
type Pool struct {
	config Config
	closed atomic.Bool
	// creating keeps a sandbox from being created while it is swept.
	creating Locks

	mu        sync.Mutex
	sandboxes map[contracts.SandboxID]*Sandbox
}

// NewPool returns a pool with no links.
func NewPool(config Config) *Pool {
	return &Pool{config: config, sandboxes: map[contracts.SandboxID]*Sandbox{}}
}

// Open returns a sandbox. The link is made when it is first needed.
func (p *Pool) Open(id contracts.SandboxID) *Sandbox {
	p.mu.Lock()
	defer p.mu.Unlock()
	s, ok := p.sandboxes[id]
	if !ok {
		s = &Sandbox{id: id, pool: p, linking: make(chan struct{}, 1)}
		p.sandboxes[id] = s
	}
	return s
}

// Driver returns a provider's driver, or a problem that names those there are.
func (p *Pool) Driver(provider contracts.SandboxProviderID) (Driver, error) {
	driver, ok := p.config.Drivers[provider]
	if !ok {
		return nil, contracts.Problemf(contracts.CodeInvalid, "there is no sandbox provider %q; this server has %v",
			provider, slices.Sorted(maps.Keys(p.config.Drivers)))
	}
	return driver, nil
}

// RunsImages reports whether a provider's driver is an [Imager].
func (p *Pool) RunsImages(provider contracts.SandboxProviderID) bool {
	_, ok := p.config.Drivers[provider].(Imager)
	return ok
}

// Create makes a sandbox and returns the provider's id for it. It is safe to repeat.
func (p *Pool) Create(ctx context.Context, provider contracts.SandboxProviderID, spec Spec) (string, error) {
	driver, err := p.Driver(provider)
	if err != nil {
		return "", err
	}
	release, err := p.HoldCreation(ctx, spec.ID)
	if err != nil {
		return "", err
	}
	defer release()
	externalID, err := driver.Create(ctx, spec)
	if err != nil {
		return "", fmt.Errorf("create the sandbox: %w", err)
	}
	return externalID, nil
}

// HoldCreation waits until a sandbox is not being created on this node, and keeps it so until release is called.
func (p *Pool) HoldCreation(ctx context.Context, id contracts.SandboxID) (release func(), _ error) {
	return p.creating.Lock(ctx, id)
}

// Destroy removes a sandbox and its link. It is safe to repeat.
func (p *Pool) Destroy(ctx context.Context, provider contracts.SandboxProviderID, handle Handle) error {
	driver, err := p.Driver(provider)
	if err != nil {
		return err
	}
	if err := driver.Destroy(ctx, handle); err != nil {
		return fmt.Errorf("destroy the sandbox: %w", err)
	}
	p.Forget(handle.ID)
	return nil
}

// Opened returns the sandboxes that the pool knows of.
func (p *Pool) Opened() []contracts.SandboxID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.sandboxes))
}

// Forget is for a sandbox that has been destroyed.
func (p *Pool) Forget(id contracts.SandboxID) {
	p.mu.Lock()
	s := p.sandboxes[id]
	delete(p.sandboxes, id)
	p.mu.Unlock()
	if s != nil {
		s.Unlink()
	}
}

// Close drops all links, and makes no more. The sandboxes and their commands keep running.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.Unlink()
}

// Unlink drops all links.
func (p *Pool) Unlink() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sandboxes {
		s.Unlink()
	}
}
