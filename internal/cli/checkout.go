package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) bundle(ctx context.Context, api *client.Client, args []string) error {
	if c.json || isTerminal(c.Stdout) {
		return errors.New("a bundle is binary; write it to a file, as in `foundry task bundle TASK > work.bundle`")
	}
	bundle, err := api.Bundle(ctx, contracts.TaskID(args[0]))
	if err != nil {
		return err
	}
	defer bundle.Close()
	_, err = io.Copy(c.Stdout, bundle)
	return err
}

// execResult is what `task exec --json` prints.
type execResult struct {
	contracts.ExecExit
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
}

func (c *cli) execCommand() *cobra.Command {
	var (
		stdin   bool
		timeout time.Duration
	)
	command := c.remote("exec TASK -- COMMAND…", "Run a command in the task's checkout", func(ctx context.Context, api *client.Client, args []string) (err error) {
		request := contracts.ExecRequest{Command: args[1:], TimeoutSeconds: int(math.Ceil(timeout.Seconds()))}
		if stdin {
			if request.Stdin, err = c.readStdin(ctx, contracts.MaxStdinBytes); err != nil {
				return err
			}
		}
		return c.execToEnd(ctx, api, contracts.TaskID(args[0]), request)
	})
	command.DisableFlagsInUseLine = true
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) < 2 || command.ArgsLenAtDash() != 1 {
			return errors.New("name the task, then --, then the command")
		}
		return nil
	}
	command.Flags().BoolVarP(&stdin, "stdin", "i", false, "read stdin to its end and give it to the command")
	command.Flags().DurationVar(&timeout, "timeout", time.Hour, "end the command after this long")
	return command
}

// execToEnd makes the command's exit code the program's.
func (c *cli) execToEnd(ctx context.Context, api *client.Client, id contracts.TaskID, request contracts.ExecRequest) error {
	exit, err := inCheckout(ctx, c, api, id, func() (contracts.ExecExit, error) { return c.exec(ctx, api, id, request) })
	if exit.Limit != "" && !c.json {
		c.notef("foundry: %s", exit.Limit)
	}
	switch {
	case err != nil:
		return err
	case exit.TimedOut:
		return exitError{max(exit.Code, exitFailed), fmt.Errorf("the command was ended after %s", time.Duration(request.TimeoutSeconds)*time.Second)}
	case exit.LostBytes > 0:
		return exitError{max(exit.Code, exitFailed), fmt.Errorf("%d bytes of output were lost while the link to the sandbox was down", exit.LostBytes)}
	case exit.Code != 0:
		return exitError{code: exit.Code}
	}
	return nil
}

// awaitCheckout waits for a checkout that is on its way.
func (c *cli) awaitCheckout(ctx context.Context, api *client.Client, id contracts.TaskID) error {
	defer c.spinner.stop()
	_, err := api.AwaitTask(ctx, id, func(task contracts.Task) bool {
		onItsWay := task.AwaitsCheckout()
		if onItsWay {
			c.progressOf(task)
		}
		return !onItsWay
	})
	return err
}

// inCheckout makes a request once there is a checkout, and again if that request has found the sandbox lost.
func inCheckout[T any](ctx context.Context, c *cli, api *client.Client, id contracts.TaskID, request func() (T, error)) (answer T, err error) {
	if err := c.awaitCheckout(ctx, api, id); err != nil {
		return answer, err
	}
	if answer, err = request(); !foundLost(err) {
		return answer, err
	}
	if err := c.awaitCheckout(ctx, api, id); err != nil {
		return answer, err
	}
	return request()
}

// foundLost tells the one conflict that is sure to have done nothing. After another, a command may have run.
func foundLost(err error) bool {
	return contracts.CodeOf(err) == contracts.CodeConflict && strings.Contains(err.Error(), "being rebuilt")
}

func (c *cli) exec(ctx context.Context, api *client.Client, id contracts.TaskID, request contracts.ExecRequest) (contracts.ExecExit, error) {
	if !c.json {
		return api.Exec(ctx, id, request, c.Stdout, c.Stderr)
	}
	var stdout, stderr strings.Builder
	exit, err := api.Exec(ctx, id, request, &stdout, &stderr)
	if err != nil {
		return exit, err
	}
	return exit, printJSON(c, execResult{ExecExit: exit, Stdout: stdout.String(), Stderr: stderr.String()})
}
