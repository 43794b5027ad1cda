package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/session"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/actors/workflow"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

type listCheckpointsInput struct {
	TaskPath
	Cursor string `query:"cursor" pattern:"^[0-9]{0,10}$" doc:"The next of the page before."`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (a *api) checkpointRoutes() {
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/tasks/{task}/checkpoints", "listCheckpoints", "List a task's checkpoints, newest first"),
		func(ctx context.Context, _ call, in *listCheckpointsInput) (*body[contracts.CheckpointPage], error) {
			return respond(checkout.Checkpoints(ctx, a.DB, in.Task, in.Cursor, in.Limit))
		})
	route(a, contracts.RoleMember, answering(http.StatusCreated,
		operation(http.MethodPost, "/v1/tasks/{task}/fork", "forkTask", "Start a task with the files and the conversation of a checkpoint"),
		"Answers at once with the new task, which has a branch and a sandbox of its own."), a.forkTask)
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/tasks/{task}/review", "getReviewMark", "Read how far you have reviewed a task"),
		func(ctx context.Context, c call, in *TaskPath) (*body[contracts.ReviewMark], error) {
			return respond(task.Reviewed(ctx, a.DB, in.Task, c.UserID))
		})
	route(a, contracts.RoleViewer, operation(http.MethodPut, "/v1/tasks/{task}/review", "setReviewMark", "Record how far you have reviewed a task"),
		func(ctx context.Context, c call, in *taskInput[contracts.ReviewMark]) (*body[contracts.ReviewMark], error) {
			return respond(ask(ctx, a, c.origin(), message.MarkReviewed{TaskID: in.Task, Checkpoint: in.Body.Checkpoint}))
		})
}

func (a *api) forkTask(ctx context.Context, c call, in *taskInput[contracts.ForkRequest]) (*taskBody, error) {
	request := in.Body
	// An archived task stays behind when its repository moves to another organization.
	repository, err := a.guard.Authorize(ctx, c.Principal, contracts.RoleMember, access.Resource{Kind: access.Repository, Ref: string(c.scope.Repository)})
	if err != nil {
		return nil, err
	}
	moment, err := checkout.Find(ctx, a.DB, in.Task, request.CheckpointChoice)
	if err != nil {
		return nil, err
	}
	reserve, err := task.ForkOf(ctx, a.DB, in.Task, moment, request.CheckpointChoice != contracts.CheckpointChoice{})
	if err != nil {
		return nil, err
	}
	// A conversation that has been put on another model, or given fewer rights, goes on that way.
	forked, err := session.Get(ctx, a.DB, moment.SessionID)
	if err != nil {
		return nil, err
	}
	ofRun, err := workflow.Permissions(ctx, a.DB, in.Task)
	if err != nil {
		return nil, err
	}
	if request.Prompt != "" {
		if err := checkMessage("prompt", request.Prompt); err != nil {
			return nil, err
		}
		reserve.Title = ""
	}
	reserve.Prompt, reserve.Branch, reserve.Permissions = request.Prompt, request.Branch, cmp.Or(ofRun, forked.Permissions)
	reserve.Title, reserve.Agent, reserve.Model = cmp.Or(request.Title, reserve.Title), forked.Agent, cmp.Or(request.Model, forked.Model)
	reserve.SandboxProviderID = cmp.Or(request.SandboxProviderID, reserve.SandboxProviderID)
	if err := a.checkReservation(ctx, &reserve); err != nil {
		return nil, err
	}
	reservation, err := askWithinBudget(ctx, a, repository, reserve.Prompt, c.origin(), reserve)
	return respond(task.Reserved(reservation), err)
}
