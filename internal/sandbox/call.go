package sandbox

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/foundry-agents/foundry/internal/outage"
)

const (
	// callTimeout bounds a call that the guest answers without waiting for news.
	callTimeout = 30 * time.Second
	// maxAnswerBytes is above the largest [guestapi.Activity].
	maxAnswerBytes = 256 << 10
)

// ErrLinkBroken means that a call or a channel was cut off, and may work over the next link.
var ErrLinkBroken = outage.Mark(errors.New("the link to the sandbox broke"))

// refusals has the error for each status with which the guest may refuse a call.
type refusals map[int]error

// answered is a stream on which the guest has answered a call. Reading gives what follows the answer.
type answered struct {
	net.Conn
	rest *bufio.Reader
	body []byte
}

func (a *answered) Read(data []byte) (int, error) { return a.rest.Read(data) }

// call makes a request that has nothing to follow, and returns the answer's body.
func call[Call any](ctx context.Context, l *link, route string, request Call, refused refusals) ([]byte, error) {
	stream, err := begin(ctx, l, route, request, refused)
	if err != nil {
		return nil, err
	}
	_ = stream.Close()
	return stream.body, nil
}

// begin makes a request on a stream of its own, which outlasts ctx.
func begin[Call any](ctx context.Context, l *link, route string, request Call, refused refusals) (*answered, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequest(http.MethodPost, "http://guest"+route, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	opened, err := l.open(ctx)
	if errors.Is(err, errSuperseded) {
		return nil, err
	} else if err != nil {
		return nil, ErrLinkBroken
	}
	stream := &answered{Conn: opened}
	stop := context.AfterFunc(ctx, func() { _ = stream.Close() })
	status, err := stream.exchange(post)
	switch {
	case !stop():
		err = fmt.Errorf("wait for the sandbox's guest: %w", ctx.Err())
	case err != nil && l.session.IsClosed():
		err = ErrLinkBroken
	case err != nil:
		err = fmt.Errorf("read the answer of the sandbox's guest: %.200q", err.Error()) // The text may be the guest's, so it is cut and quoted.
	case status == http.StatusOK, status == http.StatusSwitchingProtocols:
		return stream, nil
	case refused[status] != nil:
		err = refused[status]
	case status == http.StatusNotFound:
		err = errOlderGuest
	default:
		err = fmt.Errorf("the sandbox's guest answered %d %.200q", status, bytes.TrimSpace(stream.body))
	}
	_ = stream.Close()
	return nil, err
}

func (a *answered) exchange(request *http.Request) (status int, _ error) {
	if err := request.Write(a.Conn); err != nil {
		return 0, err
	}
	limited := &io.LimitedReader{R: a.Conn, N: maxAnswerBytes}
	a.rest = bufio.NewReader(limited)
	response, err := http.ReadResponse(a.rest, request)
	if err != nil {
		return 0, err
	}
	a.body, err = io.ReadAll(response.Body)
	_ = response.Body.Close()
	limited.N = math.MaxInt64
	return response.StatusCode, err
}

// command makes a person's call that has no answer.
func command[Call any](ctx context.Context, s *Sandbox, route string, request Call, refused refusals) error {
	defer s.use()()
	l, err := s.connect(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err = call(ctx, l, route, request, refused)
	return err
}
