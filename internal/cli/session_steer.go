package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/transcript"
)

func (c *cli) sendCommand() *cobra.Command {
	var (
		files         attachments
		now, followUp bool
	)
	command := c.sessionVerb("send SESSION [TEXT]", "Steer the running turn, or start one",
		func(ctx context.Context, api *client.Client, session contracts.Session, args []string) (err error) {
			var request contracts.SendMessageRequest
			if now {
				request.Mode = contracts.SendNow
			} else if followUp {
				request.Mode = contracts.SendFollowUp
			}
			if request.Text, err = c.message(ctx, "TEXT", args); err != nil {
				return err
			}
			if request.Attachments, err = files.uploadFor(ctx, api, session.TaskID); err != nil {
				return err
			}
			sent, err := api.SendMessage(ctx, session.ID, request)
			if err != nil {
				return err
			}
			if session.Question != nil && !now {
				c.notef("The agent waits for an answer, and reads this message only after it.\n%s", openQuestion(session))
			}
			return show(c, sent, func(sent contracts.SentMessage) [][]string {
				return [][]string{{fmt.Sprintf("Stored %s for %s.", sent.ID, sent.SessionID)}}
			})
		})
	command.Flags().BoolVar(&now, "now", false, "first end the reply, the command or the question that is under way")
	command.Flags().BoolVar(&followUp, "follow-up", false, "wait for the running turn to complete, and then start another")
	command.MarkFlagsMutuallyExclusive("now", "follow-up")
	command.Long = command.Short + ".\n\n" + messageHelp("TEXT")
	return files.flag(c.editorFlag(command))
}

func (c *cli) withdraw(ctx context.Context, api *client.Client, session contracts.Session, args []string) error {
	session, err := api.Withdraw(ctx, session.ID, contracts.MessageID(args[0]))
	if err != nil {
		return err
	}
	return show(c, session, func(contracts.Session) [][]string { return [][]string{{fmt.Sprintf("Withdrew %s.", args[0])}} })
}

func (c *cli) answerCommand() *cobra.Command {
	var request contracts.AnswerRequest
	command := c.sessionVerb("answer SESSION TEXT", `Answer the open question, approval or gate; a TEXT of "-" is read from stdin`,
		func(ctx context.Context, api *client.Client, session contracts.Session, args []string) (err error) {
			// While stdin is read, somebody else may answer, and the agent ask something else.
			if request.QuestionID == "" && session.Question != nil {
				request.QuestionID = session.Question.ID
			}
			if request.Text, err = c.text(ctx, args[0]); err != nil {
				return err
			}
			answer, err := api.Answer(ctx, session.ID, request)
			if err != nil {
				return err
			}
			return show(c, answer, func(answer contracts.Answer) [][]string {
				return [][]string{{transcript.AnswerText(session.Question, answer)}}
			})
		})
	command.Long = command.Short + ".\n\nA question takes a choice, its number, or any text. An approval takes yes, always or no;\n" +
		"other text means no, and the agent reads it."
	command.Flags().StringVar((*string)(&request.QuestionID), "question", "", "answer only if the open question has this `id`")
	return command
}

func (c *cli) pairCommand() *cobra.Command {
	var (
		length = contracts.DefaultPairing
		end    bool
	)
	command := c.sessionVerb("pair SESSION", "Take or renew a lease that has the turn wait for your next message in place of completing",
		func(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
			if end {
				return c.showSession(api.EndPairing(ctx, session.ID))
			}
			return c.showSession(api.Pair(ctx, session.ID, contracts.PairRequest{Seconds: int(length / time.Second)}))
		})
	command.Flags().Func("for", "the lease's `duration`, from 1s to 1h (default 5m)", func(text string) (err error) {
		if length, err = time.ParseDuration(text); err != nil || length < time.Second || length > contracts.MaxPairing {
			return errors.New("write a duration from 1s to 1h, such as 10m")
		}
		return nil
	})
	command.Flags().BoolVar(&end, "end", false, "end your lease instead")
	command.MarkFlagsMutuallyExclusive("for", "end")
	return command
}
