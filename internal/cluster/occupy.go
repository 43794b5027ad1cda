package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// occupancyLock is the key of an advisory lock: "foundocc" in ASCII.
	occupancyLock int64 = 0x666f756e_646f6363
	// lockPatience lets the database notice that a server which has just ended is gone.
	lockPatience = 2 * time.Second
	relockPause  = 250 * time.Millisecond
	lockTimeout  = 15 * time.Second
)

// ErrOccupied means that the database has a server with which this one cannot share it.
var ErrOccupied = errors.New("another Foundry server is using this database")

// Occupy keeps others off a database until release is called: all of them, or if it is shared, those that would have it alone.
// Lost gets [ErrOccupied] if another server has got in while this one had no connection.
func Occupy(ctx context.Context, database *pgx.ConnConfig, shared bool, lost func(error)) (release func(), _ error) {
	l := lock{database: database.Copy(), shared: shared}
	l.database.RuntimeParams["application_name"] = "foundry lock " + rand.Text()
	conn, err := l.take(ctx)
	if err != nil {
		return nil, err
	}
	// The lock outlasts ctx, which only begins the server's end.
	holding, stop := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := l.keep(holding, conn); errors.Is(err, ErrOccupied) {
			lost(err)
		}
	}()
	return func() { stop(); <-ended }, nil
}

// CheckVacant returns [ErrOccupied] if [Occupy] would, and takes no lock.
func CheckVacant(ctx context.Context, db *pgxpool.Pool, shared bool) error {
	var occupied bool
	err := db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
			WHERE locktype = 'advisory' AND datname = current_database() AND objsubid = 1 AND (classid::bigint << 32) | objid::bigint = $1
				AND granted AND (mode = 'ExclusiveLock' OR NOT $2))`, occupancyLock, shared).Scan(&occupied)
	if occupied {
		return ErrOccupied
	}
	return err
}

type lock struct {
	database *pgx.ConnConfig
	shared   bool
}

// keep takes the lock again whenever its connection breaks.
func (l lock) keep(ctx context.Context, conn *pgx.Conn) error {
	for {
		// Nothing is listened for, so this returns when the connection ends.
		_, _ = conn.WaitForNotification(ctx)
		hangUp(conn)
		var err error
		conn, err = backoff.Retry(ctx, func() (*pgx.Conn, error) {
			conn, err := l.take(ctx)
			if errors.Is(err, ErrOccupied) {
				err = backoff.Permanent(err)
			}
			return conn, err
		}, backoff.WithBackOff(backoff.NewConstantBackOff(relockPause)), backoff.WithMaxElapsedTime(0))
		if err != nil {
			return err
		}
	}
}

func (l lock) take(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, l.database)
	if err != nil {
		return nil, fmt.Errorf("lock the database: %w", err)
	}
	if err := l.takeOn(ctx, conn); err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

func (l lock) takeOn(ctx context.Context, conn *pgx.Conn) error {
	// The database is to notice within half a minute that a holder's machine is gone, and an earlier connection of this server's may linger.
	_, err := conn.Exec(ctx, `
		SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
		SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'idle_session_timeout';
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`)
	if err != nil {
		return fmt.Errorf("lock the database: %w", err)
	}
	query := `SELECT pg_try_advisory_lock($1)`
	if l.shared {
		query = `SELECT pg_try_advisory_lock_shared($1)`
	}
	_, err = backoff.Retry(ctx, func() (locked bool, err error) {
		if err := conn.QueryRow(ctx, query, occupancyLock).Scan(&locked); err != nil {
			return false, backoff.Permanent(fmt.Errorf("lock the database: %w", err))
		}
		if !locked {
			err = ErrOccupied
		}
		return locked, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(lockPatience/40)), backoff.WithMaxElapsedTime(lockPatience))
	return err
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx)
}
