package client

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/contracts"
)

func portPath(task contracts.TaskID, port int) string {
	return pathOf("/v1/tasks/%s", task) + fmt.Sprint("/ports/", port)
}

// CreatePreview makes a link to what a port in a task's sandbox serves.
func (c *Client) CreatePreview(ctx context.Context, task contracts.TaskID, port int, request contracts.PreviewRequest) (contracts.Preview, error) {
	return call[contracts.Preview](ctx, c, http.MethodPost, portPath(task, port)+"/preview", request)
}

// PortConn is a TCP connection to a port in a sandbox. It takes one reader and one writer at a time.
type PortConn struct {
	ctx    context.Context
	line   line
	unread []byte
	ended  bool
}

// DialPort connects to a port in a task's sandbox, which it wakes if need be. The connection ends with ctx at the latest.
func (c *Client) DialPort(ctx context.Context, task contracts.TaskID, port int) (*PortConn, error) {
	return persist(ctx, requestPatience, false, c.OnRetry, func() (*PortConn, error) {
		l, _, err := c.dialLine(ctx, portPath(task, port)+"/socket")
		if err != nil {
			return nil, err
		}
		return &PortConn{ctx: ctx, line: l}, nil
	})
}

// Read returns [io.EOF] only if the program has ended its side in order.
func (p *PortConn) Read(buffer []byte) (int, error) {
	for len(p.unread) == 0 {
		if p.ended {
			return 0, io.EOF
		}
		data, signal, err := p.line.next(p.ctx)
		if err != nil {
			return 0, err
		}
		p.unread, p.ended = data, signal.EOF
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *PortConn) Write(data []byte) (int, error) { return p.line.write(p.ctx, data) }

// CloseWrite tells the program that nothing more comes. It may go on answering.
func (p *PortConn) CloseWrite() error { return p.line.signal(p.ctx, contracts.Signal{EOF: true}) }

// Close ends both directions, after what has been written.
func (p *PortConn) Close() error { return p.line.conn.Close(websocket.StatusNormalClosure, "") }
