package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// scheduleTime shows a time as the server has sent it, which is by the clock of its schedule's zone.
const scheduleTime = "Mon 2006-01-02 15:04"

func (c *cli) scheduleCommand() *cobra.Command {
	return group("schedule", "Start tasks at set times", c.addScheduleCommand(), c.listSchedulesCommand(), c.removeScheduleCommand())
}

func (c *cli) addScheduleCommand() *cobra.Command {
	var (
		repository string
		request    contracts.AddScheduleRequest
	)
	command := c.remote("add [PROMPT]", `Start a task at each time of a cron expression; a PROMPT of "-" is read from stdin`,
		func(ctx context.Context, api *client.Client, args []string) (err error) {
			if len(args) > 0 || c.edit {
				request.Prompt, err = c.optionalMessage(ctx, args)
			} else if request.Workflow == "" {
				err = exitError{exitUsage, errors.New("give a PROMPT, a --workflow or both")}
			}
			if err == nil && request.TimeZone == "" {
				request.TimeZone, err = machineZone(c.Getenv("TZ"), "/etc")
			}
			if err != nil {
				return err
			}
			schedule, err := api.AddSchedule(ctx, repository, request)
			if err != nil {
				return err
			}
			return show(c, schedule, scheduleRows)
		})
	flags := c.editorFlag(command).Flags()
	repoFlag(command, &repository)
	flags.StringVar(&request.Cron, "cron", "", "the minute, hour, day, month and weekday, in quotes; or @hourly, @daily, @weekly, @monthly or @yearly")
	nameFlag(command, &request.TimeZone, "time-zone", "an IANA `name`, such as Europe/Berlin (default: this machine's)")
	flags.StringVar(&request.Name, "name", "", "the schedule's name (default: from the title, the workflow or the prompt)")
	nameFlag(command, &request.Workflow, "workflow", "have each task follow the workflow with this `name`; see \"foundry workflow list\"")
	flags.StringVar(&request.BaseBranch, "base", "", "the branch to start from and merge into (default: the repository's)")
	flags.StringVar(&request.Title, "title", "", "the title of each task and its pull request (default: from the prompt)")
	c.agentFlag(command, &request.Agent, ` (default "foundry", the built-in one)`)
	flags.StringVar(&request.Model, "model", "", "model routes in failover order, as PROVIDER/MODEL,… (default: the server's)")
	levelFlag(command, &request.Permissions, ` (default "full")`)
	required(command, "cron")
	return command
}

func scheduleRows(s contracts.Schedule) [][]string {
	next := make([]string, len(s.Next))
	for i, moment := range s.Next {
		next[i] = moment.Format(scheduleTime + " -07:00")
	}
	return present([][]string{
		{"Schedule", string(s.ID)}, {"Name", s.Name}, {"Cron", s.Cron}, {"Time zone", s.TimeZone}, {"Workflow", s.Workflow}, {"Next", strings.Join(next, "\n")},
	})
}

func (c *cli) listSchedulesCommand() *cobra.Command {
	var filter client.ScheduleFilter
	command := c.inOrganization("list", "List the schedules, with their next and last times", func(ctx context.Context, api *client.Client, organization string) error {
		filter.Organization = organization
		schedules, err := newest(c, api.Schedules(ctx, filter), 0)
		if err != nil {
			return err
		}
		name, err := c.repositoryNames(ctx, api)
		if err != nil {
			return err
		}
		slices.SortFunc(schedules, func(a, b contracts.Schedule) int {
			return cmp.Or(cmp.Compare(name(a.RepositoryID), name(b.RepositoryID)), a.CreatedAt.Compare(b.CreatedAt))
		})
		author := authorNames(ctx, api)
		return showList(c, schedules, "There are no schedules. Add one with `foundry schedule add --repo OWNER/NAME --cron @daily PROMPT`.",
			[]string{"SCHEDULE", "NAME", "REPOSITORY", "BY", "CRON", "ZONE", "NEXT", "LAST"}, func(s contracts.Schedule) []string {
				var next string
				if len(s.Next) > 0 {
					next = s.Next[0].Format(scheduleTime)
				}
				return []string{string(s.ID), s.Name, name(s.RepositoryID), author(s.OrganizationID, s.By), s.Cron, s.TimeZone, next, lastFiring(s)}
			})
	})
	command.Flags().StringVar(&filter.Repository, "repo", "", "only this repository's")
	return command
}

func lastFiring(s contracts.Schedule) string {
	if s.Last == nil {
		return ""
	}
	text := s.Last.Time.Format(scheduleTime) + " " + string(s.Last.Outcome)
	switch {
	case s.Last.Outcome != contracts.FiringStarted:
		return text + ": " + s.Last.Cause
	case s.LastTask == nil:
		return text + " a task that has been deleted"
	}
	return fmt.Sprintf("%s %s, %s", text, s.LastTask.ID, statusOf(*s.LastTask))
}

func (c *cli) removeScheduleCommand() *cobra.Command {
	var filter client.ScheduleFilter
	command := c.remote("remove SCHEDULE", "Remove a schedule, by its id or name; its tasks stay", func(ctx context.Context, api *client.Client, args []string) error {
		found, err := newest(c, api.Schedules(ctx, filter), 0)
		found = slices.DeleteFunc(found, func(s contracts.Schedule) bool { return string(s.ID) != args[0] && !strings.EqualFold(s.Name, args[0]) })
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return fmt.Errorf("no schedule %q was found; `foundry schedule list` shows them", args[0])
		case len(found) > 1:
			return fmt.Errorf("%d schedules are named %q; add --repo, or give an id from `foundry schedule list`", len(found), args[0])
		}
		removed, err := api.RemoveSchedule(ctx, string(found[0].RepositoryID), found[0].ID)
		if err != nil {
			return err
		}
		return show(c, removed, func(s contracts.Schedule) [][]string { return [][]string{{"Removed", string(s.ID), s.Name}} })
	})
	command.Flags().StringVar(&filter.Repository, "repo", "", "the repository, if several have a schedule of that name")
	return command
}
