package postgres

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// process is one run of the postgres program.
type process struct {
	cmd       *exec.Cmd
	output    *serverLog
	interrupt context.CancelFunc
	exited    chan struct{}
}

// launch starts postgres and waits until it accepts connections. Only ctx bounds
// that, since recovery from a crash takes as long as it takes.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	lock, err := c.claim(ctx)
	if err != nil {
		return nil, err
	}
	// Closing leaves the lock with the child's copy of the descriptor.
	defer lock.Close()
	if err := c.makeSocketDir(); err != nil {
		return nil, err
	}
	p, err := c.spawn(ctx, lock)
	if err != nil {
		return nil, err
	}
	err = poll(ctx, func() (bool, error) {
		select {
		case <-p.exited:
			return false, p.failure()
		default:
			state := c.readPidFile()
			return state.pid == p.cmd.Process.Pid && state.ready, nil
		}
	})
	if err != nil {
		_ = p.stop() // It has exited, or ctx has ended; err says which.
		return nil, err
	}
	return p, nil
}

func (c *cluster) spawn(ctx context.Context, lock *os.File) (*process, error) {
	ctx, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	p := &process{
		cmd:       c.owner.command(ctx, filepath.Join(c.bin, "postgres"), c.arguments()...),
		output:    &serverLog{log: c.log},
		interrupt: interrupt,
		exited:    make(chan struct{}),
	}
	p.cmd.Stderr = p.output
	p.cmd.ExtraFiles = []*os.File{lock}

	started := make(chan error)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer interrupt()
		err := p.cmd.Start()
		started <- err
		if err == nil {
			_ = p.cmd.Wait() // ProcessState has the outcome.
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (c *cluster) arguments() []string {
	settings := []string{
		"listen_addresses=",
		"port=" + port,
		"unix_socket_directories=" + c.socketDir,
		// Clients get their own errors, and a logged statement may quote users' data.
		"log_min_messages=log",
		"log_min_error_statement=panic",
		"log_line_prefix=",
	}
	if c.disposable {
		settings = append(settings, "fsync=off", "full_page_writes=off", "max_connections=300")
	}
	args := []string{"-D", c.dataDir()}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return args
}

// stop shuts the server down and waits for it.
func (p *process) stop() error {
	p.interrupt()
	<-p.exited
	if !p.cmd.ProcessState.Success() {
		return p.failure()
	}
	return nil
}

// failure describes the end of a process that has exited.
func (p *process) failure() error {
	return fmt.Errorf("postgres ended (%s)%s", p.cmd.ProcessState, p.output.tail())
}
