package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/tui"
)

func (c *cli) tuiCommand() *cobra.Command {
	command := c.local("tui", "Watch and steer all tasks in a live list, with the transcript beside it", func(ctx context.Context, _ []string) error {
		switch {
		case c.json:
			return exitError{exitUsage, errors.New("`foundry tui` has no JSON; use `foundry task list --watch --json`")}
		case !isTerminal(c.Stdin) || !isTerminal(c.Stdout) || c.Getenv("TERM") == "dumb":
			return errors.New("`foundry tui` needs a terminal; without one, use `foundry task list --watch` and `foundry session log SESSION --follow`")
		}
		api, err := c.connect()
		if err != nil {
			return err
		}
		// A note on stderr would land in the middle of the screen.
		api.OnRetry = nil
		unsent, err := tui.Run(ctx, api, tui.Terminal{In: c.Stdin, Out: c.Stdout, Environ: c.Environ})
		for _, draft := range unsent {
			what := "Not sent"
			if draft.InDoubt {
				what = "Perhaps not sent"
			}
			c.notef("%s to %s:\n%s", what, draft.Session, draft.Text)
		}
		return err
	})
	command.Long = command.Short + ".\n\nThe last line names the keys, and ? lists them all."
	return command
}
