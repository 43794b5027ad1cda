package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/hashicorp/yamux"
	"golang.org/x/net/netutil"

	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/outage"
)

const (
	// linkAttempts is how often a guest may fail its handshake in a row.
	linkAttempts = 4
	// maxGatewayConns bounds what one sandbox can make the server hold. It is above what the gateway's proxy takes.
	maxGatewayConns = 160
	maxHeaderBytes  = 64 << 10
	// maxStreams is above what a guest has open, with a full backlog and its commands.
	maxStreams = 512
)

var (
	errClosed = errors.New("the server is shutting down")
	// errOlderGuest is what a guest means by 404, which none of its routes answers.
	errOlderGuest = errors.New("the sandbox's guest is of an earlier release, and cannot do this; after `foundry task suspend` the sandbox starts with the present one")
)

// link is one connection to a guest, with HTTP running both ways over it.
type link struct {
	sandbox *Sandbox
	session *yamux.Session
	client  *http.Client
	guest   guestapi.Welcome
	// env is what every command gets beyond the guest's own environment.
	env       []string
	admission Admission
	// relayed says that the session leads to the sandbox's host, which serves the gateway and watches the guest.
	relayed bool
	// tunnels has a mark for each open [Tunnel].
	tunnels chan struct{}
	// started says that the task's start script has run on this guest.
	started atomic.Bool
	// startedAt is when this link learned that, in Unix milliseconds.
	startedAt atomic.Int64
	// networked says that the guest has been sent the [Environment]'s network.
	networked atomic.Bool
}

// connect returns the sandbox's link, after making one if it has none that works.
func (s *Sandbox) connect(ctx context.Context) (*link, error) {
	return s.connectBy(ctx, s.dialAnywhere)
}

func (s *Sandbox) connectBy(ctx context.Context, dial func(context.Context) (*link, error)) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// After a pause, a link may lead to a sandbox that has been rebuilt elsewhere.
	if peers := s.pool.config.Peers; peers != nil {
		if err := peers.AwaitTouch(ctx); err != nil {
			return nil, err
		}
	}
	unlock, err := s.lockLink(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if l := s.link.Load(); l != nil && !l.session.IsClosed() {
		return l, nil
	}
	if s.pool.closed.Load() {
		return nil, errClosed
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = 100 * time.Millisecond
	l, err := backoff.Retry(ctx, func() (*link, error) { return dial(ctx) }, backoff.WithBackOff(pauses), backoff.WithMaxTries(linkAttempts))
	if err != nil {
		return nil, err
	}
	s.link.Store(l)
	// Closing the pool does not see a link that is still being made.
	if s.pool.closed.Load() {
		s.Unlink()
		return nil, errClosed
	}
	// These are the link's own work, and must not carry the claim of whoever has made it.
	go s.releaseOverdue(context.Background(), l)
	if !l.relayed {
		go s.watch(context.Background(), l)
	}
	return l, nil
}

// lockLink keeps others from finding or making a link, until unlock is called.
func (s *Sandbox) lockLink(ctx context.Context) (unlock func(), _ error) {
	select {
	case s.linking <- struct{}{}:
		return func() { <-s.linking }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Unlink drops the sandbox's link. Whoever needs it next makes another.
func (s *Sandbox) Unlink() {
	if l := s.link.Swap(nil); l != nil {
		_ = l.session.Close()
	}
}

// dial links to the guest itself, given the answer to a request for that.
func (s *Sandbox) dial(ctx context.Context, admission Admission, err error) (*link, error) {
	config := s.pool.config
	if admission.Gone {
		err = ErrGone
	}
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	if !s.pool.isHost(admission) {
		return nil, errMoved
	}
	driver, err := s.pool.Driver(admission.Provider)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	handle := Handle{ID: s.id, ExternalID: admission.ExternalID}
	if admission.Restart {
		if err = driver.Suspend(ctx, handle); err == nil {
			err = config.Restarted(ctx, s.id)
		}
		if err != nil {
			return nil, backoff.Permanent(err)
		}
	}
	conn, err := driver.Attach(ctx, handle)
	if errors.Is(err, ErrGone) && config.Lost != nil {
		err = cmp.Or(config.Lost(ctx, s.id, admission.Epoch), err)
	}
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	welcome, err := greet(ctx, conn, admission.Epoch)
	if err != nil {
		_ = conn.Close()
		return nil, outage.Mark(fmt.Errorf("the sandbox's guest does not answer: %w", err))
	}
	session, err := yamux.Client(conn, guestapi.Multiplexing())
	if err != nil {
		_ = conn.Close()
		return nil, err
	}

	gateway := &http.Server{
		Handler: config.Gateway(admission.Task), ReadHeaderTimeout: time.Minute, IdleTimeout: time.Minute,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug),
	}
	// Serving ends with the session.
	go func() {
		_ = gateway.Serve(netutil.LimitListener(wary{guestapi.Listener{Session: session}}, maxGatewayConns))
	}()
	return s.newLink(session, welcome, admission), nil
}

func (s *Sandbox) newLink(session *yamux.Session, guest guestapi.Welcome, admission Admission) *link {
	l := &link{
		sandbox: s, admission: admission, tunnels: make(chan struct{}, maxTunnels), session: session, guest: guest, env: environment(guest, s.pool.config.Redirects),
	}
	l.client = &http.Client{
		Transport: &http.Transport{
			// A stream costs next to nothing, and one that is not reused cannot be found stale.
			DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeaderBytes,
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return l.open(ctx) },
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return l
}

// wary drops the link of a guest that leaves its side of streams open. The
// multiplexer goes on buffering for those after the server has closed them.
type wary struct{ guestapi.Listener }

func (w wary) Accept() (net.Conn, error) {
	if w.NumStreams() > maxStreams {
		return nil, errors.Join(errors.New("the sandbox's guest holds too many streams"), w.Close())
	}
	return w.Listener.Accept()
}

func greet(ctx context.Context, conn net.Conn, epoch int64) (guestapi.Welcome, error) {
	ctx, cancel := context.WithTimeout(ctx, guestapi.HandshakeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := guestapi.WriteGreeting(conn, guestapi.Hello{Version: guestapi.Version, Epoch: epoch}); err != nil {
		return guestapi.Welcome{}, err
	}
	welcome, err := guestapi.ReadGreeting[guestapi.Welcome](conn)
	switch {
	case err != nil:
		return welcome, err
	case welcome.Refusal != "":
		return welcome, errors.New(welcome.Refusal)
	case welcome.Version > guestapi.Version:
		return welcome, fmt.Errorf("it speaks protocol %d, and this server only %d; upgrade Foundry", welcome.Version, guestapi.Version)
	case welcome.BootID == "":
		return welcome, errors.New("it has no boot id")
	}
	return welcome, nil
}
