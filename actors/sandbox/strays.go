package sandbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// creationPatience is how long the sweep waits for a creation that has begun since it looked.
const creationPatience = time.Second

// standing is what is to become of a machine that a provider lists.
type standing int

const (
	wanted standing = iota
	// A stranger's sandbox is one that this database has never heard of, or whose recorded machine is not there, or it is from after a backup.
	stranger
	// A leftover's sandbox should not exist.
	leftover
	// A double stands beside the machine that has been recorded for its sandbox, which may be on another node.
	double
)

func (d *Deps) standingOf(ctx context.Context, machine sandbox.Handle, listed []sandbox.Handle) (standing, error) {
	s, err := sandboxes.Get(ctx, d.DB, string(machine.ID))
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		var erased bool
		err = d.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM actors WHERE address = $1 AND erased)`, message.Sandbox.At(string(machine.ID))).Scan(&erased)
		if erased {
			return leftover, err
		}
		return stranger, err
	case err == nil && s.isBehind():
		return stranger, nil
	case err == nil && d.isReplaced(s, machine):
		return double, nil
	case err != nil, s.Status == contracts.SandboxCreating, s.Status == contracts.SandboxDestroying:
		return wanted, err
	case s.Status == contracts.SandboxFailed, s.Status == contracts.SandboxDestroyed:
		return leftover, nil
	case machine.ExternalID == "", s.ExternalID == "", machine.ExternalID == s.ExternalID:
		return wanted, nil
	case slices.Contains(listed, sandbox.Handle{ID: s.ID, ExternalID: s.ExternalID}):
		return double, nil
	}
	return stranger, nil
}

// isReplaced reports whether this node has a copy of a sandbox that another has taken over. Two nodes may use one Docker daemon, so a container is judged by its id.
func (d *Deps) isReplaced(s state, machine sandbox.Handle) bool {
	if d.Choose == nil || s.NodeID == d.Pool.Node() {
		return false
	}
	another := s.Status != contracts.SandboxCreating && machine.ExternalID != "" && machine.ExternalID != s.ExternalID
	return s.SandboxProviderID == contracts.SandboxProviderLocal || s.SandboxProviderID == contracts.SandboxProviderDocker && another
}

// Sweep destroys the machines of a provider that no sandbox needs. It only stops a stranger, which
// may hold the one copy of somebody's work, as after going back to an older backup.
func (d *Deps) Sweep(ctx context.Context, provider contracts.SandboxProviderID, driver sandbox.Driver) error {
	machines, err := driver.List(ctx)
	for _, machine := range machines {
		found, failure := d.standingOf(ctx, machine, machines)
		switch {
		case failure != nil, found == wanted:
		case found == stranger:
			d.Log.WarnContext(ctx, "a sandbox is unknown to this database, or is from after its backup; it is stopped, and its files are left for you to remove", "provider", provider, "sandbox", machine.ID)
			failure = driver.Suspend(ctx, machine)
		default:
			failure = d.destroyStray(ctx, provider, driver, machine, machines)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// destroyStray looks again while no creation can begin, since a retry would take the machine for its own.
func (d *Deps) destroyStray(ctx context.Context, provider contracts.SandboxProviderID, driver sandbox.Driver, machine sandbox.Handle, listed []sandbox.Handle) error {
	waiting, cancel := context.WithTimeout(ctx, creationPatience)
	defer cancel()
	unlock, err := d.Pool.HoldCreation(waiting, machine.ID)
	if err != nil {
		return ctx.Err()
	}
	defer unlock()
	ctx, cancel = context.WithTimeout(ctx, providerTimeout)
	defer cancel()
	switch found, err := d.standingOf(ctx, machine, listed); {
	case err == nil && found == leftover:
		return d.Pool.Destroy(ctx, provider, machine)
	case err == nil && found == double:
		// The pool would also drop the link to the recorded machine.
		return driver.Destroy(ctx, machine)
	default:
		return err
	}
}

// destroy leaves none of a sandbox's machines, whether they were recorded or not.
func (d *Deps) destroy(ctx context.Context, s state) error {
	if err := d.Kernel.Confirm(ctx); err != nil {
		return err
	}
	if s.ExternalID != "" {
		// A provider's list may lag, so this one is not left to be found there.
		if err := d.host(s).Destroy(ctx, sandbox.Handle{ID: s.ID, ExternalID: s.ExternalID}); err != nil {
			return err
		}
	}
	return d.host(s).Destroy(ctx, sandbox.Handle{ID: s.ID})
}
