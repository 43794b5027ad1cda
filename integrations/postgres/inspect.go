package postgres

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/internal/home"
)

// OldestMajor is the oldest version of PostgreSQL that Foundry supports.
const OldestMajor = 14

// Facts is what decides whether Foundry can use a database.
type Facts struct {
	Major          int
	User, Database string
	Encoding       string
	ReadOnly       bool
	// Connections is how many the server takes from ordinary users.
	Connections int
	// Schema is where tables are made. It is empty if the user has none.
	Schema    string
	MayCreate bool
	// Owner is that of Foundry's tables, and empty if there are none.
	Owner            string
	MayAlter, MayUse bool
	// Version is that of the last migration. It is zero if there is none, or the user may not read it.
	Version int64
}

// Inspect reads the facts of a database, migrated or not. It changes nothing.
func Inspect(ctx context.Context, pool *pgxpool.Pool) (f Facts, _ error) {
	err := pool.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, current_user, current_database(),
			current_setting('server_encoding'), current_setting('transaction_read_only')::boolean,
			current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int,
			coalesce(current_schema(), ''), coalesce(has_schema_privilege(current_schema(), 'CREATE'), false),
			coalesce(pg_get_userbyid(relowner), ''), coalesce(pg_has_role(relowner, 'USAGE'), false),
			coalesce(has_table_privilege(oid, 'SELECT') AND has_table_privilege(oid, 'DELETE'), false)
		FROM (SELECT) one LEFT JOIN pg_class ON oid = to_regclass(quote_ident(current_schema()) || '.' || $1)`, VersionTable,
	).Scan(&f.Major, &f.User, &f.Database, &f.Encoding, &f.ReadOnly, &f.Connections, &f.Schema, &f.MayCreate, &f.Owner, &f.MayAlter, &f.MayUse)
	if err == nil && f.MayUse {
		f.Version, err = lastMigration(ctx, pool)
	}
	if err != nil {
		return f, fmt.Errorf("inspect the database: %w", err)
	}
	return f, nil
}

// InspectOwn fails as [Start] would for want of a user or of programs, and says whether dir has a cluster. It changes nothing.
// passage is the nearest folder above dir whose mode a start leaves as it is.
func InspectOwn(ctx context.Context, dir, passage string) (exists bool, err error) {
	c := &cluster{}
	if c.dir, err = filepath.Abs(dir); err != nil {
		return false, err
	}
	if c.owner, err = accountFor(c.dataDir()); err != nil {
		return false, err
	}
	if c.owner.other {
		if err := home.Reachable(passage, c.owner.uid, c.owner.gid); err != nil {
			return false, fmt.Errorf("it does not run as root, and %w", err)
		}
	}
	major, err := c.dataVersion()
	if err != nil {
		return false, err
	}
	_, err = chooseInstallation(findInstallations(ctx, c.owner, binaryDirs()), major, c.dataDir())
	return major != 0, err
}
