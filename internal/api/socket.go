package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/hub"
)

const (
	// maxSocketMessageBytes is above what anybody pastes.
	maxSocketMessageBytes = 1 << 20
	farewellTimeout       = 5 * time.Second
)

// errLeft means that a socket's client has gone.
var errLeft = errors.New("the client has left")

func socketOperation(path, id, summary, description string) huma.Operation {
	return answering(http.StatusSwitchingProtocols, operation(http.MethodGet, path, id, summary),
		"A websocket whose binary messages are bytes, and whose text messages are `Signal`s. "+description)
}

// socket is the websocket of a terminal or a port. It has no pings, whose answers would wait
// behind bytes that a program is slow to take. TCP's keep-alive finds a peer that has vanished.
type socket struct {
	// ctx is never cancelled, since the library would then drop the connection before its last signal.
	ctx  context.Context
	conn *websocket.Conn
}

// serveSocket upgrades first and runs serve after, since a browser hides the answer
// to a handshake from the page. [api.identify] has checked the origin.
func (a *api) serveSocket(c call, serve func(context.Context, socket) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(response huma.Context) {
		r, w := humago.Unwrap(response)
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
		if err != nil {
			return
		}
		conn.SetReadLimit(maxSocketMessageBytes)
		s := socket{ctx: context.WithoutCancel(r.Context()), conn: conn}
		ctx, end := a.whileMember(s.ctx, c.era, c.TokenID, c.scope.Task)
		var helpers sync.WaitGroup
		defer helpers.Wait()
		helpers.Go(func() { end(serve(ctx, s)) })
		helpers.Go(func() {
			end(every(ctx, contracts.HeartbeatInterval, func() error { return s.signal(contracts.Signal{}) }))
		})
		<-ctx.Done()
		s.close(context.Cause(ctx))
	}}
}

func every(ctx context.Context, interval time.Duration, do func() error) error {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			if err := do(); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// whileMember returns a context that ends, with a [*contracts.Problem] as its cause, when a token that
// could work in a task in some era no longer can. It goes on while the database is down.
func (a *api) whileMember(ctx context.Context, era *hub.Era, token contracts.TokenID, task contracts.TaskID) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		end(a.Hub.While(ctx, era, cmp.Or(a.Recheck, contracts.HeartbeatInterval), func(ctx context.Context) error {
			return a.checkMember(ctx, token, task)
		}))
	}()
	return ctx, end
}

func (a *api) checkMember(ctx context.Context, token contracts.TokenID, task contracts.TaskID) error {
	principal, err := a.guard.Holder(ctx, token)
	if err == nil {
		_, err = a.guard.Authorize(ctx, principal, contracts.RoleMember, access.Resource{Kind: access.Task, Ref: string(task)})
	}
	return err
}

func (s socket) close(cause error) {
	defer s.conn.CloseNow()
	problem, refused := errors.AsType[*contracts.Problem](cause)
	if refused {
		ctx, cancel := context.WithTimeout(s.ctx, farewellTimeout)
		defer cancel()
		if wsjson.Write(ctx, s.conn, contracts.Signal{Problem: problem}) != nil {
			return
		}
	}
	// A peer that does not answer has been told all there is.
	_ = s.conn.Close(websocket.StatusNormalClosure, "")
}

func (s socket) Write(data []byte) (int, error) {
	if s.conn.Write(s.ctx, websocket.MessageBinary, data) != nil {
		return 0, errLeft
	}
	return len(data), nil
}

func (s socket) signal(signal contracts.Signal) error {
	if wsjson.Write(s.ctx, s.conn, signal) != nil {
		return errLeft
	}
	return nil
}

// receive hands each message to one of two functions, until the client leaves. Their errors
// are dropped: they mean that the guest has closed its side, and what it said last tells why.
func (s socket) receive(take func([]byte) (int, error), obey func(contracts.Signal) error) error {
	for {
		kind, data, err := s.conn.Read(s.ctx)
		if err != nil {
			return errLeft
		}
		if kind == websocket.MessageBinary {
			_, _ = take(data)
			continue
		}
		var signal contracts.Signal
		if json.Unmarshal(data, &signal) != nil {
			return invalid(`a text message is a signal in JSON, such as {"size":{"columns":80,"rows":24}}; send bytes as binary messages`)
		}
		_ = obey(signal)
	}
}
