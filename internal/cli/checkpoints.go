package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// countFlag adds a flag that counts from 1, so that a 0 is not taken for its absence.
func countFlag(command *cobra.Command, field *int, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		number, err := strconv.ParseInt(text, 10, 32)
		if *field = int(number); err != nil || number < 1 {
			return errors.New("write a number from 1")
		}
		return nil
	})
}

// turnSessionFlag says whose turn --turn counts.
func turnSessionFlag(command *cobra.Command, session *contracts.SessionID) {
	command.Flags().StringVar((*string)(session), "session", "", "the `session` whose turn --turn means (default: the first)")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if flags := command.Flags(); flags.Changed("session") && !flags.Changed("turn") {
			return errors.New("--session only says whose turn is meant; add --turn")
		}
		return nil
	}
}

func choiceFlags(command *cobra.Command, choice *contracts.CheckpointChoice) {
	countFlag(command, &choice.Turn, "turn", "as things were after the turn with this `number`")
	turnSessionFlag(command, &choice.SessionID)
	countFlag(command, &choice.Checkpoint, "checkpoint", "as they were at the checkpoint with this `number`")
	command.Flags().BoolVar(&choice.Undo, "undo", false, "as they were before the latest rewind")
	command.MarkFlagsMutuallyExclusive("turn", "checkpoint", "undo")
}

func (c *cli) listCheckpoints(ctx context.Context, api *client.Client, args []string) error {
	checkpoints := []contracts.Checkpoint{}
	for checkpoint, err := range api.Checkpoints(ctx, contracts.TaskID(args[0])) {
		if err != nil {
			return err
		}
		checkpoints = append(checkpoints, checkpoint)
	}
	return showList(c, checkpoints, "The task has no checkpoint yet. One is saved after each turn.",
		[]string{"CHECKPOINT", "SESSION", "TURN", "REASON", "SAVED"}, func(checkpoint contracts.Checkpoint) []string {
			return []string{
				strconv.Itoa(checkpoint.Number), string(checkpoint.SessionID), strconv.Itoa(checkpoint.Turn), string(checkpoint.Reason), c.when(checkpoint.CreatedAt),
			}
		})
}

func (c *cli) rewindCommand() *cobra.Command {
	var request contracts.RewindRequest
	command := c.slowVerb("rewind TASK", "Put the files and the conversation back as they were", "Rewinding",
		func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
			return api.Rewind(ctx, id, request)
		})
	choiceFlags(command, &request.CheckpointChoice)
	command.MarkFlagsOneRequired("turn", "checkpoint", "undo")
	command.Flags().BoolVar(&request.Discard, "discard", false, "go ahead even if the present files cannot be saved first")
	return command
}

func (c *cli) forkCommand() *cobra.Command {
	var request contracts.ForkRequest
	command := c.remote("fork TASK [PROMPT]", "Start another task from this one's files and conversation, by default the latest",
		func(ctx context.Context, api *client.Client, args []string) (err error) {
			if request.Prompt, err = c.optionalMessage(ctx, args[1:]); err != nil {
				return err
			}
			task, err := api.Fork(ctx, contracts.TaskID(args[0]), request)
			if err != nil {
				return err
			}
			return show(c, task, taskRows)
		})
	choiceFlags(command, &request.CheckpointChoice)
	flags := c.editorFlag(command).Flags()
	flags.StringVar(&request.Branch, "branch", "", "the name of the new branch (default: made from the title)")
	flags.StringVar(&request.Title, "title", "", "the new task's title (default: from the prompt, or else this task's)")
	flags.StringVar(&request.Model, "model", "", "model routes in failover order (default: the forked session's)")
	sandboxProviderFlag(command, &request.SandboxProviderID, "this task's")
	return command
}

func (c *cli) reviewedCommand() *cobra.Command {
	var checkpoint int
	command := c.remote("reviewed TASK", "Mark the work so far as seen, for `task diff --since-review`", func(ctx context.Context, api *client.Client, args []string) error {
		mark, err := api.MarkReviewed(ctx, contracts.TaskID(args[0]), checkpoint)
		if err != nil {
			return err
		}
		return show(c, mark, func(mark contracts.ReviewMark) [][]string {
			return [][]string{{"Reviewed up to checkpoint", strconv.Itoa(mark.Checkpoint)}}
		})
	})
	countFlag(command, &checkpoint, "checkpoint", "only up to the checkpoint with this `number`")
	return command
}

func (c *cli) revertCommand() *cobra.Command {
	var discard bool
	command := c.editVerb("revert TASK PATH", "Put one file back as it is at the base", "Reverting the file",
		func(api *client.Client, ctx context.Context, id contracts.TaskID, path string) (contracts.Task, error) {
			return api.Revert(ctx, id, contracts.RevertRequest{Path: path, Discard: discard})
		})
	command.Flags().BoolVar(&discard, "discard", false, "go ahead even if the present files cannot be saved first")
	return command
}

// editVerb is [cli.slowVerb] with one more argument.
func (c *cli) editVerb(usage, summary, doing string, do func(*client.Client, context.Context, contracts.TaskID, string) (contracts.Task, error)) *cobra.Command {
	return c.remote(usage, summary, func(ctx context.Context, api *client.Client, args []string) error {
		c.progress(doing)
		task, err := do(api, ctx, contracts.TaskID(args[0]), args[1])
		if err != nil {
			return err
		}
		return show(c, task, taskRows)
	})
}
