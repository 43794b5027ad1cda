package api

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/blob"
)

type diffInput struct {
	TaskPath
	Cursor string `query:"cursor" doc:"The next of the page before."`
	Limit  int    `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
}

func (a *api) changeRoutes() {
	route(a, contracts.RoleViewer, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/tasks/{task}/diff", "getDiff", "List the files of the stored diff"),
		"The diff is stored after each turn, command and publication."),
		func(ctx context.Context, _ call, in *diffInput) (*body[contracts.Diff], error) {
			return respond(checkout.Diff(ctx, a.DB, in.Task, in.Cursor, in.Limit))
		})
	taskCommandRoute(a, operation(http.MethodPost, "/v1/tasks/{task}/diff/refresh", "refreshDiff", "Store the diff as it is in the sandbox now"),
		"It is over when the task's `changes.revision` reaches this answer's `changes.requested`.",
		func(id contracts.TaskID) message.RefreshChanges { return message.RefreshChanges{TaskID: id} })
	a.blobRoute(operation(http.MethodGet, "/v1/tasks/{task}/patch", "getPatch", "Download the stored diff, for `git apply`"),
		"text/x-diff", checkout.Patch)
	a.blobRoute(operation(http.MethodGet, "/v1/tasks/{task}/bundle", "getBundle", "Download an archived task's work as a git bundle"),
		"application/x-git-bundle", checkout.Bundle)
}

func (a *api) blobRoute(op huma.Operation, contentType string, open func(context.Context, *pgxpool.Pool, contracts.TaskID) (*blob.Reader, error)) {
	op.Responses = streamed(contentType, &huma.Schema{Type: huma.TypeString, Format: "binary"})
	route(a, contracts.RoleViewer, op, func(ctx context.Context, _ call, in *TaskPath) (*huma.StreamResponse, error) {
		reader, err := open(ctx, a.DB, in.Task)
		return &huma.StreamResponse{Body: func(response huma.Context) {
			response.SetHeader("Content-Type", contentType)
			// With the length stated, a client notices a download that breaks off.
			response.SetHeader("Content-Length", strconv.FormatInt(reader.Size, 10))
			if _, err := io.Copy(response.BodyWriter(), reader); err != nil && ctx.Err() == nil {
				a.Log.Warn("a download broke off", "operation", op.OperationID, "task", in.Task, "error", err)
			}
		}}, err
	})
}

// streamed describes an answer that its handler writes itself.
func streamed(contentType string, schema *huma.Schema) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: "OK", Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}}
}
