package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// askResult is what `task ask --json` prints.
type askResult struct {
	contracts.SentMessage
	client.Reply
}

func (c *cli) askCommand() *cobra.Command {
	var files attachments
	command := files.flag(c.remote("ask TASK [QUESTION]", "Print the answer of an agent that reads the task and can change nothing",
		func(ctx context.Context, api *client.Client, args []string) (err error) {
			task, request := contracts.TaskID(args[0]), contracts.AskRequest{}
			if request.Text, err = c.message(ctx, "QUESTION", args[1:]); err != nil {
				return err
			}
			if request.Attachments, err = files.uploadFor(ctx, api, task); err != nil {
				return err
			}
			sent, err := api.Ask(ctx, task, request)
			if err != nil {
				return err
			}
			c.forgetInput()
			c.progress("Waiting for the answer")
			reply, err := api.AwaitReply(ctx, sent, c.noteStep)
			switch {
			case ctx.Err() != nil:
				c.notef("The agent goes on. `foundry session log %s` will show its answer.", sent.SessionID)
				return ctx.Err()
			case err != nil:
				return err
			case c.json:
				return printJSON(c, askResult{sent, reply})
			}
			return c.printText(reply.Text)
		}))
	command.Long = command.Short + ".\n\n" + messageHelp("QUESTION")
	return c.editorFlag(command)
}

// noteStep says what an agent is at. An event that cannot be read is only progress that goes unshown.
func (c *cli) noteStep(event contracts.Event) {
	switch event.Type {
	case contracts.EventToolStarted:
		if call, err := contracts.DataOf[contracts.ToolStarted](event); err == nil {
			c.notef("%s%s", transcript.Margin(call.Subagent), plain.FirstWords(transcript.CallLine(call)))
		}
	case contracts.EventNotice:
		if notice, err := contracts.DataOf[contracts.Notice](event); err == nil {
			c.notef("[%s]", notice.Text)
		}
	default:
	}
}
