package postgres

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// migrationLock is the key of an advisory lock: "foundry" in ASCII.
const migrationLock int64 = 0x666f756e647279

// Migrate applies those of the goose migrations in files that the database
// lacks, each in a transaction. Callers on one database take turns. A database
// with a migration later than any in files is refused and left as it is.
func Migrate(ctx context.Context, pool *pgxpool.Pool, files fs.FS) error {
	return MigrateTo(ctx, pool, files, LatestVersion(files))
}

// MigrateTo is [Migrate], but stops at a version.
func MigrateTo(ctx context.Context, pool *pgxpool.Pool, files fs.FS, version int64) error {
	// Connections of its own keep what a migration sets out of the pool.
	config := pool.Config().ConnConfig
	db := stdlib.OpenDB(*config)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(VersionTable), goose.WithDisableGlobalRegistry(true), goose.WithLogger(goose.NopLogger()))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}

	// goose's own lock would cover neither the comparison of versions nor the
	// creation of its table.
	holder, err := lockMigrations(ctx, config)
	if err != nil {
		return fmt.Errorf("lock the database for migration: %w", err)
	}
	defer holder.Close(context.WithoutCancel(ctx))

	if _, err := SchemaVersion(ctx, holder, files); err != nil {
		return err
	}
	if _, err := provider.UpTo(ctx, version); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	return nil
}

// lockMigrations returns a connection that holds the lock until it is closed.
func lockMigrations(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	// A statement that blocked on the lock would deadlock with the holder's
	// CREATE INDEX CONCURRENTLY, which waits for running statements.
	err = poll(ctx, func() (locked bool, err error) {
		err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1)`, migrationLock).Scan(&locked)
		return locked, err
	})
	if err != nil {
		_ = conn.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	return conn, nil
}
