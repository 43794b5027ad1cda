package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func sandboxProviderFlag(command *cobra.Command, id *contracts.SandboxProviderID, fallback string) {
	command.Flags().StringVar((*string)(id), "sandbox-provider", "", "where the sandbox runs: local, docker, e2b or daytona (default: "+fallback+")")
}

func (c *cli) sandboxProviderCommand() *cobra.Command {
	return group("sandbox-provider", "See where sandboxes can run",
		c.remote("list", "List the sandbox providers, and whether each can be used", func(ctx context.Context, api *client.Client, _ []string) error {
			providers, err := api.SandboxProviders(ctx)
			if err != nil {
				return err
			}
			return show(c, providers, func(providers []contracts.SandboxProvider) [][]string {
				return tableOf(providers, []string{"PROVIDER", "STATUS", "NOTES"}, sandboxProviderRow)
			})
		}))
}

func sandboxProviderRow(p contracts.SandboxProvider) []string {
	name := string(p.ID)
	if p.Default {
		name += " (default)"
	}
	return []string{name, string(p.Status), strings.TrimSpace(p.Reason + "\n" + strings.Join(p.Notices, "\n"))}
}

func (c *cli) repositorySandboxProviderCommand() *cobra.Command {
	var unset bool
	command := c.remote("sandbox-provider REPO [PROVIDER]", "Show or choose where its new tasks run", func(ctx context.Context, api *client.Client, args []string) (err error) {
		var choice contracts.SandboxProviderChoice
		switch named := len(args) > 1; {
		case named && unset:
			return exitError{exitUsage, errors.New("name a provider or give --clear, not both")}
		case named:
			choice, err = api.SetSandboxProvider(ctx, args[0], contracts.SandboxProviderID(args[1]))
		case unset:
			choice, err = api.SetSandboxProvider(ctx, args[0], "")
		default:
			choice, err = api.SandboxProviderOf(ctx, args[0])
		}
		if err != nil {
			return err
		}
		return show(c, choice, choiceRows)
	})
	command.Flags().BoolVar(&unset, "clear", false, "go back to the server's default")
	return command
}

func choiceRows(choice contracts.SandboxProviderChoice) [][]string {
	return [][]string{{"Sandbox provider", cmp.Or(string(choice.SandboxProviderID), "the server's default")}}
}
