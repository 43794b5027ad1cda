package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// deletion is what `task delete --json` prints.
type deletion struct {
	ID      contracts.TaskID `json:"id"`
	Deleted bool             `json:"deleted"`
}

func (c *cli) deleteCommand() *cobra.Command {
	var yes bool
	command := c.remote("delete TASK", "Delete a task for good, with its sandbox, transcript and checkpoints", func(ctx context.Context, api *client.Client, args []string) error {
		task, err := api.Task(ctx, contracts.TaskID(args[0]))
		if err == nil && !yes {
			err = c.confirm(ctx, fmt.Sprintf("Delete %q for good? Of its %d changed files, whatever has not been published is lost.", task.Title, task.Changes.ChangedFiles))
		}
		if err == nil {
			c.progress("Deleting the task")
			task, err = api.DeleteTask(ctx, task.ID)
		}
		if err != nil {
			return err
		}
		return show(c, deletion{ID: task.ID, Deleted: true}, func(d deletion) [][]string { return [][]string{{"Deleted", string(d.ID)}} })
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return command
}

// confirm returns an error unless a person agrees. It leaves its read behind if ctx ends, as the program is about to exit.
func (c *cli) confirm(ctx context.Context, question string) error {
	if !isTerminal(c.Stdin) {
		return errors.New("this cannot be undone, and there is no terminal to ask on; add --yes to go ahead")
	}
	fmt.Fprint(c.Stderr, plain.Printable(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was done")
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
