package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// cleanUpTimeout bounds what an interrupted command still does.
const cleanUpTimeout = 30 * time.Second

// logText writes a script's output as [plain.Printable] text. Each write is whole characters.
type logText struct{ io.Writer }

func (w logText) Write(data []byte) (int, error) {
	_, err := io.WriteString(w.Writer, plain.Printable(string(data)))
	return len(data), err
}

// showSandboxProgress tells whoever waits for a task why its sandbox takes long. A failure is left to the wait to report.
func (c *cli) showSandboxProgress(ctx context.Context, api *client.Client, id contracts.TaskID) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { _ = api.FollowSandbox(ctx, id, logText{c.spinner.above(c.Stderr)}) })
	return func() {
		cancel()
		following.Wait()
	}
}

func (c *cli) setupLogCommand() *cobra.Command {
	var follow bool
	command := c.remote("setup-log TASK", "Print the output of the task's setup and start scripts", func(ctx context.Context, api *client.Client, args []string) error {
		id := contracts.TaskID(args[0])
		if follow {
			live := io.Discard
			if !c.json {
				live = logText{c.Stdout}
			}
			if _, err := api.FollowSetup(ctx, id, live); err != nil || !c.json {
				return err
			}
		}
		log, err := api.SetupLog(ctx, id)
		if err != nil {
			return err
		}
		if c.json {
			return printJSON(c, log)
		}
		if log.Text == "" {
			c.notef("No script has run for this task. One that starts from an up-to-date snapshot needs no setup.")
		}
		_, err = fmt.Fprint(logText{c.Stdout}, log.Text)
		return err
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the setup has ended")
	return command
}

func (c *cli) trySetupCommand() *cobra.Command {
	var (
		request contracts.TrySetupRequest
		file    string
		keep    bool
	)
	command := c.remote("try-setup REPO", "Run the setup of a local .foundry/config.toml in a new sandbox", func(ctx context.Context, api *client.Client, args []string) error {
		text, err := os.ReadFile(file) //nolint:gosec // The user names the file.
		if err != nil {
			return fmt.Errorf("read the settings that --config names: %w", err)
		}
		request.Config = string(text)
		task, err := api.TrySetup(ctx, args[0], request)
		if err != nil {
			return err
		}
		err = c.followTrial(ctx, api, task.ID)
		if keep {
			c.notef("The sandbox is kept for two hours. Look into it with `foundry task shell %s`, and end it with `foundry task delete %[1]s`.", task.ID)
			return err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		_, leftOver := api.DeleteTask(ctx, task.ID)
		return errors.Join(err, leftOver)
	})
	flags := command.Flags()
	flags.StringVar(&file, "config", ".foundry/config.toml", "the `file` to try")
	flags.StringVar(&request.BaseBranch, "base", "", "the branch to try it on (default: the repository's)")
	sandboxProviderFlag(command, &request.SandboxProviderID, "the repository's, or else the server's")
	flags.BoolVar(&keep, "keep", false, "keep the sandbox, to look into it")
	return command
}

func (c *cli) followTrial(ctx context.Context, api *client.Client, id contracts.TaskID) error {
	c.progress("Setting the sandbox up")
	task, err := api.FollowSetup(ctx, id, logText{c.spinner.above(c.Stderr)})
	if c.spinner.stop(); err != nil {
		return err
	}
	for _, warning := range task.Warnings {
		c.notef("Warning: %s", warning)
	}
	if c.json {
		err = printJSON(c, task)
	}
	if task.Status != contracts.TaskReady {
		return errors.New(cmp.Or(task.Error, "the trial was deleted before it had ended"))
	}
	c.notef("The setup works.")
	return err
}

func (c *cli) listSnapshots(ctx context.Context, api *client.Client, args []string) error {
	snapshots, err := api.Snapshots(ctx, args[0])
	if err != nil {
		return err
	}
	return showList(c, snapshots, "The repository has no snapshot. One is built once a task has been set up.",
		[]string{"PROVIDER", "STATUS", "COMMIT", "BEGUN", "ERROR"}, func(s contracts.WarmSnapshot) []string {
			return []string{string(s.SandboxProviderID), string(s.Status), fmt.Sprintf("%.12s", s.Commit), c.when(s.CreatedAt), s.Error}
		})
}
