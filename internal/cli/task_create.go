package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) createTaskCommand() *cobra.Command {
	var (
		request  contracts.CreateTaskRequest
		files    attachments
		attempts attemptFlags
		follow   bool
	)
	command := c.remote("create [PROMPT]", "Start a task", func(ctx context.Context, api *client.Client, args []string) (err error) {
		if err := attempts.check(); err != nil {
			return err
		}
		if request.Prompt, err = c.message(ctx, "PROMPT", args); err != nil {
			return err
		}
		if request.Attachments, err = files.upload(ctx, api, request.Repository); err != nil {
			return err
		}
		task, err := attempts.create(ctx, api, request)
		if err != nil {
			return err
		}
		if c.forgetInput(); follow {
			return c.followCreated(ctx, api, task)
		}
		if !c.json {
			defer c.notef("\nWatch it with `foundry session log %s --follow`.", task.ID)
		}
		return show(c, task, taskRows)
	})
	command.Long = command.Short + ".\n\n" + messageHelp("PROMPT") + "\n\n" +
		"With --follow it prints the transcript and then the task, and exits as `foundry task wait` does.\n" +
		"With --json as well, stdout has only that last task, and the transcript goes to stderr."
	flags := files.flag(c.editorFlag(command)).Flags()
	repoFlag(command, &request.Repository)
	flags.BoolVarP(&follow, "follow", "f", false, "print the transcript until nothing runs or is queued")
	flags.StringVar(&request.BaseBranch, "base", "", "the branch to start from and merge into (default: the repository's)")
	flags.StringVar(&request.Branch, "branch", "", "the name of the new branch (default: made from the title)")
	nameFlag(command, &request.On, "on", "work on this existing `branch`, and with its open pull request if it has one")
	nameFlag(command, &request.Workflow, "workflow", "follow the workflow with this `name`, whose task the prompt is; see \"foundry workflow list\"")
	flags.Func("pr", "work on the open pull request with this `number`", func(text string) error {
		number, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 32)
		if request.PullRequest = int(number); err != nil || number < 1 {
			return errors.New("write the pull request's number, as in --pr 12")
		}
		return nil
	})
	flags.StringVar(&request.Title, "title", "", "the title of the task and its pull request (default: from the prompt)")
	c.agentFlag(command, &request.Agent, ` (default "foundry", the built-in one)`)
	flags.StringVar(&request.Model, "model", "", "model routes in failover order, as PROVIDER/MODEL,… (default: the server's)")
	sandboxProviderFlag(command, &request.SandboxProviderID, "the repository's, or else the server's")
	levelFlag(command, &request.Permissions, ` (default "full")`)
	automationFlag(command, &request.Automation)
	attempts.add(command)
	command.MarkFlagsMutuallyExclusive("branch", "on", "pr")
	command.MarkFlagsMutuallyExclusive("follow", "attempts")
	return command
}

// followCreated is `session log --follow` and then `task wait`.
func (c *cli) followCreated(ctx context.Context, api *client.Client, task contracts.Task) error {
	c.notef("Created %s on the branch %s.\n", task.ID, task.Branch)
	t := c.newSessionLog(true)
	if c.json {
		t = c.onStderr().newSessionLog(true)
	}
	_, err := t.stream(ctx, api, contracts.Session{ID: task.Sessions[0].ID, TaskID: task.ID})
	if t.lines.Close(); err == nil {
		err = c.waitFor(ctx, api, task.ID, 0)
	}
	if ctx.Err() != nil {
		c.notef("The task goes on. `foundry session log %s --follow` shows it, and `foundry session stop %[1]s` stops it.", task.ID)
	}
	return err
}
