package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) allowCommand() *cobra.Command {
	return c.remote("allow REPO HOST", "Let a repository's sandboxes reach a host", func(ctx context.Context, api *client.Client, args []string) error {
		return c.showHosts(api.AllowHost(ctx, args[0], args[1]))
	})
}

func (c *cli) disallowCommand() *cobra.Command {
	return c.remote("disallow REPO HOST", "Take back an allowed host", func(ctx context.Context, api *client.Client, args []string) error {
		return c.showHosts(api.DisallowHost(ctx, args[0], args[1]))
	})
}

func (c *cli) hostsCommand() *cobra.Command {
	return c.remote("hosts REPO", "List the hosts that its sandboxes may reach, beside those of .foundry/config.toml",
		func(ctx context.Context, api *client.Client, args []string) error {
			return c.showHosts(api.Hosts(ctx, args[0]))
		})
}

func (c *cli) showHosts(hosts []contracts.AllowedHost, err error) error {
	if err != nil {
		return err
	}
	return showList(c, hosts, "Its sandboxes may reach only the hosts that .foundry/config.toml lists.",
		[]string{"HOST", "SOURCE"}, func(h contracts.AllowedHost) []string { return []string{h.Host, string(h.Source)} })
}
