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
	// maxFrameBytes holds a chunk in base64, with room for the rest of a frame.
	maxFrameBytes = 2 * guestapi.MaxChunk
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
	ctx, cancel := context.WithTimeoutCause(ctx, f.call.Spec.Timeout+replyGrace, errSilent)
	defer cancel()
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 10*time.Millisecond, time.Second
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
		return f.read(ctx, l)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
}

// read follows the command on one link. An error that is not permanent is a broken link.
func (f *follower) read(ctx context.Context, l *link) (guestapi.Exit, error) {
	call := f.call
	call.Spec.Env = slices.Concat(l.env, call.Spec.Env)
	response, err := l.post(ctx, f.route, call)
	if err != nil {
		return guestapi.Exit{}, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case guestapi.StatusReleased:
		return guestapi.Exit{}, backoff.Permanent(ErrReleased)
	default:
		return guestapi.Exit{}, backoff.Permanent(fmt.Errorf("the sandbox's guest answered %d", response.StatusCode))
	}

	lines := bufio.NewReaderSize(response.Body, maxFrameBytes)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			err = backoff.Permanent(errors.New("the sandbox's guest sent an oversized frame"))
		}
		if err != nil {
			return guestapi.Exit{}, err
		}
		exit, err := f.handle(line)
		if err != nil {
			return guestapi.Exit{}, backoff.Permanent(err)
		}
		if exit != nil {
			return *exit, nil
		}
	}
}

func (f *follower) handle(line []byte) (*guestapi.Exit, error) {
	var frame guestapi.Frame
	if err := json.Unmarshal(line, &frame); err != nil {
		return nil, fmt.Errorf("the sandbox's guest sent a malformed frame: %w", err)
	}
	if frame.Exit != nil {
		return frame.Exit, nil
	}
	if (frame.Output != guestapi.Stdout && frame.Output != guestapi.Stderr) || frame.Offset < f.call.From[frame.Output] {
		return nil, errors.New("the sandbox's guest sent output out of order")
	}
	lost := frame.Offset - f.call.From[frame.Output]
	f.call.From[frame.Output] = frame.Offset + int64(len(frame.Data))
	return nil, f.take(frame.Output, lost, frame.Data)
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
