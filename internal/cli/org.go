package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) orgCommand() *cobra.Command {
	return group("org", "Look at organizations, admit them, and choose one",
		c.remote("list", "List the organizations with their sync progress, last delivery and quota", c.listOrganizations),
		c.remote("view ORG", "Show an organization with its members on GitHub", c.viewOrganization),
		c.remote("admit ORG", "Let the members of a GitHub account sign in, and add the repositories that the App has there", c.admitOrganization),
		c.remote("dismiss ORG", "Undo `org admit`; the repositories and tasks stay", c.dismissOrganization),
		c.remote("use ORG", "Make it the default of --org, so that lists show only it", c.useOrganization),
		c.local("clear", "Undo `org use`", func(context.Context, []string) error {
			if err := c.savePreferences(preferences{}); err != nil {
				return err
			}
			return show(c, struct{}{}, func(struct{}) [][]string { return [][]string{{"Lists show every organization."}} })
		}),
	)
}

// inOrganization returns a verb with no arguments and the flag --org, whose default `org use` sets.
func (c *cli) inOrganization(usage, summary string, run func(ctx context.Context, api *client.Client, organization string) error) *cobra.Command {
	var (
		organization string
		command      *cobra.Command
	)
	command = c.remote(usage, summary, func(ctx context.Context, api *client.Client, _ []string) error {
		// A repository or a task says by itself where to look.
		if flags := command.Flags(); flags.Changed("org") || flags.Changed("repo") || flags.Changed("task") || flags.Changed("server") {
			return run(ctx, api, organization)
		}
		chosen, err := c.preferences()
		if err != nil {
			return err
		}
		if chosen.Organization == nil {
			return run(ctx, api, "")
		}
		if !c.json {
			c.notef("In %s, by `foundry org use`; `foundry org clear` undoes that.", chosen.Organization.Login)
		}
		err = run(ctx, api, string(chosen.Organization.ID))
		if contracts.CodeOf(err) == contracts.CodeNotFound && c.json {
			err = fmt.Errorf("%w (`foundry org use` has chosen %s)", err, chosen.Organization.Login)
		}
		return err
	})
	command.Flags().StringVar(&organization, "org", "", "the organization's login or id (default: that of \"foundry org use\")")
	return command
}

func (c *cli) useOrganization(ctx context.Context, api *client.Client, args []string) error {
	found, err := api.Organization(ctx, args[0])
	if err != nil {
		return err
	}
	if err := c.savePreferences(preferences{Organization: &found.Organization}); err != nil {
		return err
	}
	return show(c, found.Organization, func(o contracts.Organization) [][]string {
		return [][]string{{fmt.Sprintf("Lists show only %s, until `foundry org clear`.", o.Login)}}
	})
}

func (c *cli) listOrganizations(ctx context.Context, api *client.Client, _ []string) error {
	organizations, err := api.Organizations(ctx)
	if err != nil {
		return err
	}
	chosen, err := c.preferences()
	if err != nil {
		return err
	}
	return showList(c, organizations, "There are no organizations. Each comes with its first `foundry repo add OWNER/NAME`.",
		[]string{"ORGANIZATION", "REPOSITORIES", "APP", "LAST DELIVERY", "QUOTA", "ID"}, func(o contracts.OrganizationStatus) []string {
			if chosen.Organization != nil && chosen.Organization.ID == o.ID {
				o.Login += " (in use)"
			}
			return []string{o.Login, countWords(o.Repositories), installationWords(o.Installation), deliveryWords(o.LastDelivery, c.when), quotaWords(o.Quota), string(o.ID)}
		})
}

func (c *cli) viewOrganization(ctx context.Context, api *client.Client, args []string) error {
	overview, err := api.Organization(ctx, args[0])
	if err != nil {
		return err
	}
	if c.json {
		return printJSON(c, overview)
	}
	repositories := countWords(overview.Repositories)
	if overview.AddsAll {
		repositories += "; new ones are added as they appear"
	}
	return c.printTables(present([][]string{
		{"Organization", overview.Login},
		{"ID", string(overview.ID)},
		{"Repositories", repositories},
		{"Admitted", map[bool]string{true: "yes"}[overview.Admitted]},
		{"App", installationWords(overview.Installation)},
		{"Last delivery", deliveryWords(overview.LastDelivery, clock)},
		{"Quota", quotaWords(overview.Quota)},
		{"Error", overview.Error},
	}), cutTable(overview.GitHubMembers, []string{"MEMBER", "ROLE ON GITHUB"}, func(m contracts.GitHubMember) []string {
		if m.Owner {
			return []string{m.Login, "owner"}
		}
		return []string{m.Login, "member"}
	}))
}

func countWords(c contracts.RepositoryCounts) string {
	words := []string{fmt.Sprintf("%d of %d synced", c.Synced, c.Total)}
	if c.Waiting > 0 {
		words = append(words, fmt.Sprintf("%d waiting for quota", c.Waiting))
	}
	if c.Failing > 0 {
		words = append(words, fmt.Sprintf("%d failing", c.Failing))
	}
	if c.Unreachable > 0 {
		words = append(words, fmt.Sprintf("%d unreachable", c.Unreachable))
	}
	return strings.Join(words, ", ")
}

func installationWords(installation *contracts.Installation) string {
	switch {
	case installation == nil:
		return ""
	case installation.Suspended:
		return "suspended"
	default:
		return "installed"
	}
}

func deliveryWords(delivery *contracts.Delivery, when func(time.Time) string) string {
	if delivery == nil {
		return "none"
	}
	return fmt.Sprintf("%s (%s, %s)", when(delivery.ReceivedAt), delivery.Event, delivery.Status)
}

func quotaWords(quota *contracts.Quota) string {
	if quota == nil {
		return ""
	}
	return fmt.Sprintf("%d of %d until %s", quota.Remaining, quota.Limit, quota.ResetsAt.Local().Format("15:04"))
}
