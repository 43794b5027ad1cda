package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/foundry-agents/foundry/contracts"
)

// Sandbox reads a task's sandbox, with its terminals, background processes and ports. It does not wake it.
func (c *Client) Sandbox(ctx context.Context, task contracts.TaskID) (contracts.SandboxSnapshot, error) {
	return call[contracts.SandboxSnapshot](ctx, c, http.MethodGet, pathOf("/v1/tasks/%s/sandbox", task), nil)
}

// OpenTerminal starts a shell in a task's checkout.
func (c *Client) OpenTerminal(ctx context.Context, task contracts.TaskID, request contracts.OpenTerminalRequest) (contracts.Terminal, error) {
	return call[contracts.Terminal](ctx, c, http.MethodPost, pathOf("/v1/tasks/%s/terminals", task), request)
}

func terminalPath(task contracts.TaskID, id contracts.TerminalID) string {
	return pathOf("/v1/tasks/%s", task) + pathOf("/terminals/%s", id)
}

// CloseTerminal ends a terminal's shell, and forgets its output.
func (c *Client) CloseTerminal(ctx context.Context, task contracts.TaskID, id contracts.TerminalID) error {
	return c.do(ctx, http.MethodDelete, terminalPath(task, id))
}

// EndProcess ends a background process and its descendants.
func (c *Client) EndProcess(ctx context.Context, task contracts.TaskID, pid int) error {
	return c.do(ctx, http.MethodDelete, pathOf("/v1/tasks/%s", task)+fmt.Sprint("/processes/", pid))
}

// Window is the client's side of a terminal. Only Output is needed.
type Window struct {
	// Output gets the scrollback and all that follows, each byte once.
	Output io.Writer
	// Input is typed into the terminal. What is on its way when a connection breaks is lost, and never typed twice.
	Input <-chan []byte
	// Sizes yields the window's size, at first and whenever it changes.
	Sizes <-chan contracts.TerminalSize
	// Lost is called when a connection is lost, and Back when there is one again.
	Lost, Back func()
	// Skipped is told of output that had left the scrollback before it could be sent.
	Skipped func(bytes int64)
}

// attachment is a window on a terminal, over as many connections as it takes.
type attachment struct {
	Window
	offset int64
	size   *contracts.TerminalSize
}

// AttachTerminal shows a terminal until its shell ends, and returns the exit code. After a lost
// connection it tries to come back for [DefaultPatience]. Cancelling ctx leaves the shell running.
func (c *Client) AttachTerminal(ctx context.Context, task contracts.TaskID, id contracts.TerminalID, window Window) (exitCode int, _ error) {
	a := &attachment{Window: window}
	for patience := requestPatience; ; patience = DefaultPatience {
		var first contracts.Signal
		l, err := persist(ctx, patience, false, nil, func() (l line, err error) {
			l, first, err = c.dialLine(ctx, fmt.Sprint(terminalPath(task, id), "/socket?from=", a.offset))
			return l, err
		})
		if err != nil {
			return 0, err
		}
		if patience == DefaultPatience && a.Back != nil {
			a.Back()
		}
		exitCode, err = a.show(ctx, l, first)
		if !errors.Is(err, errBroken) && contracts.CodeOf(err) != contracts.CodeUnavailable {
			return exitCode, err
		}
		if a.Lost != nil {
			a.Lost()
		}
	}
}

func (a *attachment) show(ctx context.Context, l line, signal contracts.Signal) (exitCode int, err error) {
	var typing sync.WaitGroup
	defer typing.Wait()
	defer l.conn.CloseNow()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	typing.Go(func() { a.typeInto(ctx, l) })
	for signal.ExitCode == nil {
		if signal.Offset != nil {
			if *signal.Offset > a.offset && a.Skipped != nil {
				a.Skipped(*signal.Offset - a.offset)
			}
			a.offset = *signal.Offset
		}
		var output []byte
		if output, signal, err = l.next(ctx); err != nil {
			return 0, err
		}
		if a.offset += int64(len(output)); len(output) > 0 {
			if _, err := a.Output.Write(output); err != nil {
				return 0, err
			}
		}
	}
	return *signal.ExitCode, nil
}

// typeInto stops at an error, which the reader is about to meet too.
func (a *attachment) typeInto(ctx context.Context, l line) {
	var err error
	if a.size != nil {
		err = l.signal(ctx, contracts.Signal{Size: a.size})
	}
	for err == nil {
		select {
		case input, open := <-a.Input:
			if _, err = l.write(ctx, input); !open {
				a.Input = nil
			}
		case size, open := <-a.Sizes:
			if !open {
				a.Sizes = nil
				continue
			}
			a.size = &size
			err = l.signal(ctx, contracts.Signal{Size: a.size})
		case <-ctx.Done():
			return
		}
	}
}
