package hosted

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/internal/sandbox"
)

const (
	// wakeAttempts allows for a provider that pauses a machine just after saying that it runs, and for a stream that breaks at once.
	wakeAttempts = 3
	exitTimeout  = 5 * time.Second
)

// Attach resumes the machine, and keeps it running for as long as the connection is open.
func (d *Driver) Attach(ctx context.Context, handle sandbox.Handle) (net.Conn, error) {
	id, unlock, err := d.find(ctx, handle)
	if err != nil {
		return nil, err
	}
	defer unlock()
	d.stopped.Delete(id)
	conn, err := d.wake(ctx, id, connectVerb)
	if err != nil {
		return nil, err
	}
	return d.lease(conn, id), nil
}

// wake resumes a machine, and runs a verb of the guest in it. Resuming again also tells a machine that has gone just now from one that has failed.
func (d *Driver) wake(ctx context.Context, id string, verb verb) (net.Conn, error) {
	return backoff.Retry(ctx, func() (net.Conn, error) {
		if err := d.config.Provider.Resume(ctx, id, d.config.Lease); err != nil {
			return nil, backoff.Permanent(err)
		}
		return d.runGuest(ctx, id, verb)
	}, backoff.WithMaxTries(wakeAttempts))
}

// Suspend ends the processes first, since a provider may keep them through a pause. For that it wakes a machine that the provider has frozen.
func (d *Driver) Suspend(ctx context.Context, handle sandbox.Handle) error {
	id, unlock, err := d.find(ctx, handle)
	if err != nil {
		return UnlessGone(err)
	}
	defer unlock()
	machine, err := d.config.Provider.Inspect(ctx, id)
	if _, stopped := d.stopped.Load(id); err != nil || (machine.Paused && (stopped || !machine.Frozen)) {
		return UnlessGone(err)
	}
	conn, stopping := d.wake(ctx, id, stopVerb)
	if errors.Is(stopping, sandbox.ErrGone) {
		return nil
	} else if stopping == nil {
		// The command itself would be paused if it had not ended.
		_ = conn.SetReadDeadline(time.Now().Add(exitTimeout))
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
	// It is paused all the same, so that it costs nothing.
	if err := d.config.Provider.Pause(ctx, id); err != nil {
		return UnlessGone(err)
	}
	if stopping != nil {
		return fmt.Errorf("the sandbox is paused, but its processes may go on when it is resumed: %w", stopping)
	}
	d.stopped.Store(id, true)
	return nil
}
