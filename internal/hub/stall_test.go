package hub_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

// valve stands for a peer that has stopped reading, and whose buffers are full:
// while it is shut, the server's writes block.
type valve struct {
	net.Listener
	shut            atomic.Bool
	blocked, opened chan struct{}
}

func (v *valve) Accept() (net.Conn, error) {
	conn, err := v.Listener.Accept()
	if err != nil {
		return nil, err
	}
	closed := make(chan struct{})
	return &valved{Conn: conn, valve: v, closed: closed, close: sync.OnceFunc(func() { close(closed) })}, nil
}

type valved struct {
	net.Conn
	valve  *valve
	closed chan struct{}
	close  func()
}

func (c *valved) Write(p []byte) (int, error) {
	if c.valve.shut.CompareAndSwap(true, false) {
		close(c.valve.blocked)
		select {
		case <-c.valve.opened:
		case <-c.closed:
		}
	}
	return c.Conn.Write(p)
}

func (c *valved) Close() error {
	defer c.close()
	return c.Conn.Close()
}

// stall returns a subscriber to which the hub is stuck writing event 1, and the way to free it.
func (s *server) stall(t *testing.T, topic contracts.Topic) (c *client, free func()) {
	t.Helper()
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.Serve(w, r, s) }))
	v := &valve{Listener: web.Listener, blocked: make(chan struct{}), opened: make(chan struct{})}
	web.Listener = v
	web.Start()
	t.Cleanup(web.Close)

	c = dial(t, web.URL)
	c.subscribe(topic)
	v.shut.Store(true)
	s.publish(t, topic, 1)
	finish(t, "the hub to write", func() { <-v.blocked })
	return c, func() { close(v.opened) }
}

func TestAStalledReaderDelaysNobodyAndMissesNothing(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	stalled, free := s.stall(t, task)
	lively := s.connect(t)
	lively.subscribe(task)

	// Far more goes by than the hub keeps in memory.
	const last = 20
	for seq := int64(2); seq <= last; seq++ {
		events, err := s.store(t.Context(), task, 1, 64<<10)
		check.NoError(t, err)
		finish(t, "Publish", func() { s.Publish(task, seq, events) })
		lively.wantEvents(task, seq, seq)
	}

	free()
	stalled.wantEvents(task, 1, last)
	stalled.sync()
}

func TestCloseTellsClientsToComeBack(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	c := s.connect(t)
	c.subscribe(task)

	var closing sync.WaitGroup
	closing.Go(s.Close)

	c.wantClose(websocket.StatusServiceRestart)
	finish(t, "Close", closing.Wait)
	s.connect(t).wantClose(websocket.StatusServiceRestart)
}

func TestCloseDropsAStalledPeer(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	stalled, _ := s.stall(t, task)

	finish(t, "Close", s.Close)

	if frame, err := stalled.readFrame(); err == nil {
		t.Errorf("the connection lives on, and brings %q", frame)
	}
}

func TestCloseEndsASnapshotThatHangs(t *testing.T) {
	t.Parallel()
	hanging := make(chan struct{})
	s := newServer(t, func(s *server) {
		s.onSnapshot = func(ctx context.Context, _ contracts.Topic) {
			close(hanging)
			<-ctx.Done()
		}
	})
	c := s.connect(t)
	c.send(`{"op":"subscribe","topic":%q}`, task)
	// With a request in line, the hub reads no further, and cannot see the connection end.
	c.unsubscribe(other)
	finish(t, "the snapshot to begin", func() { <-hanging })

	var closing sync.WaitGroup
	closing.Go(s.Close)

	c.wantClose(websocket.StatusServiceRestart)
	finish(t, "Close", closing.Wait)
}
