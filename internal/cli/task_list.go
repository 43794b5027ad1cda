package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) listTasksCommand() *cobra.Command {
	var (
		filter client.TaskFilter
		watch  bool
	)
	command := c.inOrganization("list", "List the tasks, newest first", func(ctx context.Context, api *client.Client, organization string) error {
		if filter.Organization = organization; watch {
			return c.watchTasks(ctx, api, filter)
		}
		tasks, err := api.Tasks(ctx, filter)
		if err != nil {
			return err
		}
		name, err := c.repositoryNames(ctx, api)
		if err != nil {
			return err
		}
		none := "There are no tasks. Start one with `foundry task create --repo OWNER/NAME PROMPT`."
		if filter.Search != "" || filter.Status != "" {
			none = "No task matches."
		}
		return showList(c, tasks, none,
			[]string{"TASK", "STATUS", "REPOSITORY", "PR", "CHECKS", "CREATED", "TITLE"}, func(task contracts.Task) []string {
				cells := taskCells(task.TaskSummary, name(task.RepositoryID))
				return slices.Insert(cells, len(cells)-1, c.when(task.CreatedAt))
			})
	})
	command.Flags().StringVar(&filter.Repository, "repo", "", "only this repository's")
	command.Flags().BoolVarP(&watch, "watch", "w", false, "print the unarchived tasks, and then a line for each change; with --json, an object a line")
	command.Flags().StringVar(&filter.Search, "search", "", "only those with this `text` in the title or the branch, or with this pull request's number")
	command.Flags().StringVar((*string)(&filter.Status), "status", "", "only those that are pending, provisioning, ready, running, waiting, failed or archived")
	completeFlag(command, "status", oneOf(contracts.TaskPending, contracts.TaskProvisioning, contracts.TaskReady,
		contracts.TaskRunning, contracts.TaskWaiting, contracts.TaskFailed, contracts.TaskArchived))
	command.MarkFlagsMutuallyExclusive("watch", "search")
	command.MarkFlagsMutuallyExclusive("watch", "status")
	return command
}

func taskCells(task contracts.TaskSummary, repository string) []string {
	var pull, checks string
	if task.PullRequest != nil {
		pull, checks = numberOf(task.PullRequest.Number)+" "+pullState(*task.PullRequest), checksWords(task.PullRequest.Checks)
	}
	return []string{string(task.ID), statusOf(task), repository, pull, checks, listedTitle(task)}
}
