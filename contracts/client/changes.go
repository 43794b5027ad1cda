package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/foundry-agents/foundry/contracts"
)

// RefreshDiff has the diff stored as it is in the sandbox now, and waits for
// that. If it could not be, the task's Changes say why.
func (c *Client) RefreshDiff(ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
	asked, err := call[contracts.Task](ctx, c, http.MethodPost, pathOf("/v1/tasks/%s/diff/refresh", id), nil)
	if err != nil {
		return asked, err
	}
	return c.AwaitTask(ctx, id, func(task contracts.Task) bool {
		return task.Changes.Revision >= asked.Changes.Requested || task.Status == contracts.TaskArchived
	})
}

// Diff reads all files of a task's stored diff.
func (c *Client) Diff(ctx context.Context, id contracts.TaskID) (contracts.Diff, error) {
	files := []contracts.ChangedFile{}
	for query := (url.Values{"limit": {"10000"}}); ; {
		page, err := call[contracts.Diff](ctx, c, http.MethodGet, pathOf("/v1/tasks/%s/diff?", id)+query.Encode(), nil)
		if err != nil {
			return contracts.Diff{}, err
		}
		if files = append(files, page.Files...); page.Next == "" {
			page.Files = files
			return page, nil
		}
		query.Set("cursor", page.Next)
	}
}

// Patch opens a task's stored diff, in the form that `git apply` takes.
func (c *Client) Patch(ctx context.Context, id contracts.TaskID) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, pathOf("/v1/tasks/%s/patch", id), nil)
}

// Bundle opens the git bundle of an archived task's work.
func (c *Client) Bundle(ctx context.Context, id contracts.TaskID) (io.ReadCloser, error) {
	return c.send(ctx, http.MethodGet, pathOf("/v1/tasks/%s/bundle", id), nil)
}

// Exec runs a command in a task's checkout and passes its output on. Cancelling ctx ends the command.
func (c *Client) Exec(ctx context.Context, id contracts.TaskID, request contracts.ExecRequest, stdout, stderr io.Writer) (contracts.ExecExit, error) {
	body, err := c.send(ctx, http.MethodPost, pathOf("/v1/tasks/%s/exec", id), request)
	if err != nil {
		return contracts.ExecExit{}, err
	}
	defer body.Close()
	for lines := json.NewDecoder(body); ; {
		var line contracts.ExecOutput
		switch err = lines.Decode(&line); {
		case err != nil:
			err = fmt.Errorf("the connection broke before the command ended: %w", err)
		case line.Exit != nil:
			return *line.Exit, nil
		case line.Problem != nil:
			err = line.Problem
		case line.Stdout != nil:
			_, err = stdout.Write(line.Stdout)
		case line.Stderr != nil:
			_, err = stderr.Write(line.Stderr)
		}
		if err != nil {
			return contracts.ExecExit{}, err
		}
	}
}
