package task

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/table"
)

var (
	tasks    = table.New[row]("tasks", "task_id")
	sessions = table.New[session]("task_sessions", "session_id")
	// reservations are the repository's. Reads start from them, since a task has one from its first moment.
	reservations = table.New[message.Reservation]("task_index", "task_id")
)

func load(ctx context.Context, q postgres.Querier, id string) (s state, err error) {
	if s.row, err = tasks.One(ctx, q, "WHERE task_id = $1", id); err != nil {
		return s, err
	}
	all, err := sessions.All(ctx, q, "WHERE task_id = $1 ORDER BY position", id)
	for _, session := range all {
		s.restore(session)
	}
	return s, err
}

// HasCheckout reads whether the task's files are in its sandbox.
func HasCheckout(ctx context.Context, q postgres.Querier, id contracts.TaskID) (has bool, err error) {
	err = q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM tasks WHERE task_id = $1 AND cloned)`, id).Scan(&has)
	return has, err
}

// Defaults reads the agent and the model that a task was created with.
func Defaults(ctx context.Context, q postgres.Querier, id contracts.TaskID) (d message.SessionSettings, err error) {
	err = q.QueryRow(ctx, `SELECT i.agent, coalesce(t.model, '') FROM task_index i LEFT JOIN tasks t USING (task_id) WHERE task_id = $1`, id).Scan(&d.Agent, &d.Model)
	return d, err
}

// Get reads a task. Like [List], it needs a [postgres.Snapshot] to read from.
func Get(ctx context.Context, q postgres.Querier, id contracts.TaskID) (contracts.Task, error) {
	reservation, err := reservations.One(ctx, q, "WHERE task_id = $1", id)
	if err != nil {
		return contracts.Task{}, err
	}
	views, err := viewsOf(ctx, q, []message.Reservation{reservation})
	if err != nil {
		return contracts.Task{}, err
	}
	return views[0], nil
}

// Filter selects a page of the tasks that are in sight. Empty fields select all.
type Filter struct {
	Sight      access.Sight
	Repository contracts.RepositoryID
	// Search is plain text that the title or the branch has in any case, or the number of the pull request.
	Search string
	Status contracts.TaskStatus
	// Branch is a whole name. IDPrefix begins the task's id, and SessionIDPrefix that of one of its sessions.
	Branch, IDPrefix, SessionIDPrefix string
	// After is the last task of the page before.
	After contracts.TaskID
	Limit int
}

// List reads a page of tasks, newest first.
func List(ctx context.Context, q postgres.Querier, filter Filter) (page contracts.TaskPage, err error) {
	where := filter.Sight.Where("repository_id")
	where.And("purpose = ''")
	where.Equal("repository_id", string(filter.Repository))
	filter.narrow(&where)
	where.Given("(created_at, task_id) < (SELECT created_at, task_id FROM task_index WHERE task_id = ?)", string(filter.After))
	found, more, err := reservations.Page(ctx, q, where, "created_at DESC, task_id DESC", filter.Limit)
	if err != nil {
		return page, err
	}
	if more {
		page.Next = string(found[len(found)-1].TaskID)
	}
	page.Tasks, err = viewsOf(ctx, q, found)
	return page, err
}

func viewsOf(ctx context.Context, q postgres.Querier, found []message.Reservation) ([]contracts.Task, error) {
	ids, states := make([]contracts.TaskID, len(found)), make(map[contracts.TaskID]*state, len(found))
	for i, reservation := range found {
		s := reserved(reservation)
		ids[i], states[s.TaskID] = s.TaskID, &s
	}
	rows, err := tasks.All(ctx, q, "WHERE task_id = ANY ($1)", ids)
	if err != nil {
		return nil, err
	}
	for _, r := range rows {
		*states[r.TaskID] = state{row: r}
	}
	all, err := sessions.All(ctx, q, "WHERE task_id = ANY ($1) ORDER BY position", ids)
	if err != nil {
		return nil, err
	}
	for _, session := range all {
		states[session.TaskID].restore(session)
	}
	views := make([]contracts.Task, len(ids))
	for i, id := range ids {
		views[i] = states[id].view()
	}
	return views, nil
}

// ForkOf reads how to reserve a task that goes on from a moment of this one.
// Unless a person has chosen the moment, it must hold all of the work.
func ForkOf(ctx context.Context, q postgres.Querier, id contracts.TaskID, moment message.Moment, chosen bool) (message.ReserveTask, error) {
	r, err := tasks.Get(ctx, q, string(id))
	switch {
	case !chosen && r.CheckpointError != "":
		err = conflict("the latest work of %s is in no checkpoint; remove the cause, or go without it with --checkpoint %d: %s", id, moment.Checkpoint, r.CheckpointError)
	case r.Fork:
		err = conflict("%s works on a pull request from a fork, and a task made from it would give that code the repository's secrets", id)
	}
	return message.ReserveTask{
		RepositoryID: r.RepositoryID, Title: r.Title, BaseBranch: r.BaseBranch, SandboxProviderID: r.SandboxProviderID,
		From: message.ForkPoint{TaskID: id, Moment: moment},
	}, err
}

// Census counts people's tasks by each status but archived.
func Census(ctx context.Context, q postgres.Querier) (map[contracts.TaskStatus]int, error) {
	var (
		counts = map[contracts.TaskStatus]int{
			contracts.TaskPending: 0, contracts.TaskProvisioning: 0, contracts.TaskReady: 0, contracts.TaskRunning: 0, contracts.TaskWaiting: 0, contracts.TaskFailed: 0,
		}
		status contracts.TaskStatus
		count  int
	)
	rows, _ := q.Query(ctx, `SELECT status, count(DISTINCT id) FROM organization_tasks WHERE status <> 'archived' GROUP BY status`)
	_, err := pgx.ForEachRow(rows, []any{&status, &count}, func() error { counts[status] = count; return nil })
	return counts, err
}

// Summaries reads those of some tasks that exist. Like [List], it needs a [postgres.Snapshot] to read from.
func Summaries(ctx context.Context, q postgres.Querier, ids []contracts.TaskID) (map[contracts.TaskID]*contracts.TaskSummary, error) {
	found, err := reservations.All(ctx, q, "WHERE task_id = ANY ($1)", ids)
	if err != nil {
		return nil, err
	}
	views, err := viewsOf(ctx, q, found)
	summaries := make(map[contracts.TaskID]*contracts.TaskSummary, len(views))
	for _, view := range views {
		summaries[view.ID] = &view.TaskSummary
	}
	return summaries, err
}
