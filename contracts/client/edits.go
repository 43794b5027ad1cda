package client

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/contracts"
)

// Rewind puts a task's files and conversation back as they were at a checkpoint. Like
// the other edits it returns when that is done, and cancelling ctx ends only the waiting.
func (c *Client) Rewind(ctx context.Context, id contracts.TaskID, request contracts.RewindRequest) (contracts.Task, error) {
	return c.edit(ctx, id, contracts.EditRewind, request)
}

// Revert puts one file back as it is at the base.
func (c *Client) Revert(ctx context.Context, id contracts.TaskID, request contracts.RevertRequest) (contracts.Task, error) {
	return c.edit(ctx, id, contracts.EditRevert, request)
}

// UpdateFromBase merges the latest commits of the base branch. Conflicts are an error, and stay in the checkout.
func (c *Client) UpdateFromBase(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	return c.edit(ctx, id, contracts.EditUpdate, nil)
}

// RenameBranch gives a task's branch another name, unless it has been pushed.
func (c *Client) RenameBranch(ctx context.Context, id contracts.TaskID, branch string) (contracts.Task, error) {
	return c.edit(ctx, id, contracts.EditRename, contracts.RenameRequest{Branch: branch})
}

func (c *Client) edit(ctx context.Context, id contracts.TaskID, kind contracts.EditKind, request any) (contracts.Task, error) {
	asked, err := call[contracts.Task](ctx, c, http.MethodPost, pathOf("/v1/tasks/%s/"+string(kind), id), request)
	if err != nil {
		return asked, err
	}
	task, err := c.AwaitTask(ctx, id, func(task contracts.Task) bool {
		return task.Edit.Number > asked.Edit.Number || !task.Edit.Running && task.Step != contracts.StepDiff
	})
	if err == nil && task.Edit.Number > asked.Edit.Number {
		err = contracts.Problemf(contracts.CodeConflict, "the %s has ended, but a later edit hides how; look at the task's diff", kind)
	} else if err == nil && task.Edit.Error != "" {
		err = contracts.Problemf(contracts.CodeConflict, "the %s has failed: %s", kind, task.Edit.Error)
	}
	return task, err
}
