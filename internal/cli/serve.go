package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/config"
)

func (c *cli) serveCommand() *cobra.Command {
	var flags config.Flags
	command := c.local("serve", "Run the server", func(ctx context.Context, _ []string) error {
		flags.Home = c.home
		settings, err := config.Load(flags, c.Getenv)
		if err != nil {
			return err
		}
		return c.Serve(ctx, settings, func(url string, status contracts.Status) {
			if c.json {
				// A server is not stopped over a closed stdout.
				_ = printJSON(c, struct {
					URL string `json:"url"`
					contracts.Status
				}{url, status})
				return
			}
			c.notef("Foundry %s is at %s, with its data in %s.", status.Version, url, settings.Home)
			for _, problem := range status.Problems {
				c.notef("  ! %s", problem)
			}
			if len(status.Problems) == 0 {
				c.notef("In another terminal, begin with `foundry repo add OWNER/NAME`.")
			}
		})
	})
	command.Flags().StringVar(&flags.Listen, "listen", "", "the address to serve on (default 127.0.0.1:7741)")
	command.Flags().StringVar(&flags.DatabaseURL, "database-url", "", "a PostgreSQL to use, in place of running one")
	command.Flags().StringVar(&flags.Model, "model", "", "model routes in failover order, as PROVIDER/MODEL,…")
	return command
}

func (c *cli) statusCommand() *cobra.Command {
	return c.remote("status", "Show the server's version and what it lacks", func(ctx context.Context, api *client.Client, _ []string) error {
		status, err := api.Status(ctx)
		if err != nil {
			return err
		}
		return show(c, status, func(status contracts.Status) [][]string {
			rows := [][]string{{"Version", status.Version}}
			for _, problem := range status.Problems {
				rows = append(rows, []string{"Problem", problem})
			}
			return rows
		})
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

func (c *cli) tokenCommand() *cobra.Command {
	var request contracts.CreateTokenRequest
	create := c.remote("create", "Create a token for one organization", func(ctx context.Context, api *client.Client, _ []string) error {
		token, err := api.CreateToken(ctx, request)
		if err != nil {
			return err
		}
		c.notef("Created %s. Use it as FOUNDRY_TOKEN; it is not shown again.", token.ID)
		return show(c, token, func(token contracts.Token) [][]string { return [][]string{{token.Token}} })
	})
	create.Flags().StringVar(&request.Organization, "org", "", "the organization's login or id")
	create.Flags().StringVar((*string)(&request.Role), "role", "", "viewer, member or admin")
	required(create, "org", "role")
	return group("token", "Let other people and programs in", create)
}
