package postgres

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// VersionTable records the migrations that a database has had. Under goose's own name it could be another program's.
const VersionTable = "foundry_migrations"

// LatestVersion returns the version to which [Migrate] brings a database.
func LatestVersion(files fs.FS) (latest int64) {
	names, _ := fs.Glob(files, "*.sql") // The pattern is well formed.
	for _, name := range names {
		version, _ := goose.NumericComponent(name)
		latest = max(latest, version)
	}
	return latest
}

// SchemaVersion reads that of a database's last migration, which is zero if it has had none. It fails for one that is later than any in files.
func SchemaVersion(ctx context.Context, q Querier, files fs.FS) (version int64, _ error) {
	var migrated bool
	err := q.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = $1)`, VersionTable).Scan(&migrated)
	if err == nil && migrated {
		version, err = lastMigration(ctx, q)
	}
	if err != nil {
		return 0, fmt.Errorf("read the database's schema version: %w", err)
	}
	return version, CheckVersion(version, LatestVersion(files))
}

func lastMigration(ctx context.Context, q Querier) (version int64, _ error) {
	err := q.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+VersionTable).Scan(&version)
	return version, err
}

// CheckVersion refuses a schema that is later than the latest known.
func CheckVersion(current, known int64) error {
	if current > known {
		return fmt.Errorf("the database is from a newer Foundry (its schema is at version %d, and this one knows up to %d); "+
			"upgrade Foundry, or restore a backup made by this version", current, known)
	}
	return nil
}
