package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/actors/timetable"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

type addScheduleInput struct {
	RepositoryPath
	Body contracts.AddScheduleRequest
}

type listSchedulesInput struct {
	OrganizationQuery
	Repository string `query:"repository" doc:"Only the schedules of this id, OWNER/NAME or URL."`
	Cursor     string `query:"cursor" pattern:"^[a-z0-9_]*$" doc:"The next of the page before."`
	Limit      int    `query:"limit" default:"100" minimum:"1" maximum:"100"`
}

type removeScheduleInput struct {
	RepositoryPath
	Schedule contracts.ScheduleID `path:"schedule"`
}

type scheduleBody = body[contracts.Schedule]

func (a *api) scheduleRoutes() {
	const schedules = "/v1/repositories/{repository}/schedules"
	route(a, contracts.RoleMember, answering(http.StatusCreated, operation(http.MethodPost, schedules, "addSchedule", "Start a task at each time of a cron expression"),
		"The tasks are the caller's, and start for as long as the caller could create them."), a.addSchedule)
	listRoute(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/schedules", "listSchedules", "List schedules, with their next times and last tasks"),
		func(ctx context.Context, c call, sight access.Sight, in *listSchedulesInput) (page contracts.SchedulePage, _ error) {
			scope, err := a.scopeOf(ctx, c, access.Repository, in.Repository)
			if err != nil {
				return page, err
			}
			return read(ctx, a, timetable.List, timetable.Filter{
				Principal: c.Principal, Sight: sight, Repository: scope.Repository, After: contracts.ScheduleID(in.Cursor), Limit: in.Limit, Tasks: task.Summaries,
			})
		})
	route(a, contracts.RoleMember, answering(http.StatusOK, operation(http.MethodDelete, schedules+"/{schedule}", "removeSchedule", "Remove a schedule"),
		"Its tasks stay. Somebody else's schedule takes the role `admin`."),
		func(ctx context.Context, c call, in *removeScheduleInput) (*scheduleBody, error) {
			return respond(ask(ctx, a, c.settled(), message.RemoveSchedule{
				RepositoryID: c.scope.Repository, ScheduleID: in.Schedule, APIToken: c.APIToken(), Admin: c.Is(contracts.RoleAdmin, c.scope.Organization),
			}))
		})
}

func (a *api) addSchedule(ctx context.Context, c call, in *addScheduleInput) (*scheduleBody, error) {
	r := in.Body
	r.Name, r.Cron, r.TimeZone = strings.TrimSpace(r.Name), strings.Join(strings.Fields(r.Cron), " "), cmp.Or(strings.TrimSpace(r.TimeZone), "UTC")
	if utf8.RuneCountInString(r.Name) > contracts.MaxScheduleNameLength || strings.ContainsFunc(r.Name, unicode.IsControl) {
		return nil, invalid("a schedule's name is one line of at most %d characters", contracts.MaxScheduleNameLength)
	}
	if err := a.checkScheduledWork(ctx, c.scope.Repository, &r.ScheduledWork); err != nil {
		return nil, err
	}
	return respond(ask(ctx, a, c.settled(), message.AddSchedule{
		OrganizationID: c.scope.Organization, RepositoryID: c.scope.Repository, APIToken: c.APIToken(), AddScheduleRequest: r,
	}))
}

// checkScheduledWork refuses what is a mistake in the request. What may pass, such as a spent budget, is left to each time.
func (a *api) checkScheduledWork(ctx context.Context, in contracts.RepositoryID, w *contracts.ScheduledWork) error {
	if w.Agent = cmp.Or(w.Agent, contracts.AgentFoundry); strings.TrimSpace(w.Prompt) == "" {
		if w.Prompt = ""; w.Workflow == "" {
			return invalid("a schedule needs a prompt, a workflow or both; say what its tasks should do")
		}
	}
	if w.BaseBranch != "" {
		if err := repository.CheckBranchName(w.BaseBranch); err != nil {
			return err
		}
	}
	err := cmp.Or(checkText("prompt", w.Prompt, contracts.MaxSchedulePromptBytes), checkTitle(&w.Title), a.checkModel(w.Agent, &w.Model))
	if err == nil && w.Workflow != "" {
		reserve := message.ReserveTask{RepositoryID: in, BaseBranch: w.BaseBranch, Workflow: w.Workflow}
		err = a.checkWorkflow(ctx, &reserve)
		w.Workflow = reserve.Workflow
	}
	return err
}
