package hub

import (
	"context"
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/contracts"
)

const (
	// A request beyond maxRequestBytes gets an error, and one beyond maxFrameBytes ends the connection.
	maxRequestBytes = 4 << 10
	maxFrameBytes   = 1 << 20
	// heartbeat is the time between two pings, and how long a peer has to answer one or to take more of a frame.
	heartbeat = 25 * time.Second
	// closeGrace is how long a peer has to take the news that its connection ends.
	closeGrace = time.Second
)

// The states of a connection's worker.
const (
	resting int32 = iota
	working
	// recalled is a worker that was woken while it worked, and so must look again.
	recalled
)

// connection is one websocket. While it is idle it has only a goroutine that
// waits for requests. A second one, its worker, exists while there is something
// to do. That alone handles the requests and sends the events, so a snapshot and
// the events after it cannot change places.
type connection struct {
	hub    *Hub
	viewer Viewer
	wire   wire
	socket *websocket.Conn

	// ctx ends with the connection. The socket's calls do not take it, since the library pays for one on every frame.
	ctx    context.Context
	cancel context.CancelFunc

	requests chan []byte
	worker   atomic.Int32
	// doubted has the worker look for quiet subscriptions whose era is over.
	doubted atomic.Bool
	// subscriptions are the worker's.
	subscriptions []*subscription
}

// Serve upgrades a request, and returns while the connection goes on, so that
// net/http's memory for the request is freed. The caller has checked its origin.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, viewer Viewer) {
	c := &connection{hub: h, viewer: viewer, requests: make(chan []byte, 1)}
	var err error
	if c.socket, err = websocket.Accept(upgrade{ResponseWriter: w, wire: &c.wire}, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err != nil {
		return
	}
	c.socket.SetReadLimit(maxFrameBytes)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	err = h.admit(c)
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		c.turnAway(problem)
	} else if err != nil {
		c.close(websocket.StatusServiceRestart, "resume later")
	} else {
		go c.run()
	}
}

// turnAway ends a connection that should not come back as it is. It gives its
// reason on the socket, since a browser hides the answer to a handshake from the page.
func (c *connection) turnAway(problem *contracts.Problem) {
	f := newFrame()
	defer f.recycle()
	f.add(errorEvent("", problem))
	// A peer that has left needs no reason. The first frame of a socket fits its buffer, and the heartbeat bounds a later one.
	_ = c.send(f)
	c.close(websocket.StatusPolicyViolation, string(problem.Code))
}

// run reads requests until the connection ends, and leaves the cleaning up to the worker.
func (c *connection) run() {
	stop := context.AfterFunc(c.hub.closing, func() { c.close(websocket.StatusServiceRestart, "resume later") })
	stopBeating := c.startHeartbeat()
	for c.readRequest() {
		c.wake()
	}
	stop()
	stopBeating()
	c.drop()
	c.wake()
}

// readRequest waits while the worker is behind, so that a peer cannot pile requests up.
func (c *connection) readRequest() bool {
	_, message, err := c.socket.Reader(context.Background())
	if err != nil {
		return false
	}
	request, err := io.ReadAll(io.LimitReader(message, maxRequestBytes+1))
	if err == nil && len(request) > maxRequestBytes {
		_, err = io.Copy(io.Discard, message)
	}
	if err != nil {
		return false
	}
	select {
	case c.requests <- request:
		return true
	case <-c.ctx.Done():
		return false
	}
}

// startHeartbeat drops a peer that answers no ping, or takes nothing of a frame, for a whole beat.
func (c *connection) startHeartbeat() (stop func()) {
	var (
		timer atomic.Pointer[time.Timer]
		seen  atomic.Uint32
	)
	timer.Store(time.AfterFunc(heartbeat, func() {
		// A ping would only wait behind a write that is under way.
		steps := c.wire.steps.Load()
		alive := seen.Swap(steps) != steps
		if steps%2 == 0 {
			ctx, cancel := context.WithTimeout(context.Background(), heartbeat)
			defer cancel()
			alive = c.socket.Ping(ctx) == nil
		}
		if !alive {
			c.hub.metrics.tooSlow.Inc()
			c.close(websocket.StatusTryAgainLater, "too slow; resume")
		} else if c.ctx.Err() == nil {
			timer.Load().Reset(heartbeat)
		}
	}))
	return func() { timer.Load().Stop() }
}

// close ends the connection with a code, if the peer takes that in time.
func (c *connection) close(code websocket.StatusCode, reason string) {
	defer time.AfterFunc(closeGrace, func() { _ = c.wire.Close() }).Stop()
	_ = c.socket.Close(code, reason)
	c.cancel()
}

func (c *connection) drop() {
	c.cancel()
	_ = c.socket.CloseNow()
}

// wake has the worker look for something to do. It never waits.
func (c *connection) wake() {
	if c.worker.Load() != recalled && c.worker.Swap(recalled) == resting {
		go c.work()
	}
}

func (c *connection) work() {
	for {
		c.worker.Store(working)
		if c.ctx.Err() != nil {
			// The worker never rests again, and so is never started again.
			c.unsubscribeAll()
			c.hub.release(c)
			return
		}
		more, err := c.turn()
		if err != nil {
			c.fail(err)
		} else if !more && c.worker.CompareAndSwap(working, resting) {
			return
		}
	}
}

func (c *connection) fail(err error) {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		c.turnAway(problem)
		return
	}
	c.hub.Log.Debug("a subscriber is told to resume", "error", err)
	c.close(websocket.StatusTryAgainLater, "resume later")
}

// turn handles a request if there is one, and sends one frame. So a long catch-up holds up no request.
func (c *connection) turn() (more bool, err error) {
	// The viewer's code runs here, beyond the reach of net/http's recovery.
	defer func() {
		if cause := recover(); cause != nil {
			c.hub.Log.Error("serving a subscriber panicked", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("a panic")
		}
	}()
	f := newFrame()
	defer f.recycle()
	select {
	case request := <-c.requests:
		err = c.handle(request, f)
	default:
	}
	if err == nil && c.doubted.Load() {
		err = c.settleDoubt(f)
	}
	if err == nil {
		more, err = c.gather(f)
	}
	if err == nil && !f.empty() {
		err = c.send(f)
	}
	return more, err
}

func (c *connection) send(f *frame) error {
	sent, err := c.wire.Write(f.finish())
	c.hub.metrics.frames.Inc()
	c.hub.metrics.bytes.Add(float64(sent))
	return err
}
