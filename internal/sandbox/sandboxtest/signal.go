package sandboxtest

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
)

// Signal lets a test wait for a script in the sandbox, or the script for the
// test. It is a FIFO that both can see, so it works while the link is down, and
// a signal that is sent early is kept.
type Signal struct {
	t    testing.TB
	fifo *os.File
}

// NewSignal returns a signal, which is to be used in one direction only.
func (s *Sandbox) NewSignal() Signal {
	s.t.Helper()
	path := filepath.Join(s.signals, rand.Text())
	check.NoError(s.t, syscall.Mkfifo(path, 0o666))
	check.NoError(s.t, os.Chmod(path, 0o666))
	// With both ends held here, opening it never blocks the script.
	fifo, err := os.OpenFile(path, os.O_RDWR, 0)
	check.NoError(s.t, err)
	s.t.Cleanup(func() { _ = fifo.Close() })
	return Signal{t: s.t, fifo: fifo}
}

// SendCommand is the shell command that lets [Signal.Wait] return.
func (s Signal) SendCommand() string { return fmt.Sprintf("echo >%q", s.fifo.Name()) }

// WaitCommand is the shell command that waits for [Signal.Send].
func (s Signal) WaitCommand() string { return fmt.Sprintf("read -r _ <%q", s.fifo.Name()) }

// Send lets one [Signal.WaitCommand] go on.
func (s Signal) Send() {
	s.t.Helper()
	_, err := s.fifo.WriteString("\n")
	check.NoError(s.t, err)
}

// Wait returns once a [Signal.SendCommand] has run.
func (s Signal) Wait() {
	s.t.Helper()
	check.NoError(s.t, s.fifo.SetReadDeadline(time.Now().Add(Patience)))
	if _, err := s.fifo.Read(make([]byte, 1)); err != nil {
		s.t.Fatalf("the sandbox sent no signal: %v", err)
	}
}
