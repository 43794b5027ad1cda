package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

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
