package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) secretCommand() *cobra.Command {
	var repository string
	verbs := []*cobra.Command{
		c.setSecretCommand(&repository),
		c.remote("list", "List a repository's secrets, without their values", func(ctx context.Context, api *client.Client, _ []string) error {
			secrets, err := api.Secrets(ctx, repository)
			if err != nil {
				return err
			}
			return showList(c, secrets, "It has no secrets. Add one with `foundry secret set`.",
				[]string{"NAME", "FOR", "UPDATED"}, func(s contracts.Secret) []string { return []string{s.Name, reachOf(s), c.when(s.UpdatedAt)} })
		}),
		c.remote("remove NAME", "Remove a secret", func(ctx context.Context, api *client.Client, args []string) error {
			removed, err := api.RemoveSecret(ctx, repository, args[0])
			if err != nil {
				return err
			}
			return show(c, removed, func(s contracts.Secret) [][]string { return [][]string{{"Removed " + s.Name + "."}} })
		}),
	}
	for _, verb := range verbs {
		repoFlag(verb, &repository)
	}
	return group("secret", "Give a repository's sandboxes variables that are kept out of output", append(verbs, c.rotateKeyCommand())...)
}

func (c *cli) setSecretCommand(repository *string) *cobra.Command {
	var (
		command   *cobra.Command
		setupOnly bool
	)
	command = c.remote("set NAME", "Create or replace a secret, with the value from stdin or a prompt", func(ctx context.Context, api *client.Client, args []string) error {
		value, err := c.readSecret(ctx)
		if err != nil {
			return err
		}
		request := contracts.SetSecretRequest{Value: value}
		if command.Flags().Changed("setup-only") {
			request.SetupOnly = &setupOnly
		}
		stored, err := api.SetSecret(ctx, *repository, args[0], request)
		if err != nil {
			return err
		}
		return show(c, stored, func(s contracts.Secret) [][]string {
			return [][]string{{fmt.Sprintf("Set %s, for %s.", s.Name, reachOf(s))}}
		})
	})
	// The usual message would repeat the value.
	checkCount := command.Args
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) > 1 || slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "=") }) {
			return errors.New("give the name alone, and the value on stdin or at the prompt: other users can see a command's arguments")
		}
		return checkCount(command, args)
	}
	command.Flags().BoolVar(&setupOnly, "setup-only", false, "give it only to the setup script; --setup-only=false undoes that")
	return command
}

func reachOf(s contracts.Secret) string {
	if s.SetupOnly {
		return "setup only"
	}
	return "all commands"
}

// readSecret drops the line break that echo or an editor has added to a value of one line.
func (c *cli) readSecret(ctx context.Context) (string, error) {
	if isTerminal(c.Stdin) {
		return c.promptSecret(ctx, int(c.Stdin.(*os.File).Fd()))
	}
	data, err := c.readStdin(ctx, contracts.MaxSecretBytes)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) {
		return "", errors.New("the value is not UTF-8 text; store binary data in base64")
	}
	if line := strings.TrimRight(string(data), "\r\n"); !strings.Contains(line, "\n") {
		return line, nil
	}
	return string(data), nil
}

// promptSecret leaves its read behind if ctx ends, as [cli.readStdin] does, but turns the echo back on.
func (c *cli) promptSecret(ctx context.Context, terminal int) (string, error) {
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(terminal, before) }()
	fmt.Fprint(c.Stderr, "Value (one line, not shown): ")
	defer fmt.Fprintln(c.Stderr)
	var line []byte
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = term.ReadPassword(terminal)
		read <- err
	}()
	select {
	case err := <-read:
		return string(line), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
