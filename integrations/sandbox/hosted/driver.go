package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const (
	defaultLease  = 15 * time.Minute
	createTimeout = 5 * time.Minute
	// requestTimeout bounds a request that has no caller to do so.
	requestTimeout = time.Minute
)

// Config is what a driver is made from.
type Config struct {
	Provider Provider
	// Owner sets this installation's machines apart from all others of the same account.
	Owner string
	// Guest is the path of foundry-guest.
	Guest string
	// Lease is how long a machine runs on with no link. Zero means the default.
	Lease time.Duration
}

// Driver runs sandboxes on a provider's machines.
type Driver struct {
	config       Config
	locks        sandbox.Locks
	guestVersion func() string
	// stopped has as its keys the machines in which this driver has left no process, so that no sweep wakes them to look.
	stopped sync.Map
}

// New returns a driver. It makes no request until it is used.
func New(config Config) *Driver {
	config.Lease = cmp.Or(config.Lease, defaultLease)
	return &Driver{config: config, guestVersion: sync.OnceValue(func() string { return guestVersion(config.Guest) })}
}

// Check lists no machine, which shows that the service is there and takes the key.
func (d *Driver) Check(ctx context.Context) error {
	_, err := d.machines(ctx, "none")
	return err
}

// Notices implements [sandbox.Noticer].
func (d *Driver) Notices(context.Context) []string { return d.config.Provider.Notices() }

func (d *Driver) labels(id contracts.SandboxID) map[string]string {
	return map[string]string{OwnerLabel: d.config.Owner, SandboxLabel: string(id)}
}

// machines returns the ids of those that were made for a sandbox. There is one, unless the answer to a creation was lost.
func (d *Driver) machines(ctx context.Context, id contracts.SandboxID) (ids []string, _ error) {
	found, err := d.config.Provider.List(ctx, d.labels(id))
	for _, machine := range found {
		// A service that overlooked the filter would otherwise have others' machines deleted.
		if machine.Labels[OwnerLabel] == d.config.Owner && machine.Labels[SandboxLabel] == string(id) {
			ids = append(ids, machine.ID)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// Create has no use for a snapshot or an image: a machine starts from the provider's template.
func (d *Driver) Create(ctx context.Context, spec sandbox.Spec) (string, error) {
	unlock, err := d.locks.Lock(ctx, spec.ID)
	if err != nil {
		return "", err
	}
	defer unlock()
	if ids, err := d.machines(ctx, spec.ID); err != nil || len(ids) > 0 {
		return cmp.Or(ids...), err
	}
	limited, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	id, err := d.config.Provider.Create(limited, d.labels(spec.ID), d.config.Lease)
	if err == nil || errors.Is(context.Cause(ctx), context.Canceled) {
		// A cancelled Create is followed by another or by Destroy, which find the machine by its labels.
		return id, err
	}
	// It may exist all the same. One that cannot be deleted now, or appears later still, is left to the server's sweep.
	tidy, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	_ = d.deleteAll(tidy, spec.ID)
	return "", err
}

func (d *Driver) deleteAll(ctx context.Context, id contracts.SandboxID) error {
	ids, err := d.machines(ctx, id)
	for _, machine := range ids {
		err = errors.Join(err, UnlessGone(d.config.Provider.Delete(ctx, machine)))
	}
	return err
}

// UnlessGone returns an error, or nil if that is [sandbox.ErrGone].
func UnlessGone(err error) error {
	if errors.Is(err, sandbox.ErrGone) {
		return nil
	}
	return err
}

// find locks a sandbox, and returns its machine.
func (d *Driver) find(ctx context.Context, handle sandbox.Handle) (id string, unlock func(), err error) {
	if unlock, err = d.locks.Lock(ctx, handle.ID); err != nil || handle.ExternalID != "" {
		return handle.ExternalID, unlock, err
	}
	ids, err := d.machines(ctx, handle.ID)
	if len(ids) == 0 {
		unlock()
		return "", nil, cmp.Or(err, sandbox.ErrGone)
	}
	return ids[0], unlock, nil
}

// Destroy deletes the machine that the handle names, or else all that were made for its sandbox.
func (d *Driver) Destroy(ctx context.Context, handle sandbox.Handle) error {
	unlock, err := d.locks.Lock(ctx, handle.ID)
	if err != nil {
		return err
	}
	defer unlock()
	d.stopped.Delete(handle.ExternalID)
	if handle.ExternalID == "" {
		return d.deleteAll(ctx, handle.ID)
	}
	return UnlessGone(d.config.Provider.Delete(ctx, handle.ExternalID))
}

// List has a handle for each machine, so two for a sandbox whose creation was repeated before the first had ended.
func (d *Driver) List(ctx context.Context) (handles []sandbox.Handle, _ error) {
	found, err := d.config.Provider.List(ctx, map[string]string{OwnerLabel: d.config.Owner})
	for _, machine := range found {
		if id := machine.Labels[SandboxLabel]; id != "" && machine.Labels[OwnerLabel] == d.config.Owner {
			handles = append(handles, sandbox.Handle{ID: contracts.SandboxID(id), ExternalID: machine.ID})
		}
	}
	return handles, err
}
