package doctor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/migrations"
)

// connectionsBesidePool are those that hold the server's lock and its place in a cluster.
const connectionsBesidePool = 2

func (s Subject) database(context.Context) findings { return s.Storage.found }

func (s *Storage) examine(ctx context.Context, db *pgxpool.Pool, ownDir string) {
	facts, err := postgres.Inspect(ctx, db)
	if err != nil {
		s.found = findings{checkDatabase.failed(err.Error(), connectionFix(err))}
		return
	}
	latest := postgres.LatestVersion(migrations.Files)
	s.found = judgeDatabase(facts, latest, int(db.Config().MaxConns)+connectionsBesidePool)
	if s.unread = facts.Version > latest || facts.Owner != "" && !facts.MayUse; !s.unread && facts.Version > 0 {
		s.db = db
	}
	if s.db != nil && !facts.ReadOnly {
		if err := postgres.Probe(ctx, db); err != nil {
			health := postgres.Health{DB: db, Dir: ownDir, Log: slog.New(slog.DiscardHandler)}
			s.found = append(s.found, told(checkDatabase.failed, cmp.Or(string(health.Explain(ctx, err)), err.Error()))...)
		}
	}

	state := "is up to date"
	if facts.Version == 0 {
		state = "gets its tables at the first start"
	} else if facts.Version < latest {
		state = fmt.Sprintf("is migrated from version %d to %d at the next start", facts.Version, latest)
	}
	where := facts.Database + " at " + db.Config().ConnConfig.Host
	if ownDir != "" {
		where = "in " + ownDir
	}
	s.found = orElse(s.found, checkDatabase.ok(fmt.Sprintf("The database %s, on PostgreSQL %d, takes writes and %s", where, facts.Major, state)))
}

// judgeDatabase returns all that is wrong with one.
func judgeDatabase(f postgres.Facts, latest int64, connections int) (found findings) {
	c, user := checkDatabase, pgx.Identifier{f.User}.Sanitize()
	if f.Major < postgres.OldestMajor {
		found = append(found, c.failed(fmt.Sprintf("PostgreSQL %d is too old", f.Major), fmt.Sprintf("Upgrade it to %d or later", postgres.OldestMajor)))
	}
	if err := postgres.CheckVersion(f.Version, latest); err != nil {
		found = append(found, told(c.failed, err.Error())...)
	}
	if f.ReadOnly {
		found = append(found, c.failed("The database is read-only", "Give FOUNDRY_DATABASE_URL the primary, or turn default_transaction_read_only off"))
	}

	// Rights that only a migration needs are missed when there is one to apply.
	forMigrations := c.warning
	if f.Version < latest {
		forMigrations = c.failed
	}
	switch ownership := fmt.Sprintf("Connect as %s, or have an administrator run `GRANT %s TO %s`", f.Owner, pgx.Identifier{f.Owner}.Sanitize(), user); {
	case f.Owner != "" && !f.MayUse:
		found = append(found, c.failed(fmt.Sprintf("The user %s may not use Foundry's tables, which belong to %s", f.User, f.Owner), ownership))
	case f.Owner != "" && !f.MayAlter:
		found = append(found, forMigrations(fmt.Sprintf("The user %s cannot migrate Foundry's tables, which belong to %s", f.User, f.Owner), ownership))
	case !f.MayCreate:
		found = append(found, forMigrations(fmt.Sprintf("The user %s may not create tables in the database %s", f.User, f.Database), fmt.Sprintf(
			"Have an administrator run `GRANT USAGE, CREATE ON SCHEMA %s TO %s` in it", pgx.Identifier{cmp.Or(f.Schema, "public")}.Sanitize(), user)))
	}

	if f.Encoding != "UTF8" {
		found = append(found, c.warning("Its encoding is "+f.Encoding+", and Foundry stores any Unicode text",
			"Use a database made with `CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0`"))
	}
	if f.Connections < connections {
		found = append(found, c.warning(fmt.Sprintf("PostgreSQL takes %d connections, and a server opens up to %d", f.Connections, connections),
			"Raise its max_connections, or lower pool_max_conns in FOUNDRY_DATABASE_URL"))
	}
	return found
}
