package kernel_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/foundry-agents/foundry/internal/check"
)

// wire is a loopback proxy between a node and PostgreSQL, for a test to hold up and cut.
type wire struct {
	url string
	// turnedAway reports connections that were tried during an outage.
	turnedAway chan struct{}

	mu    sync.Mutex
	trap  *trap
	alive context.Context // ends with an outage
	cut   context.CancelFunc
}

// trap catches the next message to the database that holds its marker.
type trap struct {
	*gate
	marker     []byte
	loseAnswer bool
}

func newWire(t *testing.T, url string) *wire {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	check.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	w := &wire{
		url:        fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", config.User, listener.Addr(), config.Database),
		turnedAway: make(chan struct{}),
	}
	w.mend()

	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { w.carry(client, config) })
		}
	})
	t.Cleanup(func() {
		listener.Close()
		w.sever()
		running.Wait()
	})
	return w
}

// holdCommit keeps the next commit that mentions marker from ending until the gate opens.
func (w *wire) holdCommit(marker string) *gate { return w.set(marker, false) }

// loseAnswer lets the next commit that mentions marker succeed. Its answer
// waits at the gate, and when that opens the connection is cut instead.
func (w *wire) loseAnswer(marker string) *gate { return w.set(marker, true) }

func (w *wire) set(marker string, loseAnswer bool) *gate {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trap = &trap{gate: newGate(), marker: []byte(marker), loseAnswer: loseAnswer}
	return w.trap.gate
}

func (w *wire) spring(message []byte) (sprung *trap) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.trap != nil && bytes.Contains(message, w.trap.marker) {
		sprung, w.trap = w.trap, nil
	}
	return sprung
}

// sever cuts all connections, and turns new ones away until mend.
func (w *wire) sever() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cut()
}

func (w *wire) mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.alive, w.cut = context.WithCancel(context.Background())
}

func (w *wire) carry(client net.Conn, config *pgconn.Config) {
	defer client.Close()
	w.mu.Lock()
	ctx, cancel := context.WithCancel(w.alive)
	w.mu.Unlock()
	defer cancel()

	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	server, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		select {
		case w.turnedAway <- struct{}{}:
		default:
		}
		return
	}
	context.AfterFunc(ctx, func() { client.Close(); server.Close() })

	var (
		doomed  atomic.Pointer[trap]
		answers sync.WaitGroup
	)
	answers.Go(func() {
		defer cancel()
		forward(ctx, client, server, 1, func(message []byte) (pass bool) {
			trap := doomed.Load()
			if readyForQuery := message[0] == 'Z'; trap != nil && readyForQuery {
				_ = trap.pass(ctx)
				cancel()
			}
			return trap == nil
		})
	})
	forward(ctx, server, client, 0, func(message []byte) (pass bool) {
		trap := w.spring(message)
		if trap != nil && !trap.loseAnswer {
			return trap.pass(ctx) == nil
		}
		doomed.CompareAndSwap(nil, trap)
		return true
	})
	cancel()
	answers.Wait()
}

// forward copies the messages that filter passes. Each is a type byte, a length
// and a body, but a client's first has no type: typeBytes is that of the first.
// Nothing follows a cut, though the sockets close a moment later: TCP leaves no gaps.
func forward(ctx context.Context, to io.Writer, source io.Reader, typeBytes int, filter func(message []byte) (pass bool)) {
	for from := bufio.NewReader(source); ctx.Err() == nil; typeBytes = 1 {
		header, err := from.Peek(typeBytes + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeBytes+int(binary.BigEndian.Uint32(header[typeBytes:])))
		if _, err := io.ReadFull(from, message); err != nil {
			return
		}
		if !filter(message) {
			continue
		}
		if _, err := to.Write(message); err != nil {
			return
		}
	}
}
