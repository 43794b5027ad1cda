package client

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"time"

	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/foundry-agents/foundry/contracts"
)

const (
	// resumePatience is how long a subscription waits for a server that has gone away.
	resumePatience = 2 * time.Minute
	dialTimeout    = 15 * time.Second
	maxFrameBytes  = 64 << 20
)

// Subscribe yields a topic's snapshot and then its events, each once and in
// order, also across lost connections and restarts of the server. It ends only
// with an error, which is ctx's when that ends.
func (c *Client) Subscribe(ctx context.Context, topic contracts.Topic) iter.Seq2[contracts.Event, error] {
	return c.subscribe(ctx, contracts.SubscriptionRequest{Op: contracts.OpSubscribe, Topic: topic})
}

// SubscribeAfter is [Client.Subscribe] from a known seq. There is a snapshot only if the events after it are gone.
func (c *Client) SubscribeAfter(ctx context.Context, topic contracts.Topic, seq int64) iter.Seq2[contracts.Event, error] {
	return c.subscribe(ctx, contracts.SubscriptionRequest{Op: contracts.OpSubscribe, Topic: topic, After: &seq})
}

func (c *Client) subscribe(ctx context.Context, first contracts.SubscriptionRequest) iter.Seq2[contracts.Event, error] {
	return func(yield func(contracts.Event, error) bool) {
		request := first
		for patience := requestPatience; ; patience = resumePatience {
			socket, err := persist(ctx, patience, false, func() (*websocket.Conn, error) { return c.dial(ctx) })
			if err == nil {
				err = listen(ctx, socket, &request, yield)
			}
			switch {
			case errors.Is(err, errBroken) && pause(ctx):
			case err == nil:
				return
			default:
				if ctx.Err() != nil {
					err = context.Cause(ctx)
				}
				yield(contracts.Event{}, err)
				return
			}
		}
	}
}

var errBroken = errors.New("the connection broke")

// pause keeps a server that hangs up at once from being called in a tight loop.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(100 * time.Millisecond):
		return true
	case <-ctx.Done():
		return false
	}
}

func (c *Client) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	//nolint:bodyclose // The library closes it, and leaves a copy of its start to read.
	socket, response, err := websocket.Dial(ctx, c.url+"/v1/subscribe", &websocket.DialOptions{HTTPClient: c.HTTP, HTTPHeader: c.header()})
	switch {
	case err == nil:
		socket.SetReadLimit(maxFrameBytes)
		return socket, nil
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		return nil, c.refusal(response)
	}
	return nil, c.unreachable(err)
}

// listen yields one connection's events, and keeps request at the place to resume from.
// It returns nil once the caller wants no more.
func listen(ctx context.Context, socket *websocket.Conn, request *contracts.SubscriptionRequest, yield func(contracts.Event, error) bool) error {
	defer func() { _ = socket.CloseNow() }()
	if wsjson.Write(ctx, socket, request) != nil {
		return errBroken
	}
	for {
		var events []contracts.Event
		if wsjson.Read(ctx, socket, &events) != nil {
			return errBroken
		}
		for _, event := range events {
			if event.Type == contracts.EventError {
				refusal, err := contracts.DataOf[contracts.SubscriptionError](event)
				if err != nil {
					return err
				}
				return contracts.Problemf(refusal.Code, "%s", refusal.Message)
			}
			if request.After = &event.Seq; !yield(event, nil) {
				return nil
			}
		}
	}
}
