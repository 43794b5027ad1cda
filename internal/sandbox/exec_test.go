package sandbox_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

type writerFunc func([]byte) error

func (f writerFunc) Write(data []byte) (int, error) { return len(data), f(data) }

// streamed returns a command that writes to stdout.
func streamed(script string, stdout io.Writer) sandbox.Command {
	return sandbox.Command{Args: []string{"bash", "-c", script}, Timeout: untilStopped, Stdout: stdout, Stderr: io.Discard}
}

// beginExec gives the number of bytes that were lost.
func beginExec(t *testing.T, s *sandboxtest.Sandbox, command sandbox.Command) *pending[int64] {
	return begin(t, func(ctx context.Context) (int64, error) {
		_, lost, err := s.Exec(ctx, command)
		return lost, err
	})
}

func TestExecPassesInputAndOutputsAsTheyAre(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	input := bytes.Repeat([]byte("\x00\xff\r\n"), 100_000)
	var stdout, stderr bytes.Buffer

	exit, _, err := s.Exec(t.Context(), sandbox.Command{
		Args: []string{"sh", "-c", `cat; echo "$0" >&2; exit 4`, "$(id) *"}, Stdin: input, Timeout: patience, Stdout: &stdout, Stderr: &stderr,
	})

	check.NoError(t, err)
	check.Equal(t, "code", exit.Code, 4)
	check.Equal(t, "stdout is the input", bytes.Equal(stdout.Bytes(), input), true)
	check.Equal(t, "stderr", stderr.String(), "$(id) *\n")
}

func TestExecDoesNotWaitForInputToBeRead(t *testing.T) {
	t.Parallel()
	command := streamed("true", io.Discard)
	command.Stdin = make([]byte, 1<<20)

	exit, _, err := newSandbox(t).Exec(t.Context(), command)

	check.NoError(t, err)
	check.Equal(t, "succeeded", exit.OK(), true)
}

func TestExecOfAMissingProgramEndsAsInAShell(t *testing.T) {
	t.Parallel()
	var stderr strings.Builder

	exit, _, err := newSandbox(t).Exec(t.Context(), sandbox.Command{Args: []string{"no-such-program"}, Timeout: patience, Stderr: &stderr})

	check.NoError(t, err)
	check.Equal(t, "code", exit.Code, 127)
	check.Text(t, stderr.String(), "no-such-program", "not found")
}

func TestASlowReaderGetsAHundredMegabytesWhole(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	want := s.Run("head -c 100M /dev/urandom | tee /tmp/large | sha256sum")
	ahead := s.NewSignal()
	resume, digest := make(chan struct{}), sha256.New()
	release := sync.OnceFunc(func() { close(resume) })
	defer release()

	script := fmt.Sprintf("{ dd bs=1M count=2; %s; cat; } </tmp/large; touch /tmp/done", ahead.SendCommand())
	exec := beginExec(t, s, streamed(script, writerFunc(func(data []byte) error {
		<-resume
		return second(digest.Write(data))
	})))
	ahead.Wait()
	// The stalled reader holds up its own command, and no other.
	s.Run("cat /tmp/large >/dev/null; test ! -e /tmp/done")
	release()

	lost, err := exec.wait()
	check.NoError(t, err)
	check.Equal(t, "bytes lost", lost, 0)
	check.Equal(t, "digest", fmt.Sprintf("%x  -\n", digest.Sum(nil)), want)
}

func TestExecLosesNothingOverBrokenLinks(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var got, want bytes.Buffer
	for i := range 200_000 {
		fmt.Fprintln(&want, i+1)
	}

	// Each piece of output breaks the link.
	_, lost, err := s.Exec(t.Context(), streamed("seq 200000", writerFunc(func(data []byte) error {
		s.Unlink()
		return second(got.Write(data))
	})))

	check.NoError(t, err)
	check.Equal(t, "bytes lost", lost, 0)
	check.Equal(t, "output is whole", bytes.Equal(got.Bytes(), want.Bytes()), true)
}

func TestExecCountsWhatALongOutageLost(t *testing.T) {
	t.Parallel()
	const size = 20 << 20
	var outage sync.Mutex
	s := sandboxtest.New(t, sandboxtest.Options{Admit: func(*sandbox.Admission) error {
		outage.Lock()
		defer outage.Unlock()
		return nil
	}})
	started, down, written := s.NewSignal(), s.NewSignal(), s.NewSignal()
	var received int64
	script := fmt.Sprintf("%s; %s; head -c %d /dev/zero; %s", started.SendCommand(), down.WaitCommand(), size, written.SendCommand())
	exec := beginExec(t, s, streamed(script, writerFunc(func(data []byte) error {
		received += int64(len(data))
		return nil
	})))
	started.Wait()

	func() {
		outage.Lock()
		defer outage.Unlock()
		s.Unlink()
		down.Send()
		written.Wait()
	}()

	lost, err := exec.wait()
	check.NoError(t, err)
	if lost == 0 || lost+received != size {
		t.Errorf("%d bytes were lost and %d received, want some lost and %d in all", lost, received, size)
	}
}

func TestAWriterThatFailsEndsTheCommand(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	full := errors.New("the disk is full")

	_, _, err := s.Exec(t.Context(), streamed(holdLock+"yes", writerFunc(func([]byte) error { return full })))

	check.Is(t, err, full)
	awaitUnlocked(s)
}

func TestACancelledExecEndsItsCommandThoughTheLinkHasBroken(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	ended := s.NewSignal()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	script := fmt.Sprintf("trap '%s; exit' TERM; (echo ready; sleep infinity) & wait", ended.SendCommand())
	_, _, err := s.Exec(ctx, streamed(script, writerFunc(func([]byte) error {
		cancel()
		s.Unlink()
		return nil
	})))

	check.Is(t, err, context.Canceled)
	ended.Wait()
}

func TestAnExecThatCouldNotBeEndedIsEndedByTheNextLink(t *testing.T) {
	t.Parallel()
	var outage atomic.Bool
	s := sandboxtest.New(t, sandboxtest.Options{Admit: refuseDuring(&outage)})

	_, _, err := s.Exec(t.Context(), streamed(holdLock+"echo ready; sleep infinity", writerFunc(func([]byte) error {
		outage.Store(true)
		s.Unlink()
		return nil
	})))

	check.Is(t, err, errOutage)
	outage.Store(false)
	awaitUnlocked(s)
}

func TestAnExecsIDIsSpentOnlyByReachingTheGuest(t *testing.T) {
	t.Parallel()
	var outage atomic.Bool
	s := sandboxtest.New(t, sandboxtest.Options{Admit: refuseDuring(&outage)})
	command := streamed("echo ran >>log", io.Discard)
	command.Ticket = s.Ticket()
	exec := func() (guestapi.Exit, error) {
		exit, _, err := s.Exec(t.Context(), command)
		return exit, err
	}

	s.Unlink()
	outage.Store(true)
	check.Is(t, second(exec()), errOutage)
	outage.Store(false)
	check.NoError(t, second(exec()))
	check.Is(t, second(exec()), sandbox.ErrReleased)

	check.Equal(t, "runs", s.Run("cat log"), "ran\n")
}
