package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) mergeCommand() *cobra.Command {
	var request contracts.MergeRequest
	chosen := map[contracts.MergeMethod]*bool{}
	command := c.remote("merge TASK", "Merge the pull request", func(ctx context.Context, api *client.Client, args []string) error {
		id := contracts.TaskID(args[0])
		for method, is := range chosen {
			if *is {
				request.Method = method
			}
		}
		if request.HeadSHA == "" {
			task, err := api.Task(ctx, id)
			if err != nil {
				return err
			}
			if task.PullRequest == nil {
				return fmt.Errorf("the task has no pull request; `foundry task publish %s` opens one", id)
			}
			request.HeadSHA = task.PullRequest.HeadSHA
		}
		c.progress("Merging")
		pull, err := api.Merge(ctx, id, request)
		if err != nil {
			return err
		}
		return show(c, pull, pullRows)
	})
	command.Long = command.Short + ".\n\nThe method is by default the first that the repository allows of merge, squash and rebase."
	flags := command.Flags()
	chosen[contracts.MergeCommit] = flags.Bool("merge", false, "with a merge commit")
	chosen[contracts.MergeSquash] = flags.Bool("squash", false, "as one commit")
	chosen[contracts.MergeRebase] = flags.Bool("rebase", false, "by copying its commits onto the base")
	command.MarkFlagsMutuallyExclusive("merge", "squash", "rebase")
	flags.Func("head", "merge only if the head has this whole `SHA` (default: the one that the task shows)", func(sha string) error {
		// An unset variable in a script must not come to mean any head.
		if request.HeadSHA = strings.ToLower(sha); sha == "" {
			return errors.New("the SHA is empty")
		}
		return nil
	})
	flags.BoolVar(&request.Force, "force", false, "merge what is on GitHub even if the task is at work or has unpublished work")
	return command
}

func (c *cli) readyCommand() *cobra.Command {
	var undo bool
	command := c.remote("ready TASK", "Mark the pull request ready for review", func(ctx context.Context, api *client.Client, args []string) error {
		pull, err := api.SetPullRequestDraft(ctx, contracts.TaskID(args[0]), undo)
		if err != nil {
			return err
		}
		return show(c, pull, pullRows)
	})
	command.Flags().BoolVar(&undo, "undo", false, "turn it into a draft instead")
	return command
}
