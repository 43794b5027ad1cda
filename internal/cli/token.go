package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) tokenCommand() *cobra.Command {
	return group("token", "Let other people and programs in, and end tokens and sign-ins",
		c.createTokenCommand(),
		c.inOrganization("list", "List API tokens, and your own sign-ins", c.listTokens),
		c.remote("revoke ID", "End an API token or a sign-in, and all that have come from it", c.revokeToken))
}

func (c *cli) createTokenCommand() *cobra.Command {
	var request contracts.CreateTokenRequest
	create := c.inOneOrganization("create", "Create a token for one organization", func(ctx context.Context, api *client.Client, organization string) error {
		request.Organization = organization
		token, err := api.CreateToken(ctx, request)
		if err != nil {
			return err
		}
		c.notef("Created %s, which works until %s. Use it as FOUNDRY_TOKEN; it is not shown again.", token.ID, clock(token.ExpiresAt))
		if token.ParentID != "" {
			c.notef("It ends with %s, which has made it.", token.ParentID)
		}
		return show(c, token, func(token contracts.Token) [][]string { return [][]string{{token.Token}} })
	})
	flags := create.Flags()
	flags.Func("role", "its `role`: viewer, member or admin", func(text string) (err error) {
		request.Role, err = parseRole(text)
		return err
	})
	flags.StringVar(&request.Name, "name", "", "what it is for")
	flags.Func("expires", "after what `time`, such as 30d or 12h; 365d at most (default 90d)", func(text string) (err error) {
		request.Seconds, err = parseLifetime(text)
		return err
	})
	flags.StringVar(&request.Author, "author", "", "whom it stands for and its commits name, as \"NAME <EMAIL>\"; only for the server's owner")
	required(create, "role")
	return create
}

// parseLifetime reads a number of days, or a Go duration.
func parseLifetime(text string) (seconds int64, _ error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseInt(number, 10, 32); err == nil {
			seconds = days * 24 * 60 * 60
		}
	} else if lifetime, err := time.ParseDuration(text); err == nil {
		seconds = int64(lifetime / time.Second)
	}
	if seconds <= 0 {
		return 0, errors.New("write a time from 1s to 365d, such as 30d or 12h; every token expires")
	}
	return seconds, nil
}

func (c *cli) listTokens(ctx context.Context, api *client.Client, organization string) error {
	tokens, err := newest(c, api.Tokens(ctx, organization), 0)
	if err != nil {
		return err
	}
	if c.json {
		return printJSON(c, tokens)
	}
	organizations, err := api.Organizations(ctx)
	if err != nil {
		return err
	}
	logins := map[contracts.OrganizationID]string{"": "all"}
	for _, o := range organizations {
		logins[o.ID] = o.Login
	}
	author := authorNames(ctx, api)
	return showList(c, tokens, "There are no tokens or sign-ins.",
		[]string{"ID", "KIND", "NAME", "ACTS AS", "ORGANIZATION", "UP TO", "CREATED", "EXPIRES"}, func(t contracts.TokenInfo) []string {
			// A sign-in for all organizations sets no bound: the person's role in each does.
			bound := string(t.Role)
			if t.OrganizationID == "" {
				bound = "your role"
			}
			return []string{
				string(t.ID), string(t.Kind), t.Name, author(t.OrganizationID, contracts.Author{UserID: t.UserID, TokenID: t.ID}),
				cmp.Or(logins[t.OrganizationID], string(t.OrganizationID)), bound, c.when(t.CreatedAt), c.when(t.ExpiresAt),
			}
		})
}

func (c *cli) revokeToken(ctx context.Context, api *client.Client, args []string) error {
	// A secret in a path would reach the error, and the logs of proxies.
	if strings.HasPrefix(strings.TrimSpace(args[0]), contracts.TokenPrefix) {
		return exitError{exitUsage, errors.New("that is the token itself; give its id, which `foundry auth status` shows with the token in FOUNDRY_TOKEN")}
	}
	token, err := api.RevokeToken(ctx, contracts.TokenID(args[0]))
	if err != nil {
		return err
	}
	return show(c, token, func(t contracts.TokenInfo) [][]string {
		return [][]string{{string(t.ID) + " has ended, with all that have come from it."}}
	})
}
