package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

// linePatience is how long a status bar is kept waiting.
const linePatience = 1500 * time.Millisecond

func (c *cli) statusCommand() *cobra.Command {
	var line bool
	command := c.local("status", "Show the server's version and what it lacks", func(ctx context.Context, _ []string) error {
		if line {
			return c.showStatusLine(ctx)
		}
		return c.showServerStatus(ctx)
	})
	command.Flags().BoolVar(&line, "line", false, "count the tasks that are at work or need a person instead, on one line for a status bar")
	return command
}

// showStatusLine has a word for a failure too, since a status bar shows only stdout.
func (c *cli) showStatusLine(ctx context.Context) error {
	counts, err := c.countTasks(ctx)
	if c.json && err != nil {
		return err
	} else if c.json {
		return printJSON(c, counts)
	}
	line := "offline"
	if err == nil {
		line = tasklist.Line(counts)
	} else if contracts.CodeOf(err) == contracts.CodeUnauthenticated {
		line = "signed out"
	}
	return errors.Join(err, c.printText(line))
}

func (c *cli) countTasks(ctx context.Context) (contracts.TaskCounts, error) {
	api, err := c.connect()
	if err != nil {
		return contracts.TaskCounts{}, err
	}
	api.OnRetry = nil
	ctx, cancel := context.WithTimeout(ctx, linePatience)
	defer cancel()
	counts, err := api.TaskCounts(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the server has not answered within %s; `foundry status` waits longer, and says why", linePatience)
	}
	return counts, err
}

func (c *cli) showServerStatus(ctx context.Context) error {
	api, err := c.connect()
	if err != nil {
		return err
	}
	status, err := api.Status(ctx)
	if err != nil {
		return err
	}
	return show(c, status, func(status contracts.Status) [][]string {
		rows := [][]string{{"Version", status.Version}, {"Sandbox provider", string(status.SandboxProviderID) + ", " + status.SandboxProviderReason}}
		for _, problem := range status.Problems {
			rows = append(rows, []string{"Problem", problem})
		}
		if len(status.Problems) == 0 {
			rows = append(rows, []string{"Problems", "none"})
		}
		for _, notice := range status.Notices {
			rows = append(rows, []string{"Notice", notice})
		}
		return rows
	})
}

func (c *cli) versionCommand() *cobra.Command {
	type version struct {
		Version string `json:"version"`
	}
	return c.local("version", "Show this program's version", func(context.Context, []string) error {
		return show(c, version{c.Version}, func(v version) [][]string { return [][]string{{"foundry " + v.Version}} })
	})
}
