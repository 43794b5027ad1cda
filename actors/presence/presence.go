// Package presence is the actor that owns who is watching one task, and emits the
// events of that topic. It knows nothing else of the task, and so wakes none of it.
//
// Each node's [Roll] says who watches through that node, always in full, so a
// command may be repeated. What a node has said outlasts its crash, until
// [Roll.ClearAllBut] takes it back.
package presence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

type state struct {
	byNode map[string][]contracts.AuthorProfile
}

// New returns the actor.
func New() kernel.Actor {
	return kernel.Definition[state]{
		Kind:           message.Presence,
		KeepsLastEvent: true,
		Load:           load,
		Handlers:       []kernel.Handler[state]{kernel.On((*state).set), kernel.On((*state).erase)},
	}
}

func load(ctx context.Context, q postgres.Querier, task string) (state, error) {
	type row struct {
		Node     string
		Watchers []contracts.AuthorProfile
	}
	rows, _ := q.Query(ctx, `SELECT node, watchers FROM task_watchers WHERE task_id = $1`, task)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
	if err != nil {
		return state{}, fmt.Errorf("read the watchers: %w", err)
	}
	s := state{byNode: map[string][]contracts.AuthorProfile{}}
	for _, r := range stored {
		s.byNode[r.Node] = r.Watchers
	}
	return s, nil
}

// Snapshot reads who is watching a task.
func Snapshot(ctx context.Context, q postgres.Querier, id contracts.TaskID) (contracts.Presence, error) {
	s, err := load(ctx, q, string(id))
	return s.view(), err
}

func (s *state) view() contracts.Presence {
	all := []contracts.AuthorProfile{}
	for _, watchers := range s.byNode {
		all = append(all, watchers...)
	}
	slices.SortFunc(all, func(a, b contracts.AuthorProfile) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UserID, b.UserID), cmp.Compare(a.TokenID, b.TokenID))
	})
	return contracts.Presence{Watchers: slices.CompactFunc(all, isSame)}
}

// isSame goes by the name too, since one user's tokens may stand for several people.
func isSame(a, b contracts.AuthorProfile) bool { return a.UserID == b.UserID && a.Name == b.Name }

func (s *state) set(step *kernel.Step, c message.SetWatchers) {
	if slices.Equal(s.byNode[c.Node], c.Watchers) {
		return
	}
	before := s.view()
	if s.byNode = maps.Clone(s.byNode); len(c.Watchers) == 0 {
		delete(s.byNode, c.Node)
		step.Write(`DELETE FROM task_watchers WHERE task_id = $1 AND node = $2`, c.TaskID, c.Node)
	} else {
		s.byNode[c.Node] = c.Watchers
		step.Write(`
			INSERT INTO task_watchers (task_id, node, watchers) VALUES ($1, $2, $3)
			ON CONFLICT (task_id, node) DO UPDATE SET watchers = excluded.watchers`, c.TaskID, c.Node, c.Watchers)
	}
	if after := s.view(); !slices.EqualFunc(before.Watchers, after.Watchers, isSame) {
		step.Emit(contracts.EventPresenceUpdated, after)
	}
}

func (*state) erase(step *kernel.Step, c message.Erase) {
	step.Write(`DELETE FROM task_watchers WHERE task_id = $1`, c.ID)
	step.Erase()
}
