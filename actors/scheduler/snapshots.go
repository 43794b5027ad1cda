package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/table"
)

const (
	// maxBuilds bounds the snapshots that are being built at one time.
	maxBuilds = 2
	// rebuildAfter is the least time between two builds for one repository.
	rebuildAfter = time.Hour
	// buildLimit is when a build that has not reported is given up.
	buildLimit = 6 * time.Hour
)

// A snapshot is one generation, which never changes once it is ready.
type snapshot struct {
	TaskID contracts.TaskID
	message.SnapshotKey
	// NodeID is set if the provider keeps it on one node. Each node then has generations of its own.
	NodeID    contracts.NodeID
	Status    contracts.WarmSnapshotStatus
	Commit    string
	Error     string
	CreatedAt time.Time
}

var snapshots = table.New[snapshot]("snapshots", "task_id")

const ofKey = "organization_id = $1 AND repository_id = $2 AND sandbox_provider_id = $3"

// readyFor reads the name of the snapshot to start from, which is empty if there is none. The sandbox takes its own node's in its place.
func readyFor(ctx context.Context, q postgres.Querier, key message.SnapshotKey) (string, error) {
	s, err := snapshots.One(ctx, q, "WHERE status = 'ready' AND "+ofKey+" LIMIT 1", key.OrganizationID, key.RepositoryID, key.SandboxProviderID)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return string(s.TaskID), err
}

// generations are a repository's snapshots that can be used where a sandbox is.
type generations struct {
	node contracts.NodeID
	all  []snapshot
}

func generationsOf(ctx context.Context, q postgres.Querier, c message.ConsiderSnapshot) (g generations, err error) {
	if sandbox.Resident(c.SandboxProviderID) {
		if err := q.QueryRow(ctx, `SELECT coalesce((SELECT node_id FROM sandboxes WHERE id = $1), '')`, c.SandboxID).Scan(&g.node); err != nil {
			return g, err
		}
	}
	g.all, err = snapshots.All(ctx, q, "WHERE node_id = $4 AND "+ofKey, c.OrganizationID, c.RepositoryID, c.SandboxProviderID, g.node)
	return g, err
}

func (s *state) consider(step *kernel.Step, task message.ConsiderSnapshot, known generations) {
	if !s.Warms(task.SandboxProviderID) || slices.ContainsFunc(known.all, func(k snapshot) bool {
		underWay := k.Status == contracts.WarmSnapshotQueued || k.Status == contracts.WarmSnapshotBuilding
		return underWay || step.Now.Sub(k.CreatedAt) < rebuildAfter || k.Status == contracts.WarmSnapshotReady && k.Commit == task.Commit
	}) {
		return
	}
	step.Save(snapshots.Put(snapshot{
		TaskID: contracts.TaskID(step.NewID("task")), SnapshotKey: task.SnapshotKey, NodeID: known.node, Status: contracts.WarmSnapshotQueued, CreatedAt: step.Now,
	}))
	step.Send(message.StartBuilds{})
}

// nextBuilds reads the oldest of the queued snapshots that there is room to build.
func nextBuilds(ctx context.Context, q postgres.Querier, _ message.StartBuilds) ([]snapshot, error) {
	return snapshots.All(ctx, q, `
		WHERE status = 'queued' ORDER BY created_at LIMIT (SELECT greatest(0, $1 - count(*)) FROM snapshots WHERE status = 'building')`, maxBuilds)
}

func (*state) startBuilds(step *kernel.Step, _ message.StartBuilds, next []snapshot) {
	for _, s := range next {
		s.Status, s.CreatedAt = contracts.WarmSnapshotBuilding, step.Now
		step.Save(snapshots.Put(s))
		step.Send(message.BuildSnapshot{RepositoryID: s.RepositoryID, TaskID: s.TaskID, SandboxProviderID: s.SandboxProviderID})
	}
}

// built replaces the generation before. A build that has failed leaves that in use, and replaces only an earlier failure.
func (*state) built(step *kernel.Step, c message.SnapshotBuilt) {
	step.Write(`
		DELETE FROM snapshots old USING snapshots new
		WHERE new.task_id = $1 AND new.status = 'building' AND (old.status = 'failed' OR old.status = 'ready' AND $2 = '')
		AND (old.organization_id, old.repository_id, old.sandbox_provider_id, old.node_id) =
			(new.organization_id, new.repository_id, new.sandbox_provider_id, new.node_id)`,
		c.TaskID, c.Error)
	step.Write(`
		UPDATE snapshots SET status = CASE $2 WHEN '' THEN 'ready' ELSE 'failed' END, error = $2, commit = $3
		WHERE task_id = $1 AND status = 'building'`, c.TaskID, c.Error, c.Commit)
	step.Send(message.StartBuilds{})
}

func (*state) drop(step *kernel.Step, c message.DropSnapshots) {
	step.Write(`DELETE FROM snapshots WHERE repository_id = $1`, c.RepositoryID)
}

// retire forgets the snapshots that are too old, or whose repository has left its organization.
func (s *state) retire(step *kernel.Step) {
	var oldest time.Time
	if s.SnapshotLifetime > 0 {
		oldest = step.Now.Add(-s.SnapshotLifetime)
	}
	step.Write(`
		DELETE FROM snapshots s WHERE created_at < CASE status WHEN 'building' THEN $1::timestamptz ELSE $2 END
		OR NOT EXISTS (SELECT FROM repositories r WHERE r.id = s.repository_id AND r.organization_id = s.organization_id AND NOT removed)`,
		step.Now.Add(-buildLimit), oldest)
	step.Send(message.StartBuilds{})
}

// Keeps reads whether a snapshot is still to be started from, or is being built.
func Keeps(ctx context.Context, q postgres.Querier, name string) (kept bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM snapshots WHERE task_id = $1 AND status <> 'failed')`, name).Scan(&kept)
	return kept, err
}

// SnapshotsOf reads a repository's snapshots, newest first.
func SnapshotsOf(ctx context.Context, q postgres.Querier, repository contracts.RepositoryID) ([]contracts.WarmSnapshot, error) {
	found, err := snapshots.All(ctx, q,
		"WHERE (repository_id, organization_id) = (SELECT id, organization_id FROM repositories WHERE id = $1) ORDER BY created_at DESC", repository)
	views := make([]contracts.WarmSnapshot, len(found))
	for i, s := range found {
		views[i] = contracts.WarmSnapshot{
			TaskID: s.TaskID, SandboxProviderID: s.SandboxProviderID, NodeID: s.NodeID,
			Status: s.Status, Commit: s.Commit, Error: s.Error, CreatedAt: s.CreatedAt,
		}
	}
	return views, err
}
