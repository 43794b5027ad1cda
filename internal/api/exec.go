package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const defaultExecTimeout = time.Hour

type execInput struct {
	TaskPath
	Body contracts.ExecRequest
}

func (a *api) execRoute() {
	op := answering(http.StatusOK, operation(http.MethodPost, "/v1/tasks/{task}/exec", "exec", "Run a command in the task's checkout"),
		"Streams one JSON object a line. Hanging up ends the command. A repeated idempotency key does not run it again.")
	op.Responses = streamedLines[contracts.ExecOutput](a)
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
	box, ticket, err := a.admitExec(ctx, c, request.Command)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(response huma.Context) {
		send := beginLines[contracts.ExecOutput](response)
		ctx, end := a.whileMember(ctx, c.era, c.TokenID, c.scope.Task)
		defer end(nil)
		exit, lost, err := box.Exec(ctx, sandbox.Command{
			Ticket: ticket, Args: request.Command, Stdin: request.Stdin, Dressed: true,
			Timeout: cmp.Or(time.Duration(request.TimeoutSeconds)*time.Second, defaultExecTimeout),
			Stdout:  lineWriter(func(data []byte) error { return send(contracts.ExecOutput{Stdout: data}) }),
			Stderr:  lineWriter(func(data []byte) error { return send(contracts.ExecOutput{Stderr: data}) }),
		})
		last := lastLine(exit, lost, err)
		if refusal, ok := errors.AsType[*contracts.Problem](context.Cause(ctx)); ok {
			last = contracts.ExecOutput{Problem: refusal}
		}
		a.refreshAfterExec(ctx, in.Task)
		// There is nobody to tell if the last line cannot be sent.
		_ = send(last)
	}}, nil
}

// admitExec has the task record the command, together with the guest that is to run it.
func (a *api) admitExec(ctx context.Context, c call, command []string) (*sandbox.Sandbox, sandbox.Ticket, error) {
	current, err := read(ctx, a, task.Get, c.scope.Task)
	if err != nil {
		return nil, sandbox.Ticket{}, err
	}
	box, origin := a.Sandboxes.Open(current.SandboxID), c.origin()
	ticket, unreachable := box.NewTicket(ctx, cmp.Or(c.key, rand.Text()))
	if unreachable != nil {
		// The task may know a better reason, and the key stays unused.
		origin.ID = ""
	}
	// The history gets the program alone, since arguments may be secret.
	_, err = ask(ctx, a, origin, message.AdmitExec{
		TaskID: current.ID, Program: fmt.Sprintf("%.200s", command[0]), Run: a.Key.Derive("exec", append([]string{ticket.BootID}, command...)...),
	})
	if wasLost := errors.Is(unreachable, sandbox.ErrGone) && current.Status.Settled(); wasLost || err == nil {
		err = sandboxProblem(unreachable)
	}
	return box, ticket, err
}

// refreshAfterExec keeps the stored diff in step with what the command did, also if its caller has left.
func (a *api) refreshAfterExec(ctx context.Context, id contracts.TaskID) {
	if _, err := ask(context.WithoutCancel(ctx), a, kernel.Origin{}, message.RefreshChanges{TaskID: id}); err != nil {
		a.Log.WarnContext(ctx, "the diff was not stored after a command", "task", id, "error", err)
	}
}

func lastLine(exit guestapi.Exit, lost int64, err error) contracts.ExecOutput {
	switch {
	case errors.Is(err, sandbox.ErrReleased):
		return contracts.ExecOutput{Problem: contracts.Problemf(contracts.CodeConflict, "a command with this idempotency key has already run, or was ended while its sandbox could not be reached")}
	case err != nil:
		return contracts.ExecOutput{Problem: contracts.Problemf(contracts.CodeUpstream, "the command could not be followed to its end: %v", err)}
	}
	return contracts.ExecOutput{Exit: &contracts.ExecExit{
		Code: exit.Code, TimedOut: exit.Ending == guestapi.TimedOut, LostBytes: lost, Limit: exit.Limit.String(),
	}}
}

type lineWriter func([]byte) error

func (f lineWriter) Write(data []byte) (int, error) { return len(data), f(data) }
