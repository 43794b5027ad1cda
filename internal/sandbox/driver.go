package sandbox

import (
	"context"
	"errors"
	"net"

	"github.com/foundry-agents/foundry/contracts"
)

// Driver is one provider's way to make a sandbox and reach its guest. All else
// is the same for every provider, and is [Sandbox]'s. Its methods may be called
// at the same time, also for one sandbox.
type Driver interface {
	// Check says why the provider cannot run sandboxes here, and what to do about it.
	Check(ctx context.Context) error
	// Create makes a sandbox and returns the provider's own id for it. A second
	// call with the same id finds the first one's sandbox.
	Create(ctx context.Context, id contracts.SandboxID) (externalID string, err error)
	// Attach opens a stream to the guest, after starting it if it is not
	// running. It returns [ErrGone] if the sandbox's files no longer exist.
	Attach(ctx context.Context, handle Handle) (net.Conn, error)
	// Destroy ends all processes and removes all files. It is no error if there are none.
	Destroy(ctx context.Context, handle Handle) error
	// List returns the sandboxes that this server has made and not destroyed.
	List(ctx context.Context) ([]Handle, error)
}

// Handle names a sandbox to its driver.
type Handle struct {
	ID contracts.SandboxID
	// ExternalID is what Create returned. It is empty if that was never recorded.
	ExternalID string
}

var (
	// ErrGone means that a sandbox no longer exists.
	ErrGone = errors.New("the task's sandbox no longer exists")
	// ErrOutcomeUnknown means that the guest restarted, so a command may have run in whole, in part or not at all.
	ErrOutcomeUnknown = errors.New("the sandbox restarted during the command, so its outcome is unknown")
	// ErrNoBase means that a clone was given no base branch, though the repository has branches.
	ErrNoBase = errors.New("the base branch does not exist")
	// ErrReleased means that a command with this id has run, and that its result has been let go.
	ErrReleased = errors.New("the command has already run")
)
