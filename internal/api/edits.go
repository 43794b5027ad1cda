package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/contracts"
)

func (a *api) editRoutes() {
	editRoute(a, "rewind", "Put the files and the conversation back as they were at a checkpoint",
		func(ctx context.Context, in *taskInput[contracts.RewindRequest]) (message.Edit, error) {
			if in.Body.CheckpointChoice == (contracts.CheckpointChoice{}) {
				return message.Edit{}, invalid("say where to rewind to: a turn, a checkpoint, or undo")
			}
			target, err := checkout.Find(ctx, a.DB, in.Task, in.Body.CheckpointChoice)
			return message.Edit{Target: target, Discard: in.Body.Discard}, err
		})
	editRoute(a, "revert", "Put one file back as it is at the base",
		func(_ context.Context, in *taskInput[contracts.RevertRequest]) (message.Edit, error) {
			if strings.ContainsRune(in.Body.Path, 0) {
				return message.Edit{}, invalid("a path cannot hold a NUL byte")
			}
			return message.Edit{Subject: in.Body.Path, Discard: in.Body.Discard}, nil
		})
	editRoute(a, "update", "Merge the latest commits of the base branch",
		func(context.Context, *TaskPath) (message.Edit, error) { return message.Edit{}, nil })
	editRoute(a, "rename", "Rename a branch that has not been pushed",
		func(_ context.Context, in *taskInput[contracts.RenameRequest]) (message.Edit, error) {
			return message.Edit{Subject: in.Body.Branch}, repository.CheckBranchName(in.Body.Branch)
		})
}

func editRoute[I input](a *api, kind contracts.EditKind, summary string, describe func(context.Context, *I) (message.Edit, error)) {
	route(a, contracts.RoleMember, answering(http.StatusAccepted,
		operation(http.MethodPost, "/v1/tasks/{task}/"+string(kind), string(kind)+"Task", summary),
		"It is refused while the task is at work, and is over when the task's `edit` is no longer `running`."),
		func(ctx context.Context, c call, in *I) (*taskBody, error) {
			edit, err := describe(ctx, in)
			if err != nil {
				return nil, err
			}
			edit.Kind = kind
			return respond(ask(ctx, a, c.origin(), message.EditTask{TaskID: c.scope.Task, Edit: edit}))
		})
}
