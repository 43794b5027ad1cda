package client

import (
	"context"
	"io"
	"net/http"

	"github.com/foundry-agents/foundry/contracts"
)

// TrySetup starts a task that only sets a repository up, with settings of the caller's.
func (c *Client) TrySetup(ctx context.Context, repository string, request contracts.TrySetupRequest) (contracts.Task, error) {
	return call[contracts.Task](ctx, c, http.MethodPost, pathOf("/v1/repositories/%s/try-setup", repository), request)
}

// Snapshots lists a repository's warm snapshots, newest first.
func (c *Client) Snapshots(ctx context.Context, repository string) ([]contracts.WarmSnapshot, error) {
	list, err := call[contracts.WarmSnapshotList](ctx, c, http.MethodGet, pathOf("/v1/repositories/%s/snapshots", repository), nil)
	return list.Snapshots, err
}

// SetupLog reads the log of a task's latest setup, as far as it has come.
func (c *Client) SetupLog(ctx context.Context, id contracts.TaskID) (contracts.SetupOutput, error) {
	return call[contracts.SetupOutput](ctx, c, http.MethodGet, pathOf("/v1/tasks/%s/setup-log", id), nil)
}

// FollowSetup writes the log of a task's setup as it grows, and returns the task once it is no longer being set up.
func (c *Client) FollowSetup(ctx context.Context, id contracts.TaskID, w io.Writer) (contracts.Task, error) {
	return c.followLog(ctx, id, w, func(task contracts.Task) bool {
		return task.Status == contracts.TaskPending || task.Status == contracts.TaskProvisioning
	})
}

// FollowSandbox writes what a provider says while it makes a task's sandbox, as of pulling an image. It writes nothing if that is over.
func (c *Client) FollowSandbox(ctx context.Context, id contracts.TaskID, w io.Writer) error {
	makes := func(task contracts.Task) bool {
		return task.Status == contracts.TaskProvisioning && task.Step == contracts.StepSandbox
	}
	task, err := c.AwaitTask(ctx, id, func(task contracts.Task) bool { return task.Status != contracts.TaskPending })
	if err == nil && makes(task) {
		_, err = c.followLog(ctx, id, w, makes)
	}
	return err
}

func (c *Client) followLog(ctx context.Context, id contracts.TaskID, w io.Writer, goesOn func(contracts.Task) bool) (task contracts.Task, err error) {
	log := logFollower{Writer: w}
	for event, err := range c.Subscribe(ctx, contracts.TaskTopic(id)) {
		if err != nil {
			return task, err
		}
		var output contracts.SetupOutput
		switch event.Type {
		case contracts.EventSnapshot:
			if task, err = contracts.DataOf[contracts.Task](event); err == nil {
				output, err = c.SetupLog(ctx, id)
			}
		case contracts.EventTaskUpdated:
			task, err = contracts.DataOf[contracts.Task](event)
		case contracts.EventSetupOutput:
			output, err = contracts.DataOf[contracts.SetupOutput](event)
		case contracts.EventTaskDeleted:
			err = deleted(id)
		}
		if err == nil {
			err = log.take(output)
		}
		if err != nil || !goesOn(task) {
			return task, err
		}
	}
	return task, errEnded
}

// logFollower writes each byte once, though the stored log and the events overlap.
type logFollower struct {
	io.Writer
	attempt, written int
}

func (f *logFollower) take(output contracts.SetupOutput) error {
	if output.Attempt > f.attempt {
		f.attempt, f.written = output.Attempt, 0
	}
	seen := max(0, f.written-output.Offset)
	if output.Attempt < f.attempt || seen >= len(output.Text) {
		return nil
	}
	f.written = output.Offset + len(output.Text)
	_, err := io.WriteString(f, output.Text[seen:])
	return err
}
