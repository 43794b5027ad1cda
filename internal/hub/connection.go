package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

const (
	// MaxTopics bounds the subscriptions of one connection.
	MaxTopics = 1000
	// maxRequestBytes bounds a frame from a client.
	maxRequestBytes = 4096
	// catchUpEvents bounds one read of the log.
	catchUpEvents = 1000
	// A peer that takes no frame, or answers no ping, for this long is dropped.
	peerTimeout = 30 * time.Second
	pingEvery   = 30 * time.Second
	// closeGrace is how long a peer has to take the news that the hub is closing.
	closeGrace = time.Second
)

// connection is one websocket. One goroutine handles its requests and sends its
// events, so a snapshot and the events after it cannot change places.
type connection struct {
	hub           *Hub
	socket        *websocket.Conn
	viewer        Viewer
	wake          chan struct{}
	subscriptions map[contracts.Topic]*subscription
}

type subscription struct {
	topic *topic
	// seq is that of the last event that the subscriber has.
	seq int64
}

// Serve upgrades a request, and serves the connection until either side ends it.
// A browser on another origin is refused.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, viewer Viewer) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(maxRequestBytes)

	h.mu.Lock()
	if h.closing.Err() == nil {
		h.connections.Add(1)
		defer h.connections.Done()
	}
	h.mu.Unlock()

	// The end of ctx drops the connection without a word, so it comes after the close frame.
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	defer context.AfterFunc(h.closing, func() {
		defer cancel()
		defer time.AfterFunc(closeGrace, cancel).Stop()
		_ = socket.Close(websocket.StatusServiceRestart, "resume later")
	})()

	c := &connection{hub: h, socket: socket, viewer: viewer, wake: make(chan struct{}, 1), subscriptions: map[contracts.Topic]*subscription{}}
	defer c.unsubscribeAll()
	requests := make(chan []byte)
	go func() { defer cancel(); c.read(ctx, requests) }()
	go func() { defer cancel(); c.ping(ctx) }()

	if err := c.serve(ctx, requests); ctx.Err() == nil {
		h.log.Debug("a subscriber is told to resume", "error", err)
		_ = socket.Close(websocket.StatusTryAgainLater, "resume later")
	}
}

func (c *connection) read(ctx context.Context, requests chan<- []byte) {
	for {
		_, request, err := c.socket.Read(ctx)
		if err != nil {
			return
		}
		select {
		case requests <- request:
		case <-ctx.Done():
			return
		}
	}
}

func (c *connection) ping(ctx context.Context) {
	for ticks := time.Tick(pingEvery); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		pingCtx, cancel := context.WithTimeout(ctx, peerTimeout)
		err := c.socket.Ping(pingCtx)
		cancel()
		if err != nil {
			return
		}
	}
}

func (c *connection) serve(ctx context.Context, requests <-chan []byte) (err error) {
	for err == nil {
		select {
		case request := <-requests:
			err = c.handle(ctx, request)
		case <-c.wake:
			err = c.flush(ctx)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// handle answers a bad request with an error event, and leaves the other subscriptions alone.
func (c *connection) handle(ctx context.Context, frame []byte) error {
	var request contracts.SubscriptionRequest
	err := json.Unmarshal(frame, &request)
	switch {
	case err != nil:
		err = contracts.Problemf(contracts.CodeInvalid, `a request is JSON such as {"op":"subscribe","topic":"task:ID"}: %v`, err)
	case request.Op == contracts.OpSubscribe:
		err = c.subscribe(ctx, request)
	case request.Op == contracts.OpUnsubscribe:
		c.unsubscribe(request.Topic)
	default:
		err = contracts.Problemf(contracts.CodeInvalid, "op is %q, and must be subscribe or unsubscribe", request.Op)
	}
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok {
		return err
	}
	c.unsubscribe(request.Topic)
	data, _ := json.Marshal(contracts.SubscriptionError{Code: problem.Code, Message: problem.Detail})
	return c.send(ctx, encode(contracts.Event{Topic: request.Topic, Type: contracts.EventError, Time: time.Now().UTC(), Data: data}))
}

// subscribe joins the topic before it reads the database, so that no event can fall between the two.
func (c *connection) subscribe(ctx context.Context, request contracts.SubscriptionRequest) error {
	name := request.Topic
	c.unsubscribe(name)
	switch {
	case len(c.subscriptions) >= MaxTopics:
		return contracts.Problemf(contracts.CodeTooLarge, "a connection follows at most %d topics", MaxTopics)
	case request.After != nil && *request.After < 0:
		return contracts.Problemf(contracts.CodeInvalid, "after is a seq, and cannot be negative")
	case strings.ContainsRune(string(name), 0):
		// The database would fail on it, and that ends the whole connection.
		return contracts.Problemf(contracts.CodeInvalid, "a topic cannot hold a NUL")
	}
	if err := c.viewer.Authorize(ctx, name); err != nil {
		return err
	}
	s := &subscription{topic: c.hub.join(name, c.wake)}
	c.subscriptions[name] = s
	defer signal(c.wake)

	if request.After != nil {
		head, err := eventlog.Head(ctx, c.hub.db, name)
		// A cursor beyond the log is from another database, and only a snapshot can mend that.
		if err != nil || *request.After <= head {
			s.seq = *request.After
			s.topic.advance(head, nil)
			return err
		}
	}
	data, seq, err := c.viewer.Snapshot(ctx, name)
	if err != nil {
		return err
	}
	s.seq = seq
	return c.send(ctx, encode(contracts.Event{Topic: name, Seq: seq, Type: contracts.EventSnapshot, Time: time.Now().UTC(), Data: data}))
}

func (c *connection) unsubscribe(name contracts.Topic) {
	if s, ok := c.subscriptions[name]; ok {
		c.hub.leave(s.topic, c.wake)
		delete(c.subscriptions, name)
	}
}

func (c *connection) unsubscribeAll() {
	for name := range c.subscriptions {
		c.unsubscribe(name)
	}
}

// flush sends each topic's next events. A long catch-up takes turns with the others and with requests.
func (c *connection) flush(ctx context.Context) error {
	for name, s := range c.subscriptions {
		events, behind := s.topic.after(s.seq)
		if !behind {
			continue
		}
		if events == nil {
			stored, err := eventlog.After(ctx, c.hub.db, name, s.seq, catchUpEvents)
			if err != nil {
				return err
			}
			if len(stored) == 0 {
				return errors.New("the event log has lost its end")
			}
			events = encode(stored...)
			signal(c.wake)
		}
		if err := c.send(ctx, events); err != nil {
			return err
		}
		s.seq += int64(len(events))
	}
	return nil
}

func (c *connection) send(ctx context.Context, events [][]byte) error {
	ctx, cancel := context.WithTimeout(ctx, peerTimeout)
	defer cancel()
	frame := append(append([]byte{'['}, bytes.Join(events, []byte{','})...), ']')
	return c.socket.Write(ctx, websocket.MessageText, frame)
}
