package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// sessionLog prints a session's events, as lines or as JSON.
type sessionLog struct {
	cli   *cli
	lines transcript.Printer
	// seq is that of the last event printed.
	seq int64
}

func (c *cli) newSessionLog(live bool) *sessionLog {
	return &sessionLog{cli: c, lines: transcript.Printer{Out: c.transcriptTo(c.Stdout), Live: live}}
}

// spanStyles are those of the parts of a transcript. The agent's own words have none.
var spanStyles = map[transcript.Kind]lipgloss.Style{
	transcript.Person: strong, transcript.Heading: strong, transcript.Call: active, transcript.Question: attention,
	transcript.Detail: faint, transcript.Note: faint, transcript.Failure: bad,
}

func (c *cli) transcriptTo(w io.Writer) func(transcript.Span) error {
	write, coloured := transcript.To(c.spinner.above(w)), c.colours(w)
	return func(span transcript.Span) error {
		if style, has := spanStyles[span.Kind]; has && coloured {
			span = transcript.Span{Text: paint(style, span.Margin+span.Text)}
		}
		return write(span)
	}
}

func (t *sessionLog) print(event contracts.Event) error {
	if t.seq = event.Seq; t.cli.json {
		return printJSON(t.cli, event)
	}
	return t.lines.Print(event)
}

func (c *cli) logCommand() *cobra.Command {
	var follow bool
	command := c.sessionVerb("log SESSION", "Print the transcript", func(ctx context.Context, api *client.Client, session contracts.Session, _ []string) error {
		t := c.newSessionLog(follow)
		defer t.lines.Close()
		if follow {
			return t.follow(ctx, api, session)
		}
		if err := t.printAll(api.Events(ctx, session.ID, 0)); err != nil {
			return err
		}
		c.noteWayOn(session)
		return nil
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false,
		"go on printing until the agent has nothing left to do or waits for a person, or the server has been away for two minutes")
	return command
}

func (c *cli) noteWayOn(session contracts.Session) {
	if advice := wayOn(session); advice != "" {
		c.notef("%s", advice)
	}
}

// stream prints live events while the task says that the session has work. The
// task's word may overtake the last of them, so the rest is then read from the log.
func (t *sessionLog) stream(ctx context.Context, api *client.Client, session contracts.Session) (task contracts.Task, _ error) {
	errIdle := errors.New("the session has nothing left to do")
	both, live := errgroup.WithContext(ctx)
	both.Go(func() error { return t.printAll(api.SubscribeAfter(live, contracts.SessionTopic(session.ID), 0)) })
	both.Go(func() (err error) {
		if task, err = t.cli.awaitRest(live, api, session); err != nil {
			return err
		}
		return errIdle
	})
	if err := both.Wait(); !errors.Is(err, errIdle) {
		return task, err
	}
	return task, t.printAll(api.Events(ctx, session.ID, t.seq))
}

// follow streams a session, and then says why it has come to rest.
func (t *sessionLog) follow(ctx context.Context, api *client.Client, session contracts.Session) error {
	task, err := t.stream(ctx, api, session)
	if err == nil {
		session, err = api.Session(ctx, session.ID)
	}
	if err != nil {
		return err
	}
	t.cli.noteWayOn(session)
	if needs := upkeepNeeds(task); needs != nil {
		t.cli.notef("[%v]", needs)
	}
	switch {
	// At the step agent the task's error is that of any one of its sessions.
	case task.Status == contracts.TaskFailed && task.Step != contracts.StepAgent && session.ID != task.AskSessionID:
		return failure(task)
	case session.Status == contracts.SessionFailed && session.ID == task.AskSessionID:
		return errors.New("the turn has failed: " + session.Error)
	case session.Status == contracts.SessionFailed:
		return fmt.Errorf("the turn has failed: %s\nGo on with `foundry session send %s TEXT`, or with `foundry task retry %s`", session.Error, session.ID, task.ID)
	}
	return nil
}

// awaitRest returns the task once one of its sessions has nothing to do, or cannot go on.
func (c *cli) awaitRest(ctx context.Context, api *client.Client, session contracts.Session) (contracts.Task, error) {
	defer c.showSandboxProgress(ctx, api, session.TaskID)()
	defer c.spinner.stop()
	var lastStep contracts.TaskStep
	task, err := api.AwaitTask(ctx, session.TaskID, func(task contracts.Task) bool {
		i := slices.IndexFunc(task.Sessions, func(s contracts.TaskSession) bool { return s.ID == session.ID })
		if task.Status == contracts.TaskProvisioning && task.Step != lastStep {
			lastStep = task.Step
			c.notef("[%s]", statusOf(task.TaskSummary))
		}
		// A program at the other end of a pipe may be writing to the same screen.
		if !c.json && isTerminal(c.Stdout) && c.redraws() {
			c.progress("The task is " + statusOf(task.TaskSummary))
		}
		if i == 0 && awaitsStage(task) && task.Sessions[i].Status != contracts.SessionWaiting {
			return task.Status.Settled()
		}
		return i < 0 || task.Status.Settled() || (task.Step != contracts.StepDiff && !task.Sessions[i].Status.Busy())
	})
	// The task does not say what the conversation about it is at.
	if err == nil && session.ID == task.AskSessionID {
		_, err = api.AwaitSession(ctx, session.ID, func(session contracts.Session) bool { return !session.Status.Busy() })
	}
	return task, err
}

func (t *sessionLog) printAll(events iter.Seq2[contracts.Event, error]) error {
	for event, err := range events {
		if err == nil {
			err = t.print(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
