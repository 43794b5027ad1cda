package postgres_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

func wantOutage(t *testing.T, what string, err error, want bool) {
	t.Helper()
	if err == nil {
		t.Errorf("%s did not fail", what)
	} else if got := postgres.IsOutage(fmt.Errorf("wrapped: %w", err)); got != want {
		t.Errorf("%s: IsOutage(%v) = %t", what, err, got)
	}
}

// hang starts a query that does not end, and returns its backend's pid once it runs.
func hang(ctx context.Context, t *testing.T, pool *pgxpool.Pool) (pid int, result <-chan error) {
	t.Helper()
	done := make(chan error, 1)
	go func() {
		batch := &pgx.Batch{}
		batch.Queue(`SELECT pg_sleep(3600)`)
		done <- pool.SendBatch(ctx, batch).Close()
	}()
	eventually(t, "the query runs", func() bool {
		pid = value[int](t, pool, `SELECT coalesce(max(pid), 0) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`)
		return pid != 0
	})
	return pid, done
}

func TestErrorsOfOtherOriginsAreNotOutages(t *testing.T) {
	t.Parallel()
	reset := &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
	for _, err := range []error{
		nil, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed, reset, &url.Error{Op: "Get", Err: reset},
		context.Canceled, context.DeadlineExceeded, pgx.ErrNoRows,
	} {
		if postgres.IsOutage(err) {
			t.Errorf("IsOutage(%v) = true", err)
		}
	}
}

func TestOutageBySQLState(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	for state, want := range map[string]bool{
		"08006": true, "53100": true, "57014": true, "58030": true, "25006": true, "40001": true, "40P01": true,
		"22021": false, "23505": false, "25P02": false, "40002": false, "42601": false, "54000": false, "FD001": false,
	} {
		_, err := pool.Exec(t.Context(), `DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = '`+state+`'; END $$`)
		wantOutage(t, state, err, want)
	}
	_, err := pool.Exec(t.Context(), `SELECT $1::int`, struct{}{})
	wantOutage(t, "an argument of the wrong type", err, false)
}

func TestOutageWhenAContextEnds(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	_, result := hang(ctx, t, pool)
	cancel()
	wantOutage(t, "a cancelled query", <-result, false)

	conn, err := pool.Acquire(t.Context())
	check.NoError(t, err)
	defer conn.Release()
	_, err = conn.Exec(ctx, `SELECT 1`)
	wantOutage(t, "a query that was never sent", err, false)

	ctx, cancel = context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err = conn.Exec(ctx, `SELECT pg_sleep(3600)`)
	wantOutage(t, "a query that was not answered in time", err, true)
}

func TestOutageWhenTheServerStops(t *testing.T) {
	t.Parallel()
	server := start(t, newDir(t))
	pool := open(t, server.URL())
	tx, err := pool.Begin(t.Context())
	check.NoError(t, err)
	_, result := hang(t.Context(), t, pool)

	check.NoError(t, server.Stop())
	wantOutage(t, "the running query", <-result, true)
	_, err = tx.Exec(t.Context(), `SELECT 1`)
	wantOutage(t, "the open transaction", err, true)
	wantOutage(t, "its commit", tx.Commit(t.Context()), true)
	for range 3 { // The idle connections go first, and then new ones fail.
		_, err = pool.Exec(t.Context(), `SELECT 1`)
		wantOutage(t, "a later query", err, true)
	}
	pool.Close()
	wantOutage(t, "a closed pool", pool.Ping(t.Context()), true)
}

func TestOutageWhenABackendDiesWithoutAWord(t *testing.T) {
	t.Parallel()
	pool := open(t, start(t, newDir(t)).URL())
	// Recovery empties an unlogged table, which shows that it has happened.
	execute(t, pool, `CREATE UNLOGGED TABLE marks AS SELECT 1`)
	pid, result := hang(t.Context(), t, pool)

	check.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	wantOutage(t, "the running query", <-result, true)
	eventually(t, "the server has recovered", func() bool {
		var recovered bool
		if err := pool.QueryRow(t.Context(), `SELECT count(*) = 0 FROM marks`).Scan(&recovered); err != nil {
			wantOutage(t, "a query during recovery", err, true)
		}
		return recovered
	})
}
