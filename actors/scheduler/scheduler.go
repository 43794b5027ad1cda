// Package scheduler is the actor that owns the queue of tasks that want to be
// at work, and the record of the repositories' warm snapshots.
//
// It keeps no task in memory: each decision reads the front of the queue. It
// does no slow work either. A snapshot is built by a task of its own, and the
// server removes from a provider those that are no longer recorded here.
package scheduler

import (
	"context"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// Config is the operator's settings.
type Config struct {
	// MaxRunning bounds the tasks that hold a slot.
	MaxRunning int
	// Warms says whether a provider's sandboxes start from snapshots.
	Warms func(contracts.SandboxProviderID) bool
	// SnapshotLifetime bounds how long a snapshot is used, and with it whatever its setup has fetched. Zero is no bound.
	SnapshotLifetime time.Duration
}

type state struct {
	Config
	// quietUntil is when the waiting tasks may next hear of their places. If it is forgotten, they hear sooner.
	quietUntil time.Time
}

// New returns the actor.
func New(config Config) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Scheduler,
		Load: func(context.Context, postgres.Querier, string) (state, error) { return state{Config: config}, nil },
		Handlers: []kernel.Handler[state]{
			kernel.OnKnowing(config.queueBefore, (*state).request),
			kernel.OnKnowing(func(ctx context.Context, q postgres.Querier, c message.ReleaseSlot) (queue, error) {
				return config.queueWithout(ctx, q, c.TaskID)
			}, (*state).release),
			kernel.OnKnowing(func(ctx context.Context, q postgres.Querier, _ message.Reschedule) (queue, error) {
				return config.queueWithout(ctx, q, "")
			}, (*state).reschedule),
			kernel.OnKnowing(generationsOf, (*state).consider),
			kernel.OnKnowing(nextBuilds, (*state).startBuilds),
			kernel.On((*state).built),
			kernel.On((*state).drop),
		},
	}
}

func (s *state) reschedule(step *kernel.Step, _ message.Reschedule, front queue) {
	s.advance(step, front)
	s.retire(step)
}
