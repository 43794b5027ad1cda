package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

var defaultTerminalSize = contracts.TerminalSize{Columns: 80, Rows: 24}

type openTerminalInput struct {
	TaskPath
	Body *contracts.OpenTerminalRequest
}

// TerminalPath is the parameters of a route about one terminal.
type TerminalPath struct {
	TaskPath
	Terminal contracts.TerminalID `path:"terminal" pattern:"^term_[a-z0-9]{1,32}$"`
}

type attachTerminalInput struct {
	TerminalPath
	From int64 `query:"from" minimum:"0" doc:"How much of the output the client already has."`
}

type processInput struct {
	TaskPath
	Process int `path:"process" minimum:"1" doc:"Its pid."`
}

func (a *api) terminalRoutes() {
	route(a, contracts.RoleViewer, operation(http.MethodGet, "/v1/tasks/{task}/sandbox", "getSandbox",
		"Read the task's sandbox, with its terminals, background processes and ports"), a.getSandbox)
	route(a, contracts.RoleMember, answering(http.StatusCreated, operation(http.MethodPost, "/v1/tasks/{task}/terminals", "openTerminal",
		"Start a shell in the task's checkout"), "It runs until it exits or is closed, or the sandbox stops."), a.openTerminal)
	route(a, contracts.RoleMember, socketOperation("/v1/tasks/{task}/terminals/{terminal}/socket", "attachTerminal",
		"Watch a terminal and type into it", "It starts with the scrollback."), a.attachTerminal)
	route(a, contracts.RoleMember, operation(http.MethodDelete, "/v1/tasks/{task}/terminals/{terminal}", "closeTerminal",
		"End a terminal's shell and forget its output"), a.closeTerminal)
	route(a, contracts.RoleMember, operation(http.MethodDelete, "/v1/tasks/{task}/processes/{process}", "endProcess",
		"End a background process and its descendants"), a.endProcess)
}

func (a *api) getSandbox(ctx context.Context, _ call, in *TaskPath) (*body[contracts.SandboxSnapshot], error) {
	current, err := read(ctx, a, task.Get, in.Task)
	if err != nil {
		return nil, err
	}
	return respond(read(ctx, a, sandboxactor.Snapshot, current.SandboxID))
}

// visit has the task admit and record what a person is about to do in its sandbox.
func (a *api) visit(ctx context.Context, c call, action contracts.Action, detail string) (contracts.SandboxID, error) {
	return ask(ctx, a, c.origin(), message.AdmitVisit{TaskID: c.scope.Task, Action: action, Detail: detail})
}

// revisit is visit for a socket, of which there may be thousands. The history gets one an hour.
func (a *api) revisit(ctx context.Context, c call, action contracts.Action, detail string) (contracts.SandboxID, error) {
	c.key = fmt.Sprintf("%s %s %s %d", c.TokenID, action, detail, time.Now().Truncate(time.Hour).Unix())
	return a.visit(ctx, c, action, detail)
}

func (a *api) openTerminal(ctx context.Context, c call, in *openTerminalInput) (*body[contracts.Terminal], error) {
	// A repeated request names the same terminal, which the guest does not open twice.
	id := contracts.TerminalID("term_" + hex.EncodeToString(access.Hash(cmp.Or(c.key, rand.Text()))[:5]))
	box, err := a.visit(ctx, c, contracts.ActionOpenTerminal, string(id))
	if err != nil {
		return nil, err
	}
	size := defaultTerminalSize
	if in.Body != nil {
		size = cmp.Or(in.Body.Size, size)
	}
	return respond(contracts.Terminal{ID: id}, sandboxProblem(a.Sandboxes.Open(box).OpenTerminal(ctx, id, size)))
}

// stillRunning keeps what can only be found in a running sandbox from waking another.
func (a *api) stillRunning(ctx context.Context, id contracts.SandboxID) (*sandbox.Sandbox, error) {
	return a.Sandboxes.Open(id), sandboxactor.CheckAwake(ctx, a.DB, id)
}

