package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) repoCommand() *cobra.Command {
	return group("repo", "Add and look at repositories",
		c.addRepositoryCommand(),
		c.inOrganization("list", "List the repositories", c.listRepositories),
		orCurrent(c.remote("view REPO", "Show a repository's branches with their tasks, pull requests and checks", c.viewRepository)),
		orCurrent(c.remote("sync REPO", "Read all of a repository from GitHub now", c.syncRepository)),
		c.remote("remove REPO", "Remove a repository that has no unarchived tasks", c.removeRepository),
		c.allowCommand(), c.disallowCommand(), orCurrent(c.hostsCommand()),
		orCurrent(c.trySetupCommand()), c.repositorySandboxProviderCommand(), c.repositoryAutomationCommand(),
		orCurrent(c.remote("snapshots REPO", "List the warm snapshots that its tasks start from", c.listSnapshots)),
		c.grantVerb("grant REPO OTHER", "Let a repository's sandboxes fetch another repository", (*client.Client).Grant),
		c.grantVerb("revoke REPO OTHER", "End such a grant", (*client.Client).RevokeGrant),
		orCurrent(c.remote("grants REPO", "List the other repositories that its sandboxes may fetch", func(ctx context.Context, api *client.Client, args []string) error {
			others, err := api.Grants(ctx, args[0])
			return c.showGrants(others, err)
		})),
	)
}

func (c *cli) addRepositoryCommand() *cobra.Command {
	var all, once bool
	command := c.remote("add [REPO]", "Add a repository, as OWNER/NAME or by its URL; by default the current folder's", func(ctx context.Context, api *client.Client, args []string) error {
		switch {
		case all && len(args) == 0:
			return exitError{exitUsage, errors.New("--all needs an OWNER")}
		case all:
			return c.addOwner(ctx, api, contracts.AddOwnerRequest{Owner: args[0], Once: once})
		case once:
			return exitError{exitUsage, errors.New("--once goes with --all")}
		case len(args) == 0:
			remotes, err := c.remotes(ctx)
			if err == nil {
				err = oneRemote(remotes)
			}
			if err != nil {
				return missing("REPO", err)
			}
			args = []string{remotes[0].Address()}
		}
		c.progress("Asking GitHub")
		repository, err := api.AddRepository(ctx, args[0])
		if err != nil {
			return err
		}
		return show(c, repository, repositoryRows)
	})
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.Flags().BoolVar(&all, "all", false, "take an OWNER, and add its repositories but for archived ones, now and as new ones appear")
	command.Flags().BoolVar(&once, "once", false, "with --all: add only those that are there now")
	return command
}

func (c *cli) addOwner(ctx context.Context, api *client.Client, request contracts.AddOwnerRequest) error {
	c.progress("Listing the repositories")
	added, err := api.AddOwner(ctx, request)
	if err != nil {
		return err
	}
	if !c.json {
		defer c.notef("\nThey are synced in the background; `foundry org list` shows the progress.")
	}
	return show(c, added, func(added []contracts.Repository) [][]string {
		rows := [][]string{{"REPOSITORY", "DEFAULT BRANCH", "ID"}}
		for _, r := range added {
			rows = append(rows, []string{r.FullName, r.DefaultBranch, string(r.ID)})
		}
		return rows
	})
}

func (c *cli) listRepositories(ctx context.Context, api *client.Client, organization string) error {
	repositories, err := api.Repositories(ctx, client.RepositoryFilter{Organization: organization})
	if err != nil {
		return err
	}
	return showList(c, repositories, "There are no repositories. Add one with `foundry repo add OWNER/NAME`.",
		[]string{"REPOSITORY", "DEFAULT BRANCH", "STATE", "ID"}, func(r contracts.Repository) []string {
			return []string{r.FullName, r.DefaultBranch, syncState(r, c.when), string(r.ID)}
		})
}

func (c *cli) syncRepository(ctx context.Context, api *client.Client, args []string) error {
	c.progress("Reading from GitHub")
	repository, err := api.SyncRepository(ctx, args[0])
	if err != nil {
		return err
	}
	return show(c, repository, syncedRows)
}

func (c *cli) removeRepository(ctx context.Context, api *client.Client, args []string) error {
	removed, err := api.RemoveRepository(ctx, args[0])
	if err != nil {
		return err
	}
	return show(c, removed, func(r contracts.RepositorySummary) [][]string {
		return [][]string{{fmt.Sprintf("Removed %s. Its archived tasks and its history are kept.", r.FullName)}}
	})
}

func (c *cli) grantVerb(usage, summary string, do func(*client.Client, context.Context, string, string) ([]contracts.RepositorySummary, error)) *cobra.Command {
	return c.remote(usage, summary, func(ctx context.Context, api *client.Client, args []string) error {
		return c.showGrants(do(api, ctx, args[0], args[1]))
	})
}

func (c *cli) showGrants(others []contracts.RepositorySummary, err error) error {
	if err != nil {
		return err
	}
	return showList(c, others, "Its sandboxes may fetch no other repository.",
		[]string{"MAY ALSO FETCH", "ID"}, func(r contracts.RepositorySummary) []string { return []string{r.FullName, string(r.ID)} })
}

func repositoryRows(r contracts.Repository) [][]string {
	return [][]string{{"Repository", r.FullName}, {"ID", string(r.ID)}, {"Default branch", r.DefaultBranch}, {"URL", r.URL}}
}

func syncedRows(r contracts.Repository) [][]string {
	return append(repositoryRows(r), present([][]string{{"State", syncState(r, clock)}, {"Error", r.Sync.Error}, {"Warning", r.Sync.Warning}})...)
}

func syncState(r contracts.Repository, when func(time.Time) string) string {
	var words []string
	if r.Archived {
		words = append(words, "archived on GitHub")
	}
	switch {
	case r.Unreachable:
		words = append(words, "unreachable")
	case !r.Sync.RetryAt.IsZero():
		words = append(words, "waiting for quota")
	case r.Sync.Error != "":
		words = append(words, "failing")
	case r.Sync.Pending > 0:
		words = append(words, fmt.Sprintf("syncing (%d to read)", r.Sync.Pending))
	}
	if !r.Sync.At.IsZero() {
		words = append(words, "synced "+when(r.Sync.At))
	}
	return strings.Join(words, ", ")
}
