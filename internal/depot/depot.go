// Package depot installs agents on the server, once, in a folder that sandboxes share read-only.
//
// An agent is an npm package, built for Linux with glibc on the server's
// architecture. Node and ripgrep come from conda-forge, on amd64 alone, and serve all agents.
// Nothing that is downloaded runs on the server.
//
// Each of these has a folder, named for its version and architecture, that
// appears whole and never changes. A crash leaves only a scratch folder, which
// the next installation removes. Several processes may share one depot.
package depot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/foundry-agents/foundry/integrations/npm"
)

const progressInterval = 250 * time.Millisecond

var errClosed = errors.New("the server is stopping; try again when it is back")

// Installed says how to start a package. Paths are relative to Dir, with forward slashes.
type Installed struct {
	// Dir is [Config.Dir], of whose folders the package needs these.
	Dir     string
	Folders []string
	// Programs has, by the name of each of the package's bins, the command line
	// that starts it: {node, script} for JavaScript, {binary} otherwise.
	Programs map[string][]string
	// Path has folders for the end of the agent's PATH. Node's is not among them, since it would shadow the repository's own.
	Path []string
}

// Progress counts downloaded bytes. Total is zero if it is not known.
type Progress struct{ Done, Total int64 }

// Status is where a package stands.
type Status struct {
	Installed, Installing bool
	Progress              Progress
	// Bytes is what an installed package takes on disk, with the shared programs that it uses.
	Bytes int64
	// Error is that of the last attempt.
	Error string
}

// Depot is the folder of installed agents.
type Depot struct {
	config  Config
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mu sync.Mutex
	// attempts has each package's last.
	attempts map[npm.Spec]*attempt
}

// installTimeout ends an installation from a registry that trickles, which every later caller would join.
const installTimeout = time.Hour

// attempt is one installation. Its error may be read once it has ended.
type attempt struct {
	done, total atomic.Int64
	ended       chan struct{}
	err         error
}

func (a *attempt) progress() Progress { return Progress{Done: a.done.Load(), Total: a.total.Load()} }

func (a *attempt) underWay() bool {
	select {
	case <-a.ended:
		return false
	default:
		return true
	}
}

// New returns a depot. It touches nothing.
func New(config Config) *Depot {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Depot{config: config.withDefaults(), ctx: ctx, cancel: cancel, attempts: map[npm.Spec]*attempt{}}
}

// Close ends the installations that are under way, and waits for them to clean up.
func (d *Depot) Close() {
	d.mu.Lock()
	d.cancel(errClosed)
	d.mu.Unlock()
	d.running.Wait()
}

// Install installs a package, given as NAME@VERSION, and returns at once if that has been done.
//
// Callers of the same package share one installation, which goes on when a caller leaves.
// progress may be nil. It is called on the caller's goroutine, a few times a second at most.
func (d *Depot) Install(ctx context.Context, pkg string, progress func(Progress)) (Installed, error) {
	spec, err := npm.ParseSpec(pkg)
	if err != nil {
		return Installed{}, err
	}
	if installed, _, ok := d.find(spec); ok {
		return installed, nil
	}
	a, err := d.join(spec)
	if err != nil {
		return Installed{}, err
	}
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for told := (Progress{Done: -1}); ; {
		select {
		case <-a.ended:
			installed, _, ok := d.find(spec)
			if !ok {
				return Installed{}, cmp.Or(a.err, fmt.Errorf("install %s: its files were removed from %s meanwhile; try again", spec, d.config.Dir))
			}
			return installed, nil
		case <-ctx.Done():
			return Installed{}, ctx.Err()
		case <-ticker.C:
			if now := a.progress(); progress != nil && now != told {
				told = now
				progress(now)
			}
		}
	}
}

// join returns the installation that is under way, which it starts if there is none.
func (d *Depot) join(spec npm.Spec) (*attempt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := context.Cause(d.ctx); err != nil {
		return nil, err
	}
	if a := d.attempts[spec]; a != nil && a.underWay() {
		return a, nil
	}
	a := &attempt{ended: make(chan struct{})}
	d.attempts[spec] = a
	d.running.Go(func() {
		defer close(a.ended)
		began := time.Now()
		ctx, cancel := context.WithTimeout(d.ctx, installTimeout)
		defer cancel()
		if a.err = d.install(ctx, spec, a); a.err != nil {
			a.err = fmt.Errorf("install %s: %w", spec, d.explain(ctx, a.err))
			d.config.Log.Warn("an agent was not installed", "error", a.err)
			return
		}
		d.config.Log.Info("installed an agent", "package", spec.String(), "downloaded", a.done.Load(), "took", time.Since(began).Round(time.Millisecond))
	})
	return a, nil
}

// explain words what is wrong with this machine.
func (d *Depot) explain(ctx context.Context, err error) error {
	switch {
	case d.ctx.Err() != nil:
		return errClosed
	case ctx.Err() != nil:
		return fmt.Errorf("it has not finished within %.0f minutes; try again, or give the server a registry that is nearer", installTimeout.Minutes())
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the server's disk is full at %s; free some space (an agent needs up to 1 GB), and try again", d.config.Dir)
	case errors.Is(err, syscall.EACCES), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; let the server's user write in %s", err, d.config.Dir)
	}
	return err
}

// Status reads only the disk and memory, so it knows nothing of another process's installation until that is done.
func (d *Depot) Status(pkg string) Status {
	spec, err := npm.ParseSpec(pkg)
	if err != nil {
		return Status{Error: err.Error()}
	}
	d.mu.Lock()
	a := d.attempts[spec]
	d.mu.Unlock()
	// In this order, one that ends meanwhile is never seen as neither installing nor installed.
	underWay := a != nil && a.underWay()
	switch _, bytes, installed := d.find(spec); {
	case installed:
		return Status{Installed: true, Bytes: bytes}
	case underWay:
		return Status{Installing: true, Progress: a.progress()}
	case a != nil && a.err != nil:
		return Status{Error: a.err.Error()}
	}
	return Status{}
}
