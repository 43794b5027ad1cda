package guest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"github.com/foundry-agents/foundry/internal/guest/limits"
	"github.com/foundry-agents/foundry/internal/guest/mcpclient"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

// codeNotStarted is a shell's code for a program that cannot be run.
const codeNotStarted = 127

// execute runs the command to its end and records how it ended.
func (c *command) execute(config Config, probe *probe, servers *mcpclient.Servers, spec guestapi.Spec) {
	if config.Run != nil {
		c.delegate(config.Run, spec)
		return
	}
	var exit guestapi.Exit
	err := probe.check(spec.Args)
	began, struck := time.Now(), limits.Watch()
	if err == nil && spec.MCP != nil {
		exit = c.ask(config, servers, spec)
	} else if err == nil {
		exit, err = c.run(config, spec)
	}
	if err != nil {
		output := guestapi.Stderr
		if spec.Combined {
			output = guestapi.Stdout
		}
		c.write(output, fmt.Appendln(nil, err))
		exit = guestapi.Exit{Ending: guestapi.Exited, Code: codeNotStarted}
	}
	if exit.Duration = time.Since(began); !config.Host {
		exit.Limit = struck()
	}
	c.finish(exit)
}

func (c *command) run(config Config, spec guestapi.Spec) (guestapi.Exit, error) {
	if c.cancelled.Err() != nil {
		return guestapi.Exit{Ending: guestapi.Cancelled}, nil
	}
	if first := spec.Prepare; first != nil {
		spec.Prepare = nil
		preparing := spec
		preparing.Args, preparing.Timeout, preparing.Stdin = first.Args, first.Timeout, nil
		if exit, err := c.run(config, preparing); err != nil || !exit.OK() {
			return exit, err
		}
		return c.run(config, spec)
	}
	if spec.File != nil {
		request, err := json.Marshal(spec.File)
		if err != nil {
			return guestapi.Exit{}, err
		}
		spec.Args, spec.Stdin = config.FileTool, request
	}
	grace := killGrace
	if spec.Agent != nil || spec.Pack != nil {
		var err error
		if spec, err = forAgent(config, spec); err != nil {
			return guestapi.Exit{}, err
		}
		grace = guestapi.AgentGrace
	}
	if len(spec.Args) == 0 {
		return guestapi.Exit{}, errors.New("the command is empty")
	}
	process := config.command(spec.Args, config.environment(spec.Env))

	var pipes pipes
	defer pipes.drain()
	err := pipes.connect(process, c, spec)
	if err == nil {
		err = limits.Start(process)
	}
	pipes.closeChildEnds()
	if err != nil {
		return guestapi.Exit{}, err
	}
	return c.supervise(process, spec.Timeout, grace), nil
}

// command returns a process that starts in the checkout, and leads a session.
func (c Config) command(args, env []string) *exec.Cmd {
	process := exec.Command(args[0], args[1:]...)
	process.Dir, process.Env, process.SysProcAttr = c.Checkout, env, &syscall.SysProcAttr{Setsid: true}
	return process
}

func (c *command) supervise(process *exec.Cmd, timeout, grace time.Duration) guestapi.Exit {
	exited := make(chan struct{})
	go func() {
		// The error repeats what ProcessState says.
		_ = process.Wait()
		close(exited)
	}()
	exit := guestapi.Exit{Ending: guestapi.Exited}
	select {
	case <-exited:
	case <-time.After(timeout):
		exit.Ending = guestapi.TimedOut
	case <-c.cancelled.Done():
		exit.Ending = guestapi.Cancelled
	}
	if exit.Ending != guestapi.Exited {
		terminateWithin(process.Process.Pid, grace)
		<-exited
	}
	exit.Code = process.ProcessState.ExitCode()
	if status, ok := process.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		exit.Code = 128 + int(status.Signal())
	}
	return exit
}
