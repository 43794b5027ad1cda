package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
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
