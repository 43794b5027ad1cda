package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// replyGrace is how long after a command's own deadline the guest has to report its end.
	replyGrace = time.Minute
	// A guest is given up after maxBreaks streams in a row that each broke within steadyAfter, with no output.
	maxBreaks   = 12
	steadyAfter = 5 * time.Second
	// maxOffset is beyond any real output, and keeps sums of offsets from overflowing.
	maxOffset = 1 << 60
)

var errSilent = errors.New("the sandbox did not report the end of a command in time")

// follower reads one command's frames, over as many links as it takes.
type follower struct {
	route  string
	call   guestapi.Call
	bootID string
	// take gets each piece of output, with the number of bytes that were lost before it.
	take func(output guestapi.Output, lost int64, data []byte) error
}

func (s *Sandbox) follow(ctx context.Context, f *follower) (guestapi.Exit, error) {
	defer s.hold()()
	ctx, cancel := context.WithTimeoutCause(ctx, f.call.Spec.Longest()+replyGrace, errSilent)
	defer cancel()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 10*time.Millisecond, time.Second
	breaks := 0
	return backoff.Retry(ctx, func() (guestapi.Exit, error) {
		l, err := s.connect(ctx)
		if err != nil {
			return guestapi.Exit{}, backoff.Permanent(err)
		}
		if f.bootID == "" {
			f.bootID = l.guest.BootID
		}
		if f.bootID != l.guest.BootID {
			return guestapi.Exit{}, backoff.Permanent(ErrOutcomeUnknown)
		}
		began, from := time.Now(), f.call.From
		exit, err := f.read(ctx, l)
		if f.call.From != from || time.Since(began) > steadyAfter {
			breaks = 0
			pauses.Reset()
		} else if breaks++; err != nil && breaks == maxBreaks {
			err = backoff.Permanent(fmt.Errorf("the sandbox's guest keeps breaking off: %w", err))
		}
		return exit, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
}

// read follows the command on one link. An error that is not permanent is a broken link.
func (f *follower) read(ctx context.Context, l *link) (guestapi.Exit, error) {
	call := f.call
	call.Spec.Env = slices.Concat(l.env, call.Spec.Env)
	response, err := l.post(ctx, f.route, call)
	if errors.Is(err, errSuperseded) {
		err = backoff.Permanent(err)
	}
	if err != nil {
		return guestapi.Exit{}, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case guestapi.StatusReleased:
		return guestapi.Exit{}, backoff.Permanent(ErrReleased)
	case http.StatusNotFound:
		return guestapi.Exit{}, backoff.Permanent(errOlderGuest)
	default:
		return guestapi.Exit{}, backoff.Permanent(fmt.Errorf("the sandbox's guest answered %d", response.StatusCode))
	}

	frames := bufio.NewReader(response.Body)
	for {
		frame, err := guestapi.ReadFrame(frames)
		if errors.Is(err, guestapi.ErrBadFrame) {
			err = backoff.Permanent(fmt.Errorf("the sandbox's guest sent %w", err))
		}
		if err != nil {
			return guestapi.Exit{}, err
		}
		exit, err := f.handle(frame)
		if err != nil {
			return guestapi.Exit{}, backoff.Permanent(err)
		}
		if exit != nil {
			return *exit, nil
		}
	}
}

func (f *follower) handle(frame guestapi.Frame) (*guestapi.Exit, error) {
	switch {
	case frame.Exit != nil && !isPossible(*frame.Exit):
		return nil, errors.New("the sandbox's guest sent an impossible exit")
	case frame.Exit != nil:
		return frame.Exit, nil
	case len(frame.Data) == 0:
		return nil, errors.New("the sandbox's guest sent an empty frame")
	case frame.Output != guestapi.Stdout && frame.Output != guestapi.Stderr,
		frame.Offset < f.call.From[frame.Output], frame.Offset > maxOffset:
		return nil, errors.New("the sandbox's guest sent output out of order")
	}
	lost := frame.Offset - f.call.From[frame.Output]
	f.call.From[frame.Output] = frame.Offset + int64(len(frame.Data))
	return nil, f.take(frame.Output, lost, frame.Data)
}

func isPossible(exit guestapi.Exit) bool {
	endings := []guestapi.Ending{guestapi.Exited, guestapi.TimedOut, guestapi.Cancelled}
	return slices.Contains(endings, exit.Ending) && isExitCode(exit.Code)
}

func (l *link) post(ctx context.Context, route string, call guestapi.Call) (*http.Response, error) {
	body, err := json.Marshal(call)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://guest"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return l.client.Do(request)
}
