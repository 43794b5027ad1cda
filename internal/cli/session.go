package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// stopPatience bounds the wait for a stopped turn, after which somebody else may have started the next.
const stopPatience = 12 * time.Second

func (c *cli) sessionCommand() *cobra.Command {
	command := group("session", "Watch, steer and answer a task's agents",
		orCurrent(c.remote("list TASK", "List a task's sessions, oldest first", c.listSessions)),
		c.addSessionCommand(),
		orCurrent(c.sessionVerb("view SESSION", "Show a session with its open question, unread messages and plan", c.viewSession)),
		orCurrent(c.logCommand()),
		c.sessionVerb("export SESSION", "Print the conversation as a record, which `session add` and `exec` can --resume", c.exportSession),
		c.sendCommand(),
		c.sessionVerb("withdraw SESSION MESSAGE", "Take back a message that the agent has not read", c.withdraw),
		c.answerCommand(),
		c.pairCommand(),
		c.endVerb("stop SESSION", "End the running turn, and its command or question", (*client.Client).Stop),
		c.sessionVerb("rename SESSION TITLE", "Change a session's title",
			func(ctx context.Context, api *client.Client, session contracts.Session, args []string) error {
				return c.showSession(api.UpdateSession(ctx, session.ID, contracts.UpdateSessionRequest{Title: &args[0]}))
			}),
		c.setSessionCommand(),
		c.endVerb("close SESSION", "Stop a session, and have it take no more messages", (*client.Client).CloseSession),
		c.sessionVerb("reopen SESSION", "Have a closed session take messages again",
			func(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
				if _, err := api.ReopenSession(ctx, session.ID); err != nil {
					return err
				}
				return c.showStatus(ctx, api, session.ID)
			}),
		c.draftCommand(),
		c.markCommand(),
		c.inOrganization("unread", "List the sessions with a reply, a question or a turn's end that you have not marked as read", c.listUnread),
	)
	command.Long = command.Short + ".\n\nSESSION is an id or the start of one. A task's id or branch stands for its first session, or for stop and answer the one that is at work or waits."
	return command
}

func (c *cli) sessionVerb(usage, summary string, run func(context.Context, *client.Client, contracts.Session, []string) error) *cobra.Command {
	return c.remote(usage, summary, func(ctx context.Context, api *client.Client, args []string) error {
		session, err := api.Session(ctx, contracts.SessionID(args[0]))
		if err != nil {
			return err
		}
		return run(ctx, api, session, args[1:])
	})
}

func (c *cli) addSessionCommand() *cobra.Command {
	var (
		request contracts.CreateSessionRequest
		files   attachments
		resume  string
	)
	command := c.remote("add TASK [PROMPT]", `Add a session, which works on the same files as the others; a PROMPT of "-" is read from stdin`,
		func(ctx context.Context, api *client.Client, args []string) (err error) {
			task := contracts.TaskID(args[0])
			if request.Prompt, err = c.optionalMessage(ctx, args[1:]); err != nil {
				return err
			}
			if len(args) > 1 && request.Prompt == "" {
				return errors.New("the prompt is empty; say what the agent should do, or leave it out for an idle session")
			}
			if request.Record, err = readRecord(resume); err != nil {
				return err
			}
			if request.Attachments, err = files.uploadFor(ctx, api, task); err != nil {
				return err
			}
			return c.showSession(api.AddSession(ctx, task, request))
		})
	flags := files.flag(c.editorFlag(command)).Flags()
	flags.StringVar(&request.Title, "title", "", `the session's title (default: "Session" and its number)`)
	c.agentFlag(command, &request.Agent, " (default: the task's)")
	flags.StringVar(&request.Model, "model", "", "model routes in failover order, as PROVIDER/MODEL,… (default: the record's, or else the task's if the agent can use it)")
	pathFlag(command, &resume, "resume", "go on from the record in this `file`")
	levelFlag(command, &request.Permissions, " (default: the task's)")
	return command
}

func (c *cli) setSessionCommand() *cobra.Command {
	var request contracts.UpdateSessionRequest
	command := c.sessionVerb("set SESSION", "Change a session's model or permissions, also during a turn",
		func(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
			return c.showSession(api.UpdateSession(ctx, session.ID, request))
		})
	command.Flags().Func("model", "model `routes` in failover order, as PROVIDER/MODEL,…; \"\" for the server's", func(routes string) error {
		request.Model = &routes
		return nil
	})
	levelFlag(command, &request.Permissions, "")
	command.MarkFlagsOneRequired("model", "permissions")
	return command
}

// levelFlag adds --permissions.
func levelFlag(command *cobra.Command, level *contracts.Permissions, byDefault string) {
	command.Flags().Func("permissions", "the agent's `level`: read-only, read-write, which asks before each command, or full"+byDefault, func(text string) error {
		if *level = contracts.Permissions(text); !slices.Contains(contracts.PermissionLevels(), *level) {
			return errors.New("write read-only, read-write or full")
		}
		return nil
	})
}

// endVerb returns a verb that ends a session's turn, and waits for that.
func (c *cli) endVerb(usage, summary string, end func(*client.Client, context.Context, contracts.SessionID) (contracts.Task, error)) *cobra.Command {
	return c.sessionVerb(usage, summary, func(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
		if _, err := end(api, ctx, session.ID); err != nil {
			return err
		}
		c.progress("Waiting for the turn to end")
		waiting, cancel := context.WithTimeout(ctx, stopPatience)
		defer cancel()
		// The stop is stored. If its end is not seen, the session shows as still running.
		_, _ = api.AwaitSession(waiting, session.ID, func(session contracts.Session) bool {
			return !session.Status.Busy() && session.Status != contracts.SessionWaiting
		})
		if held, err := api.Queue(ctx, session.ID); err == nil && len(held) > 0 {
			c.notef("The agent reads what is still queued with the next message; `foundry session view %s` lists it.", session.ID)
		}
		return c.showStatus(ctx, api, session.ID)
	})
}

func (c *cli) showStatus(ctx context.Context, api *client.Client, id contracts.SessionID) error {
	session, err := api.Session(ctx, id)
	if err != nil {
		return err
	}
	return show(c, session, func(session contracts.Session) [][]string {
		return [][]string{{fmt.Sprintf("%s is %s.", session.ID, session.Status)}}
	})
}
