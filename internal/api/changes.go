package api

import (
	"context"
	"net/http"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/blob"
	"github.com/foundry-agents/foundry/internal/storeddiff"
)

// DiffPath names a task's stored diff, or that of one of its turns.
type DiffPath struct {
	TaskPath
	Turn        int                 `query:"turn" minimum:"0" maximum:"2147483647" doc:"What this turn changed, counting from 1; by default all that differs from the base."`
	Session     contracts.SessionID `query:"session" pattern:"^[a-z0-9_]*$" doc:"The session whose turn is meant; by default the first."`
	SinceReview bool                `query:"sinceReview" doc:"What has changed between the checkpoint that you last marked as reviewed and the latest."`
}

type diffInput struct {
	DiffPath
	Cursor string `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
}

type filePatchInput struct {
	DiffPath
	Path string `query:"path" doc:"The file's path as the diff lists it, or its path before a rename."`
}

const patchType = "text/x-diff"

func (a *api) changeRoutes() {
	route(a, contracts.RoleViewer, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/tasks/{task}/diff", "getDiff", "List the files of the stored diff"),
		"The diff is stored after each turn, command and publication."),
		func(ctx context.Context, _ call, in *diffInput) (*body[contracts.Diff], error) {
			ref, err := a.storedDiff(ctx, in.DiffPath)
			if err != nil {
				return nil, err
			}
			return respond(storeddiff.Files(ctx, a.DB, in.Task, ref, in.Cursor, in.Limit))
		})
	taskCommandRoute(a, operation(http.MethodPost, "/v1/tasks/{task}/diff/refresh", "refreshDiff", "Store the diff as it is in the sandbox now"),
		"It is over when the task's `changes.revision` reaches this answer's `changes.requested`.",
		func(id contracts.TaskID) message.RefreshChanges { return message.RefreshChanges{TaskID: id} })
	blobRoute(a, operation(http.MethodGet, "/v1/tasks/{task}/patch", "getPatch", "Download the stored diff, for `git apply`"), patchType,
		func(ctx context.Context, in *DiffPath) (*blob.Reader, error) {
			ref, err := a.storedDiff(ctx, *in)
			if err != nil {
				return nil, err
			}
			return storeddiff.Patch(ctx, a.DB, in.Task, ref)
		})
	blobRoute(a, operation(http.MethodGet, "/v1/tasks/{task}/diff/file", "getFilePatch", "Download one file's part of the stored diff"), patchType,
		func(ctx context.Context, in *filePatchInput) (*blob.Reader, error) {
			if in.Path == "" {
				return nil, invalid("name the file with the parameter path")
			}
			ref, err := a.storedDiff(ctx, in.DiffPath)
			if err != nil {
				return nil, err
			}
			return storeddiff.FilePatch(ctx, a.DB, in.Task, ref, in.Path)
		})
	blobRoute(a, operation(http.MethodGet, "/v1/tasks/{task}/bundle", "getBundle", "Download an archived task's work as a git bundle"),
		"application/x-git-bundle", func(ctx context.Context, in *TaskPath) (*blob.Reader, error) {
			return checkout.Bundle(ctx, a.DB, in.Task)
		})
}

// storedDiff is the one place that finds the diff which a request names.
func (a *api) storedDiff(ctx context.Context, in DiffPath) (storeddiff.Ref, error) {
	if in.Turn != 0 && in.SinceReview {
		return storeddiff.Ref{}, invalid("ask for the diff of a turn or for that since your review, not both")
	}
	if in.Turn == 0 && in.Session != "" {
		return storeddiff.Ref{}, invalid("the sessions of a task share its files; name a session only with one of its turns")
	}
	var mark contracts.ReviewMark
	if in.SinceReview {
		var err error
		if mark, err = task.Reviewed(ctx, a.DB, in.Task, callOf(ctx).UserID); err != nil {
			return storeddiff.Ref{}, err
		}
	}
	if in.Turn == 0 && mark.Checkpoint == 0 {
		return checkout.StoredDiff(ctx, a.DB, in.Task)
	}
	to, err := checkout.Find(ctx, a.DB, in.Task, contracts.CheckpointChoice{SessionID: in.Session, Turn: in.Turn})
	if err != nil {
		return storeddiff.Ref{}, err
	}
	from := mark.Checkpoint
	if in.Turn != 0 {
		if from, err = checkout.TurnStart(ctx, a.DB, in.Task, to.Checkpoint); err != nil {
			return storeddiff.Ref{}, err
		}
	}
	ref, err := a.Compare(ctx, in.Task, from, to.Checkpoint)
	if postgres.IsOutage(err) {
		return ref, err
	}
	return ref, sandboxProblem(err)
}
