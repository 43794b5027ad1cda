package sandbox

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// placed records the host before anything is made there, so that a creation which is repeated after a crash goes to the same.
func (s *state) placed(_ *kernel.Step, c message.SandboxPlaced) {
	if s.Status == contracts.SandboxCreating {
		s.NodeID, s.Placed = c.NodeID, true
	}
}

// place also removes the sandbox that this one replaces, whose links would go on working, and any copy that the new host has kept from before.
func (d *Deps) place(ctx context.Context, s state) (kernel.Command, error) {
	chosen, err := d.choose(ctx, s)
	if err != nil {
		return nil, err
	}
	if s.Epoch > 0 && sandbox.Resident(s.SandboxProviderID) {
		if err := d.Kernel.Confirm(ctx); err != nil {
			return nil, err
		}
		for _, node := range []contracts.NodeID{s.NodeID, chosen} {
			if err := d.Pool.Host(s.SandboxProviderID, node).Destroy(ctx, sandbox.Handle{ID: s.ID}); err != nil {
				return nil, err
			}
		}
	}
	return message.SandboxPlaced{SandboxID: s.ID, NodeID: chosen}, nil
}

// choose has the build of a snapshot on the node that it is for.
func (d *Deps) choose(ctx context.Context, s state) (wanted contracts.NodeID, _ error) {
	if err := d.DB.QueryRow(ctx, `SELECT coalesce((SELECT node_id FROM snapshots WHERE task_id = $1), '')`, s.TaskID).Scan(&wanted); err != nil {
		return "", fmt.Errorf("read which node a snapshot is for: %w", err)
	}
	loads, err := Loads(ctx, d.DB)
	if err != nil {
		return "", err
	}
	awake := map[contracts.NodeID]int{}
	for node, load := range loads {
		awake[node] = load.Awake
	}
	return d.Choose(ctx, wanted, awake)
}

// snapshotAt returns a node's own snapshot of the repository that another is of. If it has none, the provider will not find the other, and starts empty.
func (d *Deps) snapshotAt(ctx context.Context, node contracts.NodeID, other string) (name string, _ error) {
	if other == "" {
		return "", nil
	}
	err := d.DB.QueryRow(ctx, `
		SELECT coalesce((
			SELECT own.task_id FROM snapshots other JOIN snapshots own USING (organization_id, repository_id, sandbox_provider_id)
			WHERE other.task_id = $1 AND own.node_id = $2 AND own.status = 'ready'
		), $1)`, other, node).Scan(&name)
	return name, err
}

// residents are the sandboxes that have their files on their host.
var residents = `sandboxes WHERE status IN ('creating', 'running', 'suspended', 'destroying') AND node_id <> '' AND ` + isResident

// isResident is [sandbox.Resident] in SQL.
var isResident = func() string {
	var quoted []string
	for _, provider := range contracts.SandboxProviderIDs() {
		if sandbox.Resident(provider) {
			quoted = append(quoted, "'"+string(provider)+"'")
		}
	}
	return "sandbox_provider_id IN (" + strings.Join(quoted, ", ") + ")"
}()

// Load counts the sandboxes that have their files on a node.
type Load struct{ Sandboxes, Awake int }

// Loads reads the load of each node that has any.
func Loads(ctx context.Context, q postgres.Querier) (map[contracts.NodeID]Load, error) {
	var (
		loads = map[contracts.NodeID]Load{}
		node  contracts.NodeID
		load  Load
	)
	rows, _ := q.Query(ctx, `SELECT node_id, count(*), count(*) FILTER (WHERE status <> 'suspended') FROM `+residents+` GROUP BY node_id`)
	if _, err := pgx.ForEachRow(rows, []any{&node, &load.Sandboxes, &load.Awake}, func() error { loads[node] = load; return nil }); err != nil {
		return nil, fmt.Errorf("count the nodes' sandboxes: %w", err)
	}
	return loads, nil
}

// Resident is a sandbox that has its files on its host.
type Resident struct {
	ID     contracts.SandboxID
	TaskID contracts.TaskID
}

// Residents lists some of a node's, and others each time.
func Residents(ctx context.Context, q postgres.Querier, node contracts.NodeID, limit int) ([]Resident, error) {
	rows, _ := q.Query(ctx, `SELECT id, task_id FROM `+residents+` AND node_id = $1 ORDER BY random() LIMIT $2`, node, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Resident])
}

// Hosts reports whether a node is the host of a task's sandbox.
func Hosts(ctx context.Context, q postgres.Querier, node contracts.NodeID, task contracts.TaskID) (hosts bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM task_index i JOIN sandboxes s ON s.id = i.sandbox_id WHERE i.task_id = $1 AND s.node_id = $2)`,
		task, node).Scan(&hosts)
	return hosts, err
}

// ForgetEnded drops from this node's pool the sandboxes that another node has destroyed.
func (d *Deps) ForgetEnded(ctx context.Context) error {
	var id contracts.SandboxID
	rows, _ := d.DB.Query(ctx, `
		SELECT opened FROM unnest($1::text[]) AS opened LEFT JOIN sandboxes ON id = opened
		WHERE status = 'destroyed' OR status IS NULL AND NOT EXISTS (SELECT FROM task_index WHERE sandbox_id = opened)`, d.Pool.Opened())
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error { d.Pool.Forget(id); return nil })
	return err
}
