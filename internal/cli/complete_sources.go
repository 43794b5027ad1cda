package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// completedTasks is how many of the newest tasks that match are offered.
const completedTasks = 200

// taskNames offers ids, or branches once what has been typed cannot be an id. With no status it prefers live tasks.
func taskNames(status contracts.TaskStatus) source {
	return func(ctx context.Context, api *client.Client, _ *cobra.Command, typed string, offer func(word, about string)) error {
		filter := client.TaskFilter{Status: status, Limit: completedTasks}
		about := func(task contracts.Task) string { return string(task.Status) + ": " + listedTitle(task.TaskSummary) }
		if strings.HasPrefix(taskKind, typed) || idStart.MatchString(strings.TrimPrefix(typed, taskKind)) {
			// An id is completed as it was begun, with its kind or without.
			omitted := ""
			if filter.IDPrefix = typed; !strings.HasPrefix(taskKind, typed) && !strings.HasPrefix(typed, taskKind) {
				omitted, filter.IDPrefix = taskKind, taskKind+typed
			}
			tasks, err := api.Tasks(ctx, filter)
			for _, task := range preferring(tasks, isLive) {
				offer(strings.TrimPrefix(string(task.ID), omitted), about(task))
			}
			if err != nil || typed == "" || strings.HasPrefix(typed, taskKind) {
				return err
			}
		}
		filter.IDPrefix, filter.Search = "", typed
		tasks, err := api.Tasks(ctx, filter)
		tasks = slices.DeleteFunc(tasks, func(task contracts.Task) bool { return !strings.HasPrefix(task.Branch, typed) })
		for _, task := range preferring(tasks, isLive) {
			offer(task.Branch, about(task))
		}
		return err
	}
}

// sessionNames offers sessions, and tasks once what has been typed may be one.
func sessionNames(ctx context.Context, api *client.Client, command *cobra.Command, typed string, offer func(word, about string)) error {
	if strings.HasPrefix(sessionKind, typed) || strings.HasPrefix(typed, sessionKind) {
		tasks, err := api.Tasks(ctx, client.TaskFilter{SessionIDPrefix: typed, Limit: completedTasks})
		for _, task := range preferring(tasks, isLive) {
			for _, session := range sessionsOf(task) {
				offer(string(session.ID), listedTitle(task.TaskSummary)+": "+session.Title)
			}
		}
		if err != nil || typed == "" || strings.HasPrefix(typed, sessionKind) {
			return err
		}
	}
	return taskNames("")(ctx, api, command, typed, offer)
}

func repositoryFullNames(ctx context.Context, api *client.Client, _ *cobra.Command, _ string, offer func(word, about string)) error {
	repositories, err := api.Repositories(ctx, client.RepositoryFilter{})
	for _, repository := range repositories {
		offer(repository.FullName, "")
	}
	return err
}

func organizationLogins(ctx context.Context, api *client.Client, _ *cobra.Command, _ string, offer func(word, about string)) error {
	organizations, err := api.Organizations(ctx)
	for _, organization := range organizations {
		offer(organization.Login, "")
	}
	return err
}

func agentNames(ctx context.Context, api *client.Client, _ *cobra.Command, _ string, offer func(word, about string)) error {
	agents, err := api.Agents(ctx)
	for _, agent := range agents {
		offer(string(agent.Name), agent.Title)
	}
	return err
}

// modelRoutes completes the first route of a list.
func modelRoutes(ctx context.Context, api *client.Client, _ *cobra.Command, _ string, offer func(word, about string)) error {
	models, err := api.Models(ctx)
	for _, model := range models {
		if model.Configured {
			offer(model.Route, "")
		}
	}
	return err
}

func (c *cli) branchNames(ctx context.Context, api *client.Client, command *cobra.Command, _ string, offer func(word, about string)) error {
	repository, err := c.repositoryTyped(ctx, api, command)
	if err != nil {
		return err
	}
	overview, err := api.Repository(ctx, repository)
	for _, branch := range overview.Branches {
		offer(branch.Name, "")
	}
	return err
}

func (c *cli) workflowNames(ctx context.Context, api *client.Client, command *cobra.Command, _ string, offer func(word, about string)) error {
	repository, err := c.repositoryTyped(ctx, api, command)
	if err != nil {
		return err
	}
	list, err := api.Workflows(ctx, repository, "")
	for _, workflow := range list.Workflows {
		offer(workflow.Name, workflow.Description)
	}
	return err
}

// repositoryTyped returns the --repo of the line so far, or else the current folder's.
func (c *cli) repositoryTyped(ctx context.Context, api *client.Client, command *cobra.Command) (string, error) {
	if flag := command.Flag("repo"); flag != nil && flag.Changed {
		return flag.Value.String(), nil
	}
	return c.current(ctx, api, "REPO")
}
