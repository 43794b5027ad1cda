package postgres

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// probeEvery is how long a probe's result is shared, and how long a write waits before it asks for one.
	probeEvery   = time.Second
	probeTimeout = 3 * time.Second
	// leastRoom is what PostgreSQL may need to start: two files of its write-ahead log.
	leastRoom = 32 << 20
)

// probe is a write that changes no row, and a query that spills a megabyte into
// a temporary file. Neither leaves anything to vacuum or to replicate.
const probe = `
	DELETE FROM ` + VersionTable + ` WHERE false;
	SET LOCAL work_mem = '64kB';
	SELECT count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[1024]))`

// Trouble says why the database takes no writes, and what to do about it.
// It names no host and no path, so anybody may be shown it.
type Trouble string

// The troubles. The empty one is none.
const (
	Down     Trouble = "the server's database is down or refuses connections, and the server's log says why; Foundry goes on by itself when it is back"
	Full     Trouble = "the disk of the server's database is full; free some space there, and Foundry goes on by itself"
	ReadOnly Trouble = "the server's database is read-only; make it writable, and Foundry goes on by itself, or give FOUNDRY_DATABASE_URL the primary"
	Slow     Trouble = "the server's database does not answer in time; check its load and the network to it"
)

// StopsWrites is false of no trouble, and of a database that is only slow and may yet take them.
func (t Trouble) StopsWrites() bool { return t != "" && t != Slow }

// Probe fails unless a migrated database would take a write. A ping passes on one that is read-only or full.
func Probe(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := pool.Exec(ctx, probe)
	if trouble := troubleOf(err); trouble == Down || trouble == ReadOnly {
		// The pool's connections may date from before a restart or a failover.
		pool.Reset()
		_, err = pool.Exec(ctx, probe)
	}
	if stateOf(err) == stateOverTempFileLimit {
		return nil
	}
	return err
}

// troubleOf returns the trouble that an error proves, if any.
func troubleOf(err error) Trouble {
	switch state := stateOf(err); {
	case state == stateDiskFull:
		return Full
	case state == stateReadOnly:
		return ReadOnly
	case errors.Is(err, context.DeadlineExceeded), pgconn.Timeout(err):
		return Slow
	case isDisconnection(err):
		return Down
	}
	return ""
}

// Health tells whether the database takes writes. It asks only when it is asked, and at most once a second.
type Health struct {
	DB *pgxpool.Pool
	// Dir is that of Foundry's own server, which on a full disk is down and cannot say why. It is empty for any other.
	Dir string
	Log *slog.Logger

	mu      sync.Mutex
	probed  time.Time
	trouble Trouble
}

// Check returns the present trouble, or none.
func (h *Health) Check(ctx context.Context) Trouble {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.probed) < probeEvery {
		return h.trouble
	}
	// The result is shared, so it must not depend on one caller's patience.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer cancel()
	err := Probe(ctx, h.DB)
	trouble := h.proven(err)
	if err != nil && trouble == "" {
		trouble = Down
	}
	switch trouble {
	case h.trouble:
	case "":
		h.Log.InfoContext(ctx, "the database takes writes again")
	default:
		h.Log.WarnContext(ctx, "the database takes no writes", "error", err)
	}
	h.probed, h.trouble = time.Now(), trouble
	return trouble
}

// Explain returns the trouble behind a failure: the one that it proves, or else the present one.
func (h *Health) Explain(ctx context.Context, err error) Trouble {
	if trouble := h.proven(err); trouble.StopsWrites() {
		return trouble
	}
	return h.Check(ctx)
}

// Within is [context.WithTimeout] for a write that retries. The context also ends
// once the database is found to take no writes.
func (h *Health) Within(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	watch := time.AfterFunc(probeEvery, func() {
		defer cancel()
		for pace := time.Tick(probeEvery); ctx.Err() == nil; {
			if h.Check(ctx).StopsWrites() {
				return
			}
			select {
			case <-pace:
			case <-ctx.Done():
			}
		}
	})
	return ctx, func() {
		watch.Stop()
		cancel()
	}
}

func (h *Health) proven(err error) Trouble {
	trouble := troubleOf(err)
	if trouble == Down && h.Dir != "" && lacksRoom(h.Dir) {
		return Full
	}
	return trouble
}

func lacksRoom(dir string) bool {
	var disk syscall.Statfs_t
	return syscall.Statfs(dir, &disk) == nil && disk.Bavail*uint64(disk.Bsize) < leastRoom
}
