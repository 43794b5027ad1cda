package guest

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/foundry-agents/foundry/internal/guest/mask"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// pipeGrace is how long output is awaited from what a command left running.
	pipeGrace = 100 * time.Millisecond
	// pipeCapacity is the most that a pipe can hold.
	pipeCapacity = 1 << 20
)

// pipes connects a process to its command. They are not those of os/exec,
// which would wait for a server that the command left running, or break its output.
type pipes struct {
	childEnds []*os.File
	readEnds  []*os.File
	reading   sync.WaitGroup
}

func (p *pipes) connect(process *exec.Cmd, c *command, spec guestapi.Spec) (err error) {
	if len(spec.Stdin) > 0 {
		r, w, err := os.Pipe()
		if err != nil {
			return err
		}
		process.Stdin, p.childEnds = r, append(p.childEnds, r)
		go func() {
			defer w.Close()
			// A program is free not to read its input.
			if _, _ = w.Write(spec.Stdin); spec.Agent != nil {
				c.passInputs(w)
			}
		}()
	}
	if process.Stdout, err = p.output(c, guestapi.Stdout, spec.Mask); err != nil || spec.Combined {
		process.Stderr = process.Stdout
		return err
	}
	process.Stderr, err = p.output(c, guestapi.Stderr, spec.Mask)
	return err
}

func (p *pipes) output(c *command, output guestapi.Output, secrets []string) (io.Writer, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readEnds, p.childEnds = append(p.readEnds, r), append(p.childEnds, w)
	p.reading.Add(1)
	go func() {
		sink := mask.NewWriter(outputWriter{c, output}, secrets)
		if _, err := io.Copy(sink, r); errors.Is(err, os.ErrDeadlineExceeded) {
			_ = r.SetReadDeadline(time.Time{})
			_, _ = sink.Write(readWaiting(r))
		}
		_ = sink.Flush()
		p.reading.Done()
		go discard(r)
	}()
	return w, nil
}

// discard serves what a command left running. It holds no reference to the command's output.
func discard(pipe *os.File) {
	defer pipe.Close()
	_, _ = io.Copy(io.Discard, pipe)
}

func (p *pipes) closeChildEnds() {
	for _, end := range p.childEnds {
		_ = end.Close()
	}
}

// drain returns once all that the process wrote before its end has been read.
func (p *pipes) drain() {
	for _, end := range p.readEnds {
		_ = end.SetReadDeadline(time.Now().Add(pipeGrace))
	}
	p.reading.Wait()
}

// readWaiting returns what is in a pipe now, without waiting for more.
func readWaiting(pipe *os.File) []byte {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	data, n := make([]byte, pipeCapacity), 0
	_ = raw.Read(func(fd uintptr) bool {
		n, _ = syscall.Read(int(fd), data)
		return true
	})
	return data[:max(n, 0)]
}
