package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// shownItems bounds the branches and the pull requests of `repo view` without --json.
const shownItems = 30

func (c *cli) repoCommand() *cobra.Command {
	return group("repo", "Add and look at repositories",
		c.remote("add REPO", "Add a repository, as OWNER/NAME or by its URL", c.addRepository),
		c.remote("list", "List the repositories", c.listRepositories),
		c.remote("view REPO", "Show a repository with its branches and pull requests", c.viewRepository),
	)
}

func (c *cli) addRepository(ctx context.Context, api *client.Client, args []string) error {
	repository, err := api.AddRepository(ctx, args[0])
	if err != nil {
		return err
	}
	return show(c, repository, repositoryRows)
}

func (c *cli) listRepositories(ctx context.Context, api *client.Client, _ []string) error {
	repositories, err := api.Repositories(ctx)
	if err != nil {
		return err
	}
	if len(repositories) == 0 && !c.json {
		c.notef("There are no repositories. Add one with `foundry repo add OWNER/NAME`.")
		return nil
	}
	return show(c, repositories, func(repositories []contracts.Repository) [][]string {
		rows := [][]string{{"REPOSITORY", "DEFAULT BRANCH", "ID"}}
		for _, r := range repositories {
			rows = append(rows, []string{r.FullName, r.DefaultBranch, string(r.ID)})
		}
		return rows
	})
}

func (c *cli) viewRepository(ctx context.Context, api *client.Client, args []string) error {
	overview, err := api.Repository(ctx, args[0])
	if err != nil {
		return err
	}
	return show(c, overview, func(o contracts.RepositoryOverview) [][]string {
		synced := "not yet"
		if !o.SyncedAt.IsZero() {
			synced = o.SyncedAt.Local().Format(time.DateTime)
		}
		rows := append(repositoryRows(o.Repository), []string{"Synced", synced})
		if o.SyncError != "" {
			rows = append(rows, []string{"Sync error", o.SyncError})
		}
		rows = append(rows, listRows("Branches", o.Branches, func(b contracts.Branch) string { return fmt.Sprintf("%.8s  %s", b.SHA, b.Name) })...)
		return append(rows, listRows("Pull requests", o.PullRequests, func(p contracts.PullRequest) string {
			return fmt.Sprintf("#%d  %s", p.Number, p.Title)
		})...)
	})
}

func repositoryRows(r contracts.Repository) [][]string {
	return [][]string{{"Repository", r.FullName}, {"ID", string(r.ID)}, {"Default branch", r.DefaultBranch}, {"URL", r.URL}}
}

func listRows[T any](label string, items []T, describe func(T) string) (rows [][]string) {
	for _, item := range items[:min(len(items), shownItems)] {
		rows, label = append(rows, []string{label, describe(item)}), ""
	}
	if more := len(items) - shownItems; more > 0 {
		rows = append(rows, []string{"", fmt.Sprintf("and %d more, which --json lists", more)})
	}
	return rows
}
