package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) waitCommand() *cobra.Command {
	var timeout time.Duration
	command := c.remote("wait TASK", "Wait until nothing runs or is queued", func(ctx context.Context, api *client.Client, args []string) error {
		return c.waitFor(ctx, api, contracts.TaskID(args[0]), timeout)
	})
	command.Long = command.Short + ".\n\nThe exit code is 0 if the task is ready or archived, 1 if it has failed, 3 if it waits for a person, and 4 after the timeout.\n" +
		"If the server goes away for two minutes, it gives up with the code 1."
	command.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 60s (default: never)")
	return command
}

// waitFor prints the task once it has settled, and returns the exit code of its status.
func (c *cli) waitFor(ctx context.Context, api *client.Client, id contracts.TaskID, timeout time.Duration) error {
	stop := c.showSandboxProgress(ctx, api, id)
	task, err := c.awaitSettled(ctx, api, id, timeout)
	if stop(); err == nil {
		err = c.showTask(ctx, api, task)
	}
	switch {
	case err != nil:
		return err
	case task.Status == contracts.TaskFailed:
		return failure(task)
	case task.Status == contracts.TaskWaiting:
		return exitError{exitWaiting, upkeepNeeds(task)}
	case !task.Status.Settled():
		return exitError{exitTimedOut, fmt.Errorf("after %s the task is still %s", timeout, statusOf(task.TaskSummary))}
	}
	return nil
}

// progressOf tells a person that a command waits for a task.
func (c *cli) progressOf(task contracts.Task) {
	c.progress("Waiting for the task, which is " + statusOf(task.TaskSummary))
}

// lastLook bounds the one read that may follow a timeout.
const lastLook = 2 * time.Second

// awaitSettled returns the task as it was last seen if a timeout, other than zero, comes first.
func (c *cli) awaitSettled(ctx context.Context, api *client.Client, id contracts.TaskID, timeout time.Duration) (contracts.Task, error) {
	waiting := ctx
	if timeout != 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	task, err := api.AwaitTask(waiting, id, func(task contracts.Task) bool {
		if !task.Status.Settled() {
			c.progressOf(task)
		}
		return task.Status.Settled()
	})
	switch {
	case err == nil, waiting.Err() == nil, ctx.Err() != nil:
		return task, err
	case task.ID != "":
		return task, nil
	}
	// The timeout came before even the snapshot, and the task may be settled all the same.
	looking, cancel := context.WithTimeout(ctx, lastLook)
	defer cancel()
	if task, err = api.Task(looking, id); err != nil && looking.Err() != nil && ctx.Err() == nil {
		err = exitError{exitTimedOut, fmt.Errorf("after %s the server has said nothing of the task; check it with `foundry status`", timeout)}
	}
	return task, err
}

func failure(task contracts.Task) error {
	if task.Step == contracts.StepWorkflow {
		return fmt.Errorf("the workflow has ended: %s\nTry again with `foundry task retry %s`, or add --from STAGE to go further back", task.Error, task.ID)
	}
	return fmt.Errorf("the task has failed at the step %s: %s\nRepeat that step with `foundry task retry %s`", task.Step, task.Error, task.ID)
}
