package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

type listFilesInput struct {
	TaskPath
	Path      string `query:"path" doc:"A folder, from the top of the checkout; by default the top."`
	Recursive bool   `query:"recursive" doc:"List all files below the folder, and no folders."`
	Cursor    string `query:"cursor" doc:"The next of the page before."`
	Limit     int    `query:"limit" default:"1000" minimum:"1" maximum:"10000"`
}

type fileInput struct {
	TaskPath
	Path string `query:"path" doc:"A file, from the top of the checkout."`
}

func (a *api) fileRoutes() {
	const live = "Reads the sandbox, and may wake it. Files that git ignores are not shown."
	route(a, contracts.RoleViewer, answering(http.StatusOK,
		operation(http.MethodGet, "/v1/tasks/{task}/files", "listFiles", "List a folder of the checkout"), live), a.listFiles)

	op := answering(http.StatusOK, operation(http.MethodGet, "/v1/tasks/{task}/files/content", "getFile", "Download a file of the checkout"),
		live+" A symlink gives its target's name.")
	op.Responses = streamedBytes(binaryType)
	route(a, contracts.RoleViewer, op, a.getFile)
}

func (a *api) listFiles(ctx context.Context, _ call, in *listFilesInput) (*body[contracts.FilePage], error) {
	box, err := a.checkoutOf(ctx, in.Task)
	if err != nil {
		return nil, err
	}
	page, err := box.ListFiles(ctx, sandbox.Listing{Folder: in.Path, Recursive: in.Recursive, Cursor: in.Cursor, Limit: in.Limit})
	return respond(page, fileProblem(err))
}

func (a *api) getFile(ctx context.Context, _ call, in *fileInput) (*huma.StreamResponse, error) {
	if in.Path == "" {
		return nil, invalid("name the file with the parameter path")
	}
	box, err := a.checkoutOf(ctx, in.Task)
	if err != nil {
		return nil, err
	}
	r, w := io.Pipe()
	go func() { w.CloseWithError(box.ReadFile(ctx, in.Path, w)) }()
	// A refusal comes before the first byte, while the answer can still be a problem.
	content := bufio.NewReader(r)
	if _, err := content.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, fileProblem(err)
	}
	return a.download(binaryType, -1, struct {
		io.Reader
		io.Closer
	}{content, r}), nil
}

// checkoutOf returns the sandbox of a task that has files.
func (a *api) checkoutOf(ctx context.Context, id contracts.TaskID) (*sandbox.Sandbox, error) {
	current, err := read(ctx, a, task.Get, id)
	switch {
	case err != nil:
		return nil, err
	case current.Status == contracts.TaskArchived:
		return nil, conflict("%s is archived, and has no checkout; `foundry task diff` still shows its changes", id)
	// The files are there during a first setup, but not yet during one that a restore is to follow.
	case current.AwaitsCheckout() && (current.Step != contracts.StepSetup || current.Checkpoints.Latest > 0),
		current.Step == contracts.StepSandbox, current.Step == contracts.StepClone:
		return nil, conflict("%s has no checkout yet; wait for it with `foundry task wait`", id)
	}
	return a.Sandboxes.Open(current.SandboxID), nil
}

func fileProblem(err error) error {
	if refusal, ok := errors.AsType[sandbox.Refusal](err); ok {
		return contracts.Problemf(contracts.CodeNotFound, "%s", refusal)
	}
	if err == nil || contracts.CodeOf(err) != "" || errors.Is(err, sandbox.ErrGone) {
		return sandboxProblem(err)
	}
	return contracts.Problemf(contracts.CodeUpstream, "the task's files could not be read: %v", err)
}
