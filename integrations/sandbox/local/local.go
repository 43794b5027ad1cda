// Package local runs sandboxes on the server's own machine, with bubblewrap.
//
// A sandbox is a folder and a tree of processes in namespaces of their own. It
// sees the machine's /usr read-only, and has no network. The folder is the
// sandbox: its processes outlive the server, and after a reboot the next Attach
// starts new ones over the same files.
package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// unprivilegedID is the user and group of sandboxes when the server is root.
// It lies in a range that neither distributions nor systemd hand out.
const unprivilegedID = 60741

// Config says where the driver keeps its sandboxes and what they see.
type Config struct {
	// Home is Foundry's data folder. Sandboxes live in it, and never see the rest of it.
	Home string
	// Guest is the path of foundry-guest.
	Guest string
	// Mounts are folders of the machine that sandboxes see read-only, beside /usr.
	Mounts []string
	// Path comes first on the sandboxes' PATH, less the folders that they cannot see.
	Path []string
}

// Driver is the [sandbox.Driver] of the local provider.
type Driver struct {
	config Config
	dir    string

	checkMu sync.Mutex
	checked bool

	mu sync.Mutex
	// busy holds, for each sandbox that is locked, a channel that is closed when it is unlocked.
	busy map[contracts.SandboxID]chan struct{}
}

// New returns a driver. It touches nothing until it is used.
func New(config Config) *Driver {
	return &Driver{config: config, dir: filepath.Join(config.Home, "sandboxes"), busy: map[contracts.SandboxID]chan struct{}{}}
}

// lock serializes what is done to one sandbox, and returns its folder.
func (d *Driver) lock(ctx context.Context, id contracts.SandboxID) (f folder, unlock func(), err error) {
	// Any other id names the folder of all sandboxes, or something beside them.
	if !isSandboxName(string(id)) {
		return "", nil, fmt.Errorf("%q is not the id of a sandbox", id)
	}
	for {
		d.mu.Lock()
		unlocked, busy := d.busy[id]
		if !busy {
			unlocked = make(chan struct{})
			d.busy[id] = unlocked
		}
		d.mu.Unlock()
		if !busy {
			return folder(filepath.Join(d.dir, string(id))), func() {
				d.mu.Lock()
				defer d.mu.Unlock()
				delete(d.busy, id)
				close(unlocked)
			}, nil
		}
		select {
		case <-unlocked:
		case <-ctx.Done():
			return "", nil, ctx.Err()
		}
	}
}

func isSandboxName(name string) bool {
	return name != "" && !strings.HasPrefix(name, ".") && !strings.Contains(name, "/")
}

// Create makes a sandbox's folder. Its processes start with the first Attach.
func (d *Driver) Create(ctx context.Context, id contracts.SandboxID) (string, error) {
	if err := d.Check(ctx); err != nil {
		return "", err
	}
	f, unlock, err := d.lock(ctx, id)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Whoever cancelled this may have destroyed the sandbox already.
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return string(id), f.create()
}

// Attach connects to the guest, after starting it if it does not answer.
func (d *Driver) Attach(ctx context.Context, handle sandbox.Handle) (net.Conn, error) {
	f, unlock, err := d.lock(ctx, handle.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := os.Stat(f.control()); errors.Is(err, fs.ErrNotExist) {
		return nil, sandbox.ErrGone
	}
	if conn, err := f.dial(ctx); !isNotListening(err) {
		return conn, err
	}
	if err := d.Check(ctx); err != nil {
		return nil, err
	}
	// The guest may have died and left its commands behind.
	if err := f.stop(ctx); err != nil {
		return nil, err
	}
	if err := d.start(f); err != nil {
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	return f.dial(ctx)
}

// Destroy kills a sandbox's processes and removes its folder.
func (d *Driver) Destroy(ctx context.Context, handle sandbox.Handle) error {
	f, unlock, err := d.lock(ctx, handle.ID)
	if err != nil {
		return err
	}
	defer unlock()
	if err := f.stop(ctx); err != nil {
		return err
	}
	return f.remove()
}

// List returns the sandboxes that have a folder.
func (d *Driver) List(context.Context) ([]sandbox.Handle, error) {
	entries, err := os.ReadDir(d.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var handles []sandbox.Handle
	for _, entry := range entries {
		if name := entry.Name(); isSandboxName(name) {
			handles = append(handles, sandbox.Handle{ID: contracts.SandboxID(name), ExternalID: name})
		}
	}
	return handles, nil
}

// DestroyAll destroys every sandbox in a data folder, with no regard for their
// work. It is for a folder that is about to be thrown away.
func DestroyAll(ctx context.Context, home string) error {
	d := New(Config{Home: home})
	handles, err := d.List(ctx)
	for _, handle := range handles {
		err = errors.Join(err, d.Destroy(ctx, handle))
	}
	return err
}