func (a *api) closeTerminal(ctx context.Context, c call, in *TerminalPath) (*struct{}, error) {
	return nil, a.end(ctx, c, contracts.ActionCloseTerminal, string(in.Terminal), func(box *sandbox.Sandbox) error {
		return box.CloseTerminal(ctx, in.Terminal)
	})
}

func (a *api) endProcess(ctx context.Context, c call, in *processInput) (*struct{}, error) {
	return nil, a.end(ctx, c, contracts.ActionEndProcess, strconv.Itoa(in.Process), func(box *sandbox.Sandbox) error {
		return box.EndProcess(ctx, in.Process)
	})
}

// end ends a terminal or a process. A repeated request succeeds if that is gone.
func (a *api) end(ctx context.Context, c call, action contracts.Action, detail string, do func(*sandbox.Sandbox) error) error {
	_, repeated, err := kernel.Recall(ctx, a.Kernel, c.origin(), message.AdmitVisit{TaskID: c.scope.Task, Action: action, Detail: detail})
	if err != nil {
		return err
	}
	id, err := a.visit(ctx, c, action, detail)
	if err != nil {
		return err
	}
	box, err := a.stillRunning(ctx, id)
	if err == nil {
		err = sandboxProblem(do(box))
	}
	switch {
	case err == nil:
		a.saveEdits(ctx, c.scope.Task)
	case repeated && contracts.CodeOf(err) == contracts.CodeNotFound:
		return nil
	}
	return err
}

func (a *api) attachTerminal(ctx context.Context, c call, in *attachTerminalInput) (*huma.StreamResponse, error) {
	id, err := a.revisit(ctx, c, contracts.ActionAttachTerminal, string(in.Terminal))
	if err != nil {
		return nil, err
	}
	box, err := a.stillRunning(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.serveSocket(c, func(ctx context.Context, s socket) error {
		viewer, err := box.AttachTerminal(ctx, in.Terminal, in.From)
		if err != nil {
			return sandboxProblem(err)
		}
		defer viewer.Close()
		last, err := relayTerminal(ctx, s, viewer)
		// Asking for the diff would wake a sandbox whose suspension has broken the link.
		if !errors.Is(err, sandbox.ErrLinkBroken) {
			a.saveEdits(ctx, in.Task)
		}
		if err != nil {
			return sandboxProblem(err)
		}
		// The exit code comes after that, so whoever has it finds the task saving their edits.
		return s.signal(last)
	}), nil
}

// saveEdits has the task save what a person did. A socket may outlast the kernel, and the next save then covers it.
func (a *api) saveEdits(ctx context.Context, id contracts.TaskID) {
	_, err := ask(context.WithoutCancel(ctx), a, kernel.Origin{}, message.RefreshChanges{TaskID: id})
	if err != nil && !errors.Is(err, kernel.ErrUnavailable) {
		a.Log.WarnContext(ctx, "the edits in a terminal were not saved", "task", id, "error", err)
	}
}

// relayTerminal returns the signal with the exit code, unsent. What it leaves running ends with the socket and the viewer.
func relayTerminal(ctx context.Context, s socket, viewer *sandbox.Viewer) (last contracts.Signal, _ error) {
	failed, exited := make(chan error, 2), make(chan contracts.Signal, 1)
	go func() {
		failed <- s.receive(viewer.Write, func(signal contracts.Signal) error {
			if signal.Size == nil || signal.Size.Columns == 0 || signal.Size.Rows == 0 {
				return nil
			}
			return viewer.Resize(*signal.Size)
		})
	}()
	go func() {
		for {
			output, signal, err := viewer.Next()
			switch {
			case signal.ExitCode != nil:
				exited <- signal
				return
			case output != nil:
				_, err = s.Write(output)
			case err == nil:
				err = s.signal(signal)
			}
			if err != nil {
				failed <- err
				return
			}
		}
	}()
	select {
	case last = <-exited:
		return last, nil
	case err := <-failed:
		return last, err
	case <-ctx.Done():
		return last, errLeft
	}
}
