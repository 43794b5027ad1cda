// Package cli is the foundry command. Apart from `serve`, `exec`, `doctor`, `restore`, `secret rotate-key` and those that read a workflow's file,
// each command is a few calls of the Go client. Results go to stdout, and progress and errors to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/backup"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/secret"
)

// The exit codes beyond 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitWaiting     = 3
	exitTimedOut    = 4
	exitInterrupted = 130
)

// Program is the surroundings of one run of the command.
type Program struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Environ is all of the environment, from which `exec` makes that of its commands.
	Environ []string
	Version string
	// Models returns the router that the settings describe.
	Models func(config.Config) (*model.Router, error)
	// Serve runs a server until ctx ends, and calls ready once it takes requests.
	Serve func(ctx context.Context, settings config.Config, ready func(url string, status contracts.Status)) error
	// Diagnose checks the server that Serve would run. Settings that cannot be loaded are among its findings.
	Diagnose func(ctx context.Context, flags config.Flags) (contracts.Diagnosis, error)
	Offline  Offline
}

// Offline is the work on a server's data that needs no server.
type Offline interface {
	BackUp(ctx context.Context, settings config.Config, w io.Writer) error
	// Restore makes a key that is given the data folder's.
	Restore(ctx context.Context, settings config.Config, from *backup.Archive, key *secret.Key, skipUnreadable bool) (backup.Outcome, error)
	// RotateKey moves the stored values to the next key, or to a generated one if that is nil, and counts them.
	RotateKey(ctx context.Context, settings config.Config, next *secret.Key, skipUnreadable bool) (int, error)
}

// cli is a Program with its global flags.
type cli struct {
	Program
	json bool
	home string
	// running is set once a command runs, and so tells its own errors from those in how it was called.
	running *cobra.Command
	spinner *spinner
	composer
}

// exitError ends the program with a code, and says nothing if it has no cause.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprintf("exit code %d: %v", e.code, e.cause) }

// Run runs a command line and returns the exit code.
func (p Program) Run(ctx context.Context, args []string) int {
	c := &cli{Program: p, spinner: &spinner{to: p.Stderr}}
	root := c.root()
	refuseUnknownTopics(root)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	c.spinner.stop()
	if err == nil {
		c.forgetInput()
	}
	defer c.keepInput()
	exit, deliberate := errors.AsType[exitError](err)
	switch {
	case err == nil:
		return 0
	case deliberate:
	case ctx.Err() != nil:
		return exitInterrupted
	case c.running == nil:
		exit = exitError{exitUsage, fmt.Errorf("%w\nUsage: %s\nMore with `%s --help`", err, command.UseLine(), command.CommandPath())}
	default:
		exit = exitError{exitFailed, err}
	}
	if exit.cause != nil {
		c.notef("foundry: %v", exit.cause)
	}
	return exit.code
}

func (c *cli) root() *cobra.Command {
	root := group("foundry", "Hand tasks on GitHub repositories to coding agents",
		c.serveCommand(), c.openCommand(), c.orgCommand(), c.memberCommand(), c.repoCommand(), c.taskCommand(), c.sessionCommand(), c.scheduleCommand(), c.workflowCommand(),
		c.tuiCommand(), c.tmuxCommand(),
		c.localExecCommand(), c.historyCommand(),
		c.usageCommand(), c.budgetCommand(), c.modelCommand(), c.agentCommand(), c.sandboxProviderCommand(), c.nodeCommand(), c.backupCommand(), c.restoreCommand(),
		c.secretCommand(), c.deliveryCommand(), c.announceCommand(), c.tokenCommand(), c.authCommand(), c.statusCommand(), c.doctorCommand(), c.versionCommand())
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVar(&c.home, "home", "", "the data folder, in place of FOUNDRY_HOME")
	root.Version = c.Version
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown || strings.HasPrefix(err.Error(), "bad flag syntax") {
			return fmt.Errorf("%w; if that is text or part of a command, put -- before it", err)
		}
		return err
	})
	root.AddCommand(c.completionCommand())
	c.addHelp(root)
	c.addCompletions(root)
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	return root
}

// group returns a noun. Left to itself, cobra answers an unknown verb with help and success.
func group(name, summary string, verbs ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name + " COMMAND", Short: summary, DisableFlagsInUseLine: true,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			// Two slips are allowed for only if one explains nothing.
			for slips := 1; slips <= 2; slips++ {
				command.SuggestionsMinimumDistance = slips
				if near := command.SuggestionsFor(args[0]); len(near) > 0 {
					return fmt.Errorf("there is no command %q; did you mean %s?", args[0], strings.Join(near, " or "))
				}
			}
			return fmt.Errorf("there is no command %q", args[0])
		},
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(verbs...)
	return command
}

// local returns a verb that takes the arguments which its usage names in capitals. Those in brackets may be left out.
func (c *cli) local(usage, summary string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: usage, Short: summary,
		Args: func(command *cobra.Command, args []string) error {
			switch names := argumentsOf(command); {
			case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
				return fmt.Errorf("%s is missing", names[len(args)])
			case len(args) > len(names):
				return fmt.Errorf("%q is one argument too many; put text with spaces in quotes", args[len(names)])
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			c.running = command
			return run(command.Context(), args)
		},
	}
}

// argumentsOf returns the words of a command's usage after its name.
func argumentsOf(command *cobra.Command) []string { return strings.Fields(command.Use)[1:] }

// remote returns a verb that talks to a server. It is given whole ids for TASK and SESSION; see [cli.resolve].
func (c *cli) remote(usage, summary string, run func(ctx context.Context, api *client.Client, args []string) error) *cobra.Command {
	return c.local(usage, summary, func(ctx context.Context, args []string) error {
		api, err := c.connect()
		if err == nil {
			args, err = c.resolve(ctx, api, args)
		}
		if err != nil {
			return err
		}
		return run(ctx, api, args)
	})
}

func (c *cli) connect() (*client.Client, error) {
	found, err := c.findServer()
	if err != nil {
		return nil, err
	}
	return c.clientOf(found)
}

func required(command *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(command.MarkFlagRequired(name))
	}
}

// nameFlag is [pathFlag] for a name.
func nameFlag(command *cobra.Command, value *string, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		if *value = text; text == "" {
			return errors.New("the name is empty")
		}
		return nil
	})
}

// pathFlag adds a flag that refuses "". A script's unset variable would otherwise count as no flag at all.
func pathFlag(command *cobra.Command, path *string, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		if *path = text; text == "" {
			return errors.New("the path is empty")
		}
		return nil
	})
}
