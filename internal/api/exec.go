package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const (
	execType           = "application/x-ndjson"
	defaultExecTimeout = time.Hour
)

type execInput struct {
	TaskPath
	Body contracts.ExecRequest
}

func (a *api) execRoute() {
	op := answering(http.StatusOK, operation(http.MethodPost, "/v1/tasks/{task}/exec", "exec", "Run a command in the task's checkout"),
		"Streams one JSON object a line. Hanging up ends the command. A repeated idempotency key does not run it again.")
	op.Responses = streamed(execType, a.rest.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[contracts.ExecOutput](), true, ""))
	route(a, contracts.RoleMember, op, a.exec)
}

func (a *api) exec(ctx context.Context, c call, in *execInput) (*huma.StreamResponse, error) {
	request := in.Body
	switch {
	case len(request.Stdin) > contracts.MaxStdinBytes:
		return nil, contracts.Problemf(contracts.CodeTooLarge, "a command's input is limited to %d MiB", contracts.MaxStdinBytes>>20)
	case len(request.Command) == 0 || request.Command[0] == "":
		return nil, invalid("the command names no program")
	case slices.ContainsFunc(request.Command, func(arg string) bool { return strings.ContainsRune(arg, 0) }):
		return nil, invalid("a command cannot hold a NUL byte")
	}
	// The history gets the program alone, since arguments may be secret.
	id, err := ask(ctx, a, c.origin(), message.AdmitExec{TaskID: in.Task, Program: fmt.Sprintf("%.200s", request.Command[0])})
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(response huma.Context) {
		_, w := humago.Unwrap(response)
		w.Header().Set("Content-Type", execType)
		send := func(line contracts.ExecOutput) error {
			return errors.Join(json.NewEncoder(w).Encode(line), http.NewResponseController(w).Flush())
		}
		exit, lost, err := a.Sandboxes.Open(id).Exec(ctx, sandbox.Command{
			ID: c.key, Args: request.Command, Stdin: request.Stdin,
			Timeout: cmp.Or(time.Duration(request.TimeoutSeconds)*time.Second, defaultExecTimeout),
			Stdout:  lineWriter(func(data []byte) error { return send(contracts.ExecOutput{Stdout: data}) }),
			Stderr:  lineWriter(func(data []byte) error { return send(contracts.ExecOutput{Stderr: data}) }),
		})
		a.refreshAfterExec(ctx, in.Task)
		// There is nobody to tell if the last line cannot be sent.
		_ = send(lastLine(exit, lost, err))
	}}, nil
}

// refreshAfterExec keeps the stored diff in step with what the command did, also if its caller has left.
func (a *api) refreshAfterExec(ctx context.Context, task contracts.TaskID) {
	if _, err := ask(context.WithoutCancel(ctx), a, kernel.Origin{}, message.RefreshChanges{TaskID: task}); err != nil {
		a.Log.Warn("the diff was not stored after a command", "task", task, "error", err)
	}
}

func lastLine(exit guestapi.Exit, lost int64, err error) contracts.ExecOutput {
	switch {
	case errors.Is(err, sandbox.ErrReleased):
		return contracts.ExecOutput{Problem: contracts.Problemf(contracts.CodeConflict, "a command with this idempotency key has already run")}
	case err != nil:
		return contracts.ExecOutput{Problem: contracts.Problemf(contracts.CodeUpstream, "the command could not be followed to its end: %v", err)}
	}
	return contracts.ExecOutput{Exit: &contracts.ExecExit{Code: exit.Code, TimedOut: exit.Ending == guestapi.TimedOut, LostBytes: lost}}
}

type lineWriter func([]byte) error

func (f lineWriter) Write(data []byte) (int, error) { return len(data), f(data) }
