package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Querier reads from the database. A pool and a transaction are both Queriers.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Statement is a write held as data, so that deciding on it needs no database.
type Statement struct {
	SQL  string
	Args []any
}

// Snapshot calls read in a read-only transaction, whose queries all see the
// database as it was at the first of them. An error from read is returned as it is.
func Snapshot[T any](ctx context.Context, pool *pgxpool.Pool, read func(Querier) (T, error)) (T, error) {
	tx, err := pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		var zero T
		return zero, fmt.Errorf("begin a snapshot: %w", err)
	}
	// There is nothing to commit, and a rollback that fails only costs the
	// connection. That makes ctx right even when it is done: it bounds the wait.
	defer func() { _ = tx.Rollback(ctx) }()
	return read(tx)
}
