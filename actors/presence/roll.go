package presence

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/wake"
)

const (
	// gatherFor bounds the writes that subscribing can cause, and hides a subscription that only starts over.
	gatherFor   = 100 * time.Millisecond
	retryAfter  = 2 * time.Second
	tellTimeout = time.Minute
)

// RollConfig is what a [Roll] works with.
type RollConfig struct {
	DB postgres.Querier
	// Node is new at each start, as the connections are.
	Node string
	// Profile reads what to call a token's holder. [pgx.ErrNoRows] means that the token is gone.
	Profile func(context.Context, postgres.Querier, contracts.TokenID) (contracts.AuthorProfile, error)
	Log     *slog.Logger
}

// Roll counts one node's subscriptions to presence topics, and tells their actors.
type Roll struct {
	RollConfig
	changed chan struct{}

	mu      sync.Mutex
	present map[contracts.TaskID]map[contracts.TokenID]int
	untold  map[contracts.TaskID]struct{}
}

// NewRoll returns a roll, which tells nothing until it is run.
func NewRoll(config RollConfig) *Roll {
	return &Roll{
		RollConfig: config, changed: make(chan struct{}, 1),
		present: map[contracts.TaskID]map[contracts.TokenID]int{}, untold: map[contracts.TaskID]struct{}{},
	}
}

// Count notes that a token has one more subscription to a topic, or with -1 one less. It never waits.
func (r *Roll) Count(topic contracts.Topic, token contracts.TokenID, change int) {
	kind, id := topic.Split()
	if kind != contracts.TopicPresence {
		return
	}
	task := contracts.TaskID(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.present[task] == nil {
		r.present[task] = map[contracts.TokenID]int{}
	}
	if r.present[task][token] += change; r.present[task][token] == 0 {
		delete(r.present[task], token)
	}
	if len(r.present[task]) == 0 {
		delete(r.present, task)
	}
	r.doubtLocked(task)
}

func (r *Roll) doubtLocked(task contracts.TaskID) {
	r.untold[task] = struct{}{}
	wake.Up(r.changed)
}

// Run tells the actors of changes until ctx ends.
func (r *Roll) Run(ctx context.Context, k *kernel.Kernel) {
	for wait := gatherFor; ; {
		select {
		case <-r.changed:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		err := r.tellAll(ctx, k)
		if err != nil && wait != retryAfter && ctx.Err() == nil {
			r.Log.WarnContext(ctx, "who is watching cannot be stored for now", "error", err)
		}
		if wait = gatherFor; err != nil {
			wait = retryAfter
		}
	}
}

// tellAll returns the last of its errors, and leaves those tasks for the next time.
func (r *Roll) tellAll(ctx context.Context, k *kernel.Kernel) (failure error) {
	r.mu.Lock()
	tokens := make(map[contracts.TaskID][]contracts.TokenID, len(r.untold))
	for task := range r.untold {
		tokens[task] = slices.Sorted(maps.Keys(r.present[task]))
	}
	clear(r.untold)
	r.mu.Unlock()
	for task := range tokens {
		if err := r.tell(ctx, k, message.SetWatchers{TaskID: task, Node: r.Node}, tokens[task]); err != nil {
			failure = err
			r.mu.Lock()
			r.doubtLocked(task)
			r.mu.Unlock()
		}
	}
	return failure
}

func (r *Roll) tell(ctx context.Context, k *kernel.Kernel, command message.SetWatchers, tokens []contracts.TokenID) error {
	ctx, cancel := context.WithTimeout(ctx, tellTimeout)
	defer cancel()
	for _, token := range tokens {
		switch profile, err := r.Profile(ctx, r.DB, token); {
		case err == nil:
			command.Watchers = append(command.Watchers, profile)
		case !errors.Is(err, pgx.ErrNoRows):
			return err
		}
	}
	// A deleted task has nobody left to tell.
	if err := k.Tell(ctx, kernel.Origin{}, command); contracts.CodeOf(err) != contracts.CodeNotFound {
		return err
	}
	return nil
}

// TellAgain has all who are present told anew.
func (r *Roll) TellAgain() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for task := range r.present {
		r.doubtLocked(task)
	}
}

// ClearAllBut drops the watchers of every node but this one and some others.
func (r *Roll) ClearAllBut(ctx context.Context, k *kernel.Kernel, others ...string) error {
	rows, _ := r.DB.Query(ctx, `SELECT task_id, node FROM task_watchers WHERE node <> ALL ($1)`, append([]string{r.Node}, others...))
	gone, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c message.SetWatchers, _ error) {
		err := row.Scan(&c.TaskID, &c.Node)
		return c, err
	})
	for i := 0; i < len(gone) && err == nil; i++ {
		err = r.tell(ctx, k, gone[i], nil)
	}
	if err != nil {
		return fmt.Errorf("clear the watchers of an earlier run: %w", err)
	}
	return nil
}
