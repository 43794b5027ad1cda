package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/foundry-agents/foundry/contracts"
)

// lines is a connection that begins with lines of JSON. Reading gives what follows them.
type lines struct {
	net.Conn
	rest    *bufio.Reader
	writing sync.Mutex
}

func linesOf(conn net.Conn) *lines { return &lines{Conn: conn, rest: bufio.NewReader(conn)} }

func (l *lines) Read(data []byte) (int, error) { return l.rest.Read(data) }

func readLine[T order | outcome | purpose](l *lines) (value T, _ error) {
	line, err := l.rest.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &value)
	}
	return value, err
}

func writeLine[T order | outcome | purpose](l *lines, value T) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return json.NewEncoder(l.Conn).Encode(value)
}

// ask sends an order to another node. Unless there is an error, the connection is still open.
func (p *Pool) ask(ctx context.Context, node contracts.NodeID, o order) (net.Conn, outcome, error) {
	dialed, err := p.config.Peers.Dial(ctx, node)
	if err != nil {
		return nil, outcome{}, fmt.Errorf("%w: %w", errUnanswered, err)
	}
	conn := linesOf(dialed)
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	o.Claim = p.claimOf(ctx)
	var answer outcome
	for err = writeLine(conn, o); err == nil; {
		if answer, err = readLine[outcome](conn); answer.Progress == nil {
			break
		}
		if o.progress != nil {
			o.progress(*answer.Progress)
		}
	}
	switch {
	case !stop() || err != nil:
		err = fmt.Errorf("%w: %w", errUnanswered, cmp.Or(err, ctx.Err()))
	case answer.Failure != nil:
		err = answer.Failure
	default:
		return conn, answer, nil
	}
	_ = conn.Close()
	return nil, answer, err
}

// Serve carries out the order of another node.
func (p *Pool) Serve(ctx context.Context, from net.Conn) {
	conn := linesOf(from)
	o, err := readLine[order](conn)
	if err != nil {
		return
	}
	if o.Verb == verbRelay {
		p.Open(o.ID).serveRelay(ctx, conn)
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	o.progress = func(line string) { _ = writeLine(conn, outcome{Progress: &line}) }
	done, err := p.carryOut(ctx, o)
	p.answer(ctx, conn, done, err)
}

// answer says nothing of a failure that comes from this node's own shutdown, so that the other waits for it or takes over.
func (p *Pool) answer(ctx context.Context, conn *lines, done outcome, err error) (sent bool) {
	if err != nil && (ctx.Err() != nil || p.closed.Load()) {
		return false
	}
	if err != nil {
		done.Failure = failureOf(err)
	}
	return writeLine(conn, done) == nil && err == nil
}
