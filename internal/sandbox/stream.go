package sandbox

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

// stream runs a command line that uses git, and whose whole output matters.
func (s *Sandbox) stream(ctx context.Context, stdout io.Writer, args []string) error {
	stderr := &boundedBuffer{limit: gitKeep}
	exit, lost, err := s.Exec(ctx, Command{Args: slices.Concat([]string{"env"}, gitEnv, args), Timeout: gitTimeout, Stdout: stdout, Stderr: stderr})
	switch {
	case err != nil:
		return err
	case lost > 0:
		return errors.New("the link to the sandbox was down, and part of git's output was lost")
	case !exit.OK():
		return scriptFailure("git", Result{Exit: exit, Stderr: Output{head: stderr.Bytes()}})
	}
	return nil
}

// streamScript is [Sandbox.stream] for one of this package's scripts.
func (s *Sandbox) streamScript(ctx context.Context, stdout io.Writer, script string, args ...string) error {
	return s.stream(ctx, stdout, bash(script, args...))
}

// boundedBuffer drops what goes beyond its limit, and returns full when it does.
type boundedBuffer struct {
	bytes.Buffer
	limit int
	full  error
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.Len()+len(data) > b.limit {
		return len(data), b.full
	}
	return b.Buffer.Write(data)
}
