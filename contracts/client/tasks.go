package client

import (
	"cmp"
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"

	"github.com/foundry-agents/foundry/contracts"
)

// CreateTask starts a task, and returns it while it is still pending.
func (c *Client) CreateTask(ctx context.Context, request contracts.CreateTaskRequest) (contracts.Task, error) {
	return call[contracts.Task](ctx, c, http.MethodPost, "/v1/tasks", request)
}

// Task reads a task.
func (c *Client) Task(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return call[contracts.Task](ctx, c, http.MethodGet, pathOf("/v1/tasks/%s", id), nil)
}

// TaskFilter selects tasks. Empty fields select all.
type TaskFilter struct {
	// Organization is a login or an id, and Repository an id, a name or a URL.
	Organization string
	Repository   string
	// Search is text that the title or the branch has in any case, or the number of the pull request.
	Search string
	Status contracts.TaskStatus
	// Branch is a whole name. IDPrefix begins the task's id, as in "task_k3x9", and SessionIDPrefix that of one of its sessions.
	Branch, IDPrefix, SessionIDPrefix string
	// Limit keeps only so many of the newest.
	Limit int
}

// maxTaskPage is the most that the server lists at once.
const maxTaskPage = 1000

// Tasks lists tasks, newest first.
func (c *Client) Tasks(ctx context.Context, filter TaskFilter) ([]contracts.Task, error) {
	tasks := []contracts.Task{}
	for task, err := range c.EachTask(ctx, filter) {
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// EachTask is [Client.Tasks] that reads each page only when it is needed. An error is the last thing yielded.
func (c *Client) EachTask(ctx context.Context, filter TaskFilter) iter.Seq2[contracts.Task, error] {
	query := url.Values{
		"organization": {filter.Organization}, "repository": {filter.Repository}, "search": {filter.Search}, "status": {string(filter.Status)},
		"branch": {filter.Branch}, "idPrefix": {filter.IDPrefix}, "sessionIdPrefix": {filter.SessionIDPrefix},
		"limit": {strconv.Itoa(min(cmp.Or(filter.Limit, maxTaskPage), maxTaskPage))},
	}
	return func(yield func(contracts.Task, error) bool) {
		n := 0
		for task, err := range pages(ctx, c, "/v1/tasks", query, func(page contracts.TaskPage) ([]contracts.Task, string) { return page.Tasks, page.Next }) {
			if n++; !yield(task, err) || n == filter.Limit {
				return
			}
		}
	}
}

// TaskCounts counts the tasks that are at work or need a person.
func (c *Client) TaskCounts(ctx context.Context) (contracts.TaskCounts, error) {
	return call[contracts.TaskCounts](ctx, c, http.MethodGet, "/v1/task-counts", nil)
}

// AwaitTask shows done the task as it is and after each change, until done is
// true. With an error it returns the task as it was last seen.
func (c *Client) AwaitTask(ctx context.Context, id contracts.TaskID, done func(contracts.Task) bool) (task contracts.Task, err error) {
	for event, err := range c.Subscribe(ctx, contracts.TaskTopic(id)) {
		if err != nil {
			return task, err
		}
		if event.Type == contracts.EventTaskDeleted {
			return task, deleted(id)
		}
		if event.Type != contracts.EventSnapshot && event.Type != contracts.EventTaskUpdated {
			continue
		}
		delayed := task.Delay != ""
		if task, err = contracts.DataOf[contracts.Task](event); err != nil || done(task) {
			return task, err
		}
		if task.Delay != "" && !delayed && c.OnDelay != nil {
			c.OnDelay(task.Delay)
		}
	}
	return task, errEnded
}

func deleted(id contracts.TaskID) error {
	return contracts.Problemf(contracts.CodeNotFound, "%s has been deleted", id)
}

// beginAndAwait asks for slow work on a task, and follows the task until done is true.
func (c *Client) beginAndAwait(ctx context.Context, route string, id contracts.TaskID, request any, done func(contracts.Task) bool) (contracts.Task, error) {
	if asked, err := call[contracts.Task](ctx, c, http.MethodPost, pathOf(route, id), request); err != nil {
		return asked, err
	}
	return c.AwaitTask(ctx, id, done)
}

// RetryTask has a failed task repeat the step that it failed at.
func (c *Client) RetryTask(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return call[contracts.Task](ctx, c, http.MethodPost, pathOf("/v1/tasks/%s/retry", id), nil)
}

// Publish commits and pushes a task's work and opens or updates its pull
// request. It returns when that is done. Cancelling ctx ends only the waiting.
func (c *Client) Publish(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return c.publish(ctx, "/v1/tasks/%s/publish", id, nil, "published")
}

// PublishDraft is [Client.Publish], and opens a new pull request as a draft.
func (c *Client) PublishDraft(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return c.publish(ctx, "/v1/tasks/%s/publish", id, contracts.PublishRequest{Draft: true}, "published")
}

// Push is [Client.Publish] without the pull request.
func (c *Client) Push(ctx context.Context, id contracts.TaskID, request contracts.PushRequest) (contracts.Task, error) {
	return c.publish(ctx, "/v1/tasks/%s/push", id, request, "pushed")
}

func (c *Client) publish(ctx context.Context, route string, id contracts.TaskID, request any, done string) (contracts.Task, error) {
	task, err := c.beginAndAwait(ctx, route, id, request, notPublishing)
	if err == nil && task.Publication != nil && task.Publication.Status == contracts.PublicationFailed {
		err = contracts.Problemf(contracts.CodeUpstream, "the task is not %s: %s", done, task.Publication.Error)
	}
	return task, err
}

// CancelPublication ends a publication that is running, and returns once it has ended, in whichever way.
func (c *Client) CancelPublication(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return c.beginAndAwait(ctx, "/v1/tasks/%s/publish/cancel", id, nil, notPublishing)
}

// notPublishing also waits for the diff that is stored after a publication.
func notPublishing(task contracts.Task) bool {
	return task.Step != contracts.StepDiff && (task.Publication == nil || task.Publication.Status != contracts.PublicationRunning)
}

// Archive stops a task, saves its work and destroys its sandbox. It returns
// when that is done. Cancelling ctx ends only the waiting.
func (c *Client) Archive(ctx context.Context, id contracts.TaskID, request contracts.ArchiveTaskRequest) (contracts.Task, error) {
	task, err := c.beginAndAwait(ctx, "/v1/tasks/%s/archive", id, request, func(task contracts.Task) bool {
		return task.Status.Settled() || task.Step != contracts.StepArchive
	})
	if err == nil && task.Status != contracts.TaskArchived {
		err = contracts.Problemf(contracts.CodeUpstream, "the task is not archived: %s", task.Error)
	}
	return task, err
}
