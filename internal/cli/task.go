package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) taskCommand() *cobra.Command {
	command := group("task", "Create, review and publish tasks")
	section(command, "Start and follow",
		c.createTaskCommand(),
		c.listTasksCommand(),
		orCurrent(c.taskVerb("view TASK", "Show a task", (*client.Client).Task)),
		orCurrent(c.waitCommand()),
		c.retryCommand(),
		c.askCommand(),
		orCurrent(c.setupLogCommand()),
		c.taskAutomationCommand(),
		orCurrent(c.attemptsVerb("attempts TASK", "Compare the task with the other attempts at its prompt", (*client.Client).Attempts)),
		c.keepCommand())
	section(command, "Review and change the work",
		orCurrent(c.diffCommand()),
		orCurrent(c.filesCommand()),
		c.catCommand(),
		c.blobCommand(),
		c.reviewedCommand(),
		c.verifyCommand(),
		c.revertCommand(),
		orCurrent(c.remote("checkpoints TASK", "List the task's checkpoints, newest first", c.listCheckpoints)),
		c.rewindCommand(),
		c.forkCommand())
	section(command, "Publish",
		c.pushCommand(),
		c.publishCommand(),
		c.readyCommand(),
		c.mergeCommand(),
		c.slowVerb("update TASK", "Merge the latest commits of the base branch", "Merging the base branch", (*client.Client).UpdateFromBase),
		c.editVerb("rename TASK BRANCH", "Rename the branch, before it has been pushed", "Renaming the branch", (*client.Client).RenameBranch))
	section(command, "Work in the sandbox",
		c.execCommand(),
		c.shellCommand(),
		orCurrent(c.remote("ps TASK", "List the task's terminals, background processes and listening ports", c.ps)),
		c.remote("kill TASK ID", "End a terminal or a background process that `foundry task ps` lists", c.kill),
		c.forwardCommand(),
		c.previewCommand())
	section(command, "Put away",
		c.slowVerb("suspend TASK", "Save the work and end the sandbox's processes, until its next use", "Saving the work", (*client.Client).Suspend),
		c.archiveCommand(),
		c.ofArchived(c.slowVerb("unarchive TASK", "Bring an archived task back in a new sandbox", "Restoring the work in a new sandbox", (*client.Client).Unarchive)),
		c.deleteCommand(),
		c.ofArchived(c.remote("bundle TASK", "Print the git bundle that was saved of an archived task", c.bundle)))
	command.Long = command.Short + ".\n\nTASK is an id, the start of one, or a branch. A command that only reads takes the task of the current branch by default."
	return command
}

// taskVerb returns a verb that makes one call and prints the task.
func (c *cli) taskVerb(usage, summary string, do func(*client.Client, context.Context, contracts.TaskID) (contracts.Task, error)) *cobra.Command {
	return c.remote(usage, summary, func(ctx context.Context, api *client.Client, args []string) error {
		task, err := do(api, ctx, contracts.TaskID(args[0]))
		if err != nil {
			return err
		}
		return c.showTask(ctx, api, task)
	})
}

// slowVerb is [cli.taskVerb] for a call that waits, and says what for.
func (c *cli) slowVerb(usage, summary, doing string, do func(*client.Client, context.Context, contracts.TaskID) (contracts.Task, error)) *cobra.Command {
	return c.taskVerb(usage, summary, func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
		c.progress(doing)
		return do(api, ctx, id)
	})
}

func (c *cli) archiveCommand() *cobra.Command {
	var request contracts.ArchiveTaskRequest
	command := c.slowVerb("archive TASK", "Stop a task, save its work and destroy its sandbox", "Saving the work and removing the sandbox",
		func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
			return api.Archive(ctx, id, request)
		})
	command.Flags().BoolVar(&request.Discard, "discard", false, "destroy the sandbox even if its work cannot be saved")
	return command
}
