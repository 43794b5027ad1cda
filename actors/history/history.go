// Package history is the actor that owns an organization's append-only feed of
// who asked for what. An entry travels in the outbox of the commit that it
// records, so a crash neither loses nor doubles one.
package history

import (
	"context"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/table"
)

// snapshotEntries bounds a snapshot.
const snapshotEntries = 200

type state struct{ length int64 }

type entryRow struct {
	contracts.Author
	OrganizationID contracts.OrganizationID
	Number         int64
	Time           time.Time
	Action         contracts.Action
	RepositoryID   contracts.RepositoryID
	TaskID         contracts.TaskID
	Branch         string
	Detail         string
}

var entries = table.New[entryRow]("history_entries", "organization_id, number")

// New returns the actor.
func New() kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.History,
		Load: func(ctx context.Context, q postgres.Querier, id string) (s state, err error) {
			err = q.QueryRow(ctx, `SELECT coalesce(max(number), 0) FROM history_entries WHERE organization_id = $1`, id).Scan(&s.length)
			return s, err
		},
		Handlers: []kernel.Handler[state]{kernel.On((*state).record)},
	}
}

func (s *state) record(step *kernel.Step, c message.RecordHistory) {
	s.length++
	e := c.Entry
	step.Save(entries.Put(entryRow{
		OrganizationID: c.OrganizationID, Number: s.length, Time: e.Time, Author: e.By, Action: e.Action,
		RepositoryID: e.RepositoryID, TaskID: e.TaskID, Branch: e.Branch, Detail: e.Detail,
	}))
	step.Emit(contracts.EventHistoryAppended, e)
}

// Snapshot reads the end of an organization's history.
func Snapshot(ctx context.Context, q postgres.Querier, id contracts.OrganizationID) (contracts.HistorySnapshot, error) {
	rows, err := entries.All(ctx, q, "WHERE organization_id = $1 ORDER BY number DESC LIMIT $2", id, snapshotEntries)
	snapshot := contracts.HistorySnapshot{Entries: []contracts.HistoryEntry{}}
	for _, e := range slices.Backward(rows) {
		snapshot.Entries = append(snapshot.Entries, contracts.HistoryEntry{
			Time: e.Time, By: e.Author, Action: e.Action, RepositoryID: e.RepositoryID, TaskID: e.TaskID, Branch: e.Branch, Detail: e.Detail,
		})
	}
	return snapshot, err
}
