package cli

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) listTasksCommand() *cobra.Command {
	var (
		filter client.TaskFilter
		watch  bool
		limit  uint
	)
	command := c.inOrganization("list", "List the tasks, newest first", func(ctx context.Context, api *client.Client, organization string) error {
		if filter.Organization = organization; watch {
			return c.watchTasks(ctx, api, filter)
		}
		filter.Limit = int(min(limit, math.MaxInt32))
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
			[]string{"TASK", "STATUS", "REPOSITORY", "PR", "CHECKS", "BRANCH", "CREATED", "TITLE"}, func(task contracts.Task) []string {
				cells := taskCells(task.TaskSummary, name(task.RepositoryID))
				return slices.Insert(cells, len(cells)-1, task.Branch, c.when(task.CreatedAt))
			})
	})
	command.Flags().StringVar(&filter.Repository, "repo", "", "only this repository's")
	command.Flags().BoolVarP(&watch, "watch", "w", false, "print the unarchived tasks, and then a line for each change; with --json, an object a line")
	command.Flags().StringVar(&filter.Search, "search", "", "only those with this `text` in the title or the branch, or with this pull request's number")
	const choices = "pending, provisioning, ready, running, waiting, failed or archived"
	statuses := []contracts.TaskStatus{
		contracts.TaskPending, contracts.TaskProvisioning, contracts.TaskReady, contracts.TaskRunning, contracts.TaskWaiting, contracts.TaskFailed, contracts.TaskArchived,
	}
	command.Flags().Func("status", "only those with this `status`: "+choices, func(text string) error {
		if filter.Status = contracts.TaskStatus(text); !slices.Contains(statuses, filter.Status) {
			return errors.New("write " + choices)
		}
		return nil
	})
	completeFlag(command, "status", oneOf(statuses...))
	command.Flags().UintVarP(&limit, "limit", "L", 0, "at most this `number` of tasks (default: all)")
	command.MarkFlagsMutuallyExclusive("watch", "limit")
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
