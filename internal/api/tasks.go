package api

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/organization"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

// TaskPath is the part of a route that names a task. Huma reads only exported embedded types.
type TaskPath struct {
	Task contracts.TaskID `path:"task"`
}

func (in TaskPath) resource() access.Resource {
	return access.Resource{Kind: access.Task, Ref: string(in.Task)}
}

// taskInput is a route of a task that takes a body.
type taskInput[Body any] struct {
	TaskPath
	Body Body
}

type createTaskInput struct {
	Body contracts.CreateTaskRequest
}

func (in createTaskInput) resource() access.Resource {
	return access.Resource{Kind: access.Repository, Ref: in.Body.Repository}
}

type listTasksInput struct {
	OrganizationQuery
	Repository      string               `query:"repository" doc:"Only the tasks of this id, OWNER/NAME or URL."`
	Search          string               `query:"search" maxLength:"256" doc:"Only those with this text in the title or the branch, in any case, or whose pull request has this number."`
	Status          contracts.TaskStatus `query:"status" enum:"pending,provisioning,ready,running,waiting,failed,archived"`
	Branch          string               `query:"branch" maxLength:"1024" doc:"Only those on the branch of exactly this name."`
	IDPrefix        string               `query:"idPrefix" maxLength:"64" pattern:"^[a-z0-9_]*$" doc:"Only those whose id starts with this, as in task_k3x9."`
	SessionIDPrefix string               `query:"sessionIdPrefix" maxLength:"64" pattern:"^[a-z0-9_]*$" doc:"Only those with a session whose id starts with this."`
	Cursor          string               `query:"cursor" pattern:"^[a-z0-9_]*$" doc:"The next of the page before."`
	Limit           int                  `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type countTasksInput struct{ OrganizationQuery }

type taskBody = body[contracts.Task]

func (a *api) taskRoutes() {
	route(a, contracts.RoleMember, answering(http.StatusCreated,
		operation(http.MethodPost, "/v1/tasks", "createTask", "Create a task"),
		"Answers at once with a pending task, before any call to a sandbox or a model. GitHub is asked first only for `on`, `pullRequest` and `workflow`."), a.createTask)
	listRoute(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/tasks", "listTasks", "List tasks, newest first"),
		func(ctx context.Context, c call, sight access.Sight, in *listTasksInput) (page contracts.TaskPage, _ error) {
			scope, err := a.scopeOf(ctx, c, access.Repository, in.Repository)
			if err != nil {
				return page, err
			}
			for name, text := range map[string]string{"search": in.Search, "branch": in.Branch} {
				if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
					return page, invalid("the %s is not text; send it as UTF-8, with no NUL byte", name)
				}
			}
			return read(ctx, a, task.List, task.Filter{
				Sight: sight, Repository: scope.Repository, Search: strings.TrimSpace(in.Search), Status: in.Status,
				Branch: in.Branch, IDPrefix: in.IDPrefix, SessionIDPrefix: in.SessionIDPrefix,
				After: contracts.TaskID(in.Cursor), Limit: in.Limit,
			})
		})
	listRoute(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/task-counts", "countTasks", "Count the tasks that are at work or need a person"),
		func(ctx context.Context, _ call, sight access.Sight, _ *countTasksInput) (contracts.TaskCounts, error) {
			return read(ctx, a, organization.CountTasks, sight)
		})
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/tasks/{task}", "getTask", "Read a task"),
		func(ctx context.Context, _ call, in *TaskPath) (*taskBody, error) {
			return respond(read(ctx, a, task.Get, in.Task))
		})
	route(a, contracts.RoleMember, answering(http.StatusAccepted,
		operation(http.MethodPost, "/v1/tasks/{task}/retry", "retryTask", "Retry a failed task, or its workflow from a stage"),
		"Without a body it repeats the step that failed, and none before it. That also takes up a workflow that was stopped."), a.retryTask)
}

// taskCommandRoute adds a route with no body, on which a member has a task begin something.
func taskCommandRoute[C kernel.Request[contracts.Task]](a *api, op huma.Operation, description string, command func(contracts.TaskID) C) {
	route(a, contracts.RoleMember, answering(http.StatusAccepted, op, description),
		func(ctx context.Context, c call, in *TaskPath) (*taskBody, error) {
			return respond(ask(ctx, a, c.origin(), command(in.Task)))
		})
}

func (a *api) createTask(ctx context.Context, c call, in *createTaskInput) (*taskBody, error) {
	reserve, err := a.describeTask(ctx, c, in.Body)
	if err != nil {
		return nil, err
	}
	reservation, err := a.reserve(ctx, c, in.Body, reserve)
	return respond(task.Reserved(reservation), err)
}

// describeTask checks a request, apart from what it would take over on GitHub.
func (a *api) describeTask(ctx context.Context, c call, request contracts.CreateTaskRequest) (reserve message.ReserveTask, err error) {
	reserve = message.ReserveTask{
		RepositoryID: c.scope.Repository, Title: request.Title, Branch: request.Branch, BaseBranch: request.BaseBranch,
		Agent: request.Agent, Model: request.Model, Permissions: request.Permissions, SandboxProviderID: request.SandboxProviderID, Workflow: request.Workflow,
	}
	if err := cmp.Or(checkMessage("prompt", request.Prompt), a.checkReservation(ctx, &reserve)); err != nil {
		return reserve, err
	}
	if reserve.Chosen, _, err = reserve.Chosen.With(contracts.UpdateAutomationRequest{Switches: request.Automation}); err != nil {
		return reserve, err
	}
	reserve.Prompt, err = a.withAttachments(ctx, c, request.Prompt, request.Attachments)
	return reserve, err
}

// checkReservation fills in the defaults, and refuses at once what would be bound to fail, as far as that is known without waiting.
func (a *api) checkReservation(ctx context.Context, r *message.ReserveTask) error {
	r.Agent = cmp.Or(r.Agent, contracts.AgentFoundry)
	if err := cmp.Or(checkTitle(&r.Title), a.checkModel(r.Agent, &r.Model)); err != nil {
		return err
	}
	return a.chooseSandboxProvider(ctx, r.RepositoryID, &r.SandboxProviderID)
}
