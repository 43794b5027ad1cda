package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) pushCommand() *cobra.Command {
	var request contracts.PushRequest
	command := c.taskVerb("push TASK", "Commit and push, without opening a pull request",
		func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
			c.progress("Pushing")
			task, err := api.Push(ctx, id, request)
			if ctx.Err() != nil {
				c.notef("The push goes on. `foundry task publish --cancel %s` ends it.", id)
			}
			return task, err
		})
	command.Flags().StringVarP(&request.Message, "message", "m", "", "the message for what is not committed yet (default: the model writes one)")
	return command
}

func (c *cli) publishCommand() *cobra.Command {
	var cancel, draft bool
	command := c.taskVerb("publish TASK", "Commit, verify, push, and open or update the pull request",
		func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
			if cancel {
				return api.CancelPublication(ctx, id)
			}
			c.progress("Publishing")
			publish := api.Publish
			if draft {
				publish = api.PublishDraft
			}
			task, err := publish(ctx, id)
			if ctx.Err() != nil {
				c.notef("The publication goes on. `foundry task publish --cancel %s` ends it.", id)
			}
			return task, err
		})
	command.Flags().BoolVar(&cancel, "cancel", false, "end the publication that is running instead")
	command.Flags().BoolVar(&draft, "draft", false, "open a new pull request as a draft")
	command.MarkFlagsMutuallyExclusive("cancel", "draft")
	return command
}
