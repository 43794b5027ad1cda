package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// The pause before a server that died is started again. It grows until one has lasted for the longest.
const (
	firstRestartDelay   = 100 * time.Millisecond
	longestRestartDelay = 5 * time.Second
)

// ErrNoStart marks the failure of a cluster that is there, and whose programs are.
var ErrNoStart = errors.New("start PostgreSQL")

// Server is a running PostgreSQL of Foundry's own.
type Server struct {
	url  string
	stop func() error
}

// Start runs PostgreSQL in dir, creating the cluster if there is none, and
// returns once it accepts connections. ctx bounds only the start; the server
// runs until [Server.Stop]. As root, it runs as an unprivileged user.
//
// The caller must have dir to itself: a server found running there is taken for
// an orphan, and stopped.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, &cluster{dir: dir, log: log})
}

// StartDisposable is like [Start], for data that need not survive a crash of
// the machine: nothing is flushed to disk.
func StartDisposable(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, &cluster{dir: dir, log: log, disposable: true})
}

func start(ctx context.Context, c *cluster) (*Server, error) {
	if err := c.prepare(ctx); err != nil {
		return nil, fmt.Errorf("set up PostgreSQL: %w", err)
	}
	first, err := c.launch(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoStart, err)
	}

	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	go func() { stopped <- supervise(lifetime, c, first) }()
	return &Server{
		url: c.url(),
		stop: sync.OnceValue(func() error {
			cancel()
			if err := errors.Join(<-stopped, c.removeSocketDir()); err != nil {
				return fmt.Errorf("stop PostgreSQL: %w", err)
			}
			return nil
		}),
	}, nil
}

// URL is the server's address for [Open]. It holds no secret, and stays valid
// when the server is restarted.
func (s *Server) URL() string { return s.url }

// Stop ends open connections and shuts the server down. Later calls return the
// result of the first.
func (s *Server) Stop() error { return s.stop() }

// supervise keeps a server running until ctx ends, and then stops it.
func supervise(ctx context.Context, c *cluster, running *process) error {
	delays := backoff.ExponentialBackOff{InitialInterval: firstRestartDelay, Multiplier: 2, MaxInterval: longestRestartDelay}
	for {
		since := time.Now()
		select {
		case <-ctx.Done():
			return running.stop()
		case <-running.exited:
		}
		c.log.ErrorContext(ctx, "PostgreSQL stopped, and is being started again", "error", running.failure())
		if time.Since(since) > longestRestartDelay {
			delays.Reset()
		}
		if running = c.relaunch(ctx, &delays); running == nil {
			return nil
		}
		c.log.InfoContext(ctx, "PostgreSQL is running again")
	}
}

// relaunch returns nil only if ctx ends first.
func (c *cluster) relaunch(ctx context.Context, delays backoff.BackOff) *process {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(delays.NextBackOff()):
		}
		running, err := c.launch(ctx)
		if err == nil || ctx.Err() != nil {
			return running
		}
		c.log.ErrorContext(ctx, "PostgreSQL did not start", "error", err)
	}
}
