package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/actors/githubdata"
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/internal/blob"
	"github.com/foundry-agents/foundry/internal/githubcache"
)

const (
	pruneEvery   = time.Hour
	choreTimeout = 10 * time.Minute
)

// startChores begins the node's work that is no actor's.
func (n *node) startChores(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var chores sync.WaitGroup
	chores.Go(func() { n.inbox.Process(ctx) })
	chores.Go(func() { n.inbox.Announce(ctx) })
	chores.Go(func() { n.roll.Run(ctx, n.kernel) })
	chores.Go(func() { n.do(ctx, "catch up with GitHub", n.catchUp) })
	chores.Go(func() { n.repeat(ctx, "prune", pruneEvery, n.prune) })
	chores.Go(func() { n.repeat(ctx, "remove what is past its retention", pruneEvery, n.retire) })
	chores.Go(func() { n.repeat(ctx, "plan schedules again", replanEvery, n.replan) })
	chores.Go(func() { n.keepSweeping(ctx) })
	if n.cluster == nil {
		chores.Go(func() { n.do(ctx, "link to the busy sandboxes", n.watchBusy) })
	} else {
		chores.Go(func() { n.cluster.events.Run(ctx) })
		chores.Go(func() { n.followMembers(ctx) })
		chores.Go(func() { n.followSettings(ctx) })
		chores.Go(func() { n.repeat(ctx, "prune the nodes", pruneEvery, n.pruneNodes) })
		chores.Go(func() { n.repeat(ctx, "pass the sandboxes on", moveEvery, n.passSandboxesOn) })
	}
	return func() {
		cancel()
		chores.Wait()
	}
}

// catchUp has everything reconciled. Deliveries were lost while the server was
// down, and the timers may date from other settings and other credentials.
func (n *node) catchUp(ctx context.Context) error {
	organizations, err := githubdata.List(ctx, n.db, "")
	for _, organization := range organizations {
		err = errors.Join(err, n.kernel.Tell(ctx, kernel.Origin{}, message.RefreshAccount{OrganizationID: organization.ID, Repositories: true}))
	}
	return err
}

func (n *node) prune(ctx context.Context) error {
	return errors.Join(n.inbox.Prune(ctx), blob.PruneUploads(ctx, n.db), githubcache.Cache{DB: n.db}.Prune(ctx))
}

// repeat does a chore now, and then at intervals.
func (n *node) repeat(ctx context.Context, chore string, every time.Duration, work func(context.Context) error) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		n.do(ctx, chore, work)
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// do does a chore once, within [choreTimeout], and logs its failure.
func (n *node) do(ctx context.Context, chore string, work func(context.Context) error) {
	limited, cancel := context.WithTimeout(ctx, choreTimeout)
	defer cancel()
	switch err := work(limited); {
	case err == nil, ctx.Err() != nil:
	case limited.Err() != nil:
		n.Log.WarnContext(ctx, "a chore was given up", "chore", chore, "after", choreTimeout, "error", err)
	default:
		n.Log.WarnContext(ctx, "a chore failed", "chore", chore, "error", err)
	}
}
