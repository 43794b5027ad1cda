package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/migrations"
)

// ErrInUse is the error for a database that holds something which a restore would destroy.
var ErrInUse = errors.New("the database has repositories or saved settings of its own, and a restore replaces none")

// Hooks are a restore's calls to its caller, all before its commit. An error from one leaves the database empty.
type Hooks struct {
	// Sealed comes once the tables with sealed values are loaded, and gets their names.
	Sealed func(q postgres.Querier, tables []string) error
	// Loaded comes last. The schema is still that of the backup.
	Loaded func(tx pgx.Tx) error
}

// Outcome is what an operator has to know after a restore.
type Outcome struct {
	// Unreadable names the stored values that the secret key does not open.
	Unreadable []string `json:"unreadable,omitempty"`
	// FormerKeyFile has the key that the data folder had before, if another has taken its place.
	FormerKeyFile string `json:"formerKeyFile,omitempty"`
}

// Check fails for a backup that this program cannot restore.
func (a *Archive) Check() error {
	if a.Schema > postgres.LatestVersion(migrations.Files) {
		return a.tooNew()
	}
	return a.Verify()
}

// Restore loads a backup that has passed [Archive.Check] into a database that no server is using, and leaves migrating it to
// the next. The database must be new, or have had only a server in which nothing was set up. If it is cut off, it can be run again.
func (a *Archive) Restore(ctx context.Context, db *pgxpool.Pool, hooks Hooks) error {
	if err := vacate(ctx, db); err != nil {
		return err
	}
	if err := postgres.MigrateTo(ctx, db, migrations.Files, a.Schema); err != nil {
		return fmt.Errorf("%w; `foundry doctor` checks the database", err)
	}
	if err := pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return a.load(ctx, tx, hooks) }); err != nil {
		return err
	}
	// Without statistics the first server would plan for empty tables.
	_, err := db.Exec(ctx, `ANALYZE `+quoted(namesOf(a.Tables)...))
	return err
}

// vacate drops Foundry's schema, and nothing else that the database may have.
func vacate(ctx context.Context, db *pgxpool.Pool) error {
	version, tables, err := tablesOf(ctx, db)
	if err != nil || version == 0 {
		return err
	}
	for _, t := range tables {
		used := false
		if t.Name == "organizations" || t.Name == "app_settings" {
			err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+quoted(t.Name)+`)`).Scan(&used)
		}
		if err != nil {
			return fmt.Errorf("look into the database: %w", err)
		} else if used {
			return ErrInUse
		}
	}
	// A name that this schema lacks must not be looked for in the next.
	script := `SELECT set_config('search_path', quote_ident(current_schema()), true);`
	for _, kind := range []string{"VIEW", "FUNCTION", "TABLE"} {
		if names := migrations.Declared(kind, version); len(names) > 0 {
			script = fmt.Sprintf(`%s DROP %s IF EXISTS %s;`, script, kind, quoted(names...))
		}
	}
	// Statements that are sent together are one transaction.
	_, err = db.Exec(ctx, script+`DROP TABLE `+postgres.VersionTable)
	if err != nil {
		return fmt.Errorf("empty the database: %w", err)
	}
	return nil
}

func (a *Archive) load(ctx context.Context, tx pgx.Tx, hooks Hooks) error {
	if _, err := tx.Exec(ctx, settle); err != nil {
		return err
	}
	declared := migrations.Declared("TABLE", a.Schema)
	sealed := namesOf(slices.DeleteFunc(slices.Clone(a.Tables), func(t Table) bool { return !t.isSealed() }))
	for _, t := range a.Tables {
		if !slices.Contains(declared, t.Name) {
			return fmt.Errorf("load the table %s: it is none of Foundry's", t.Name)
		}
		if err := a.loadTable(ctx, tx, t); err != nil {
			return fmt.Errorf("load the table %s: %w", t.Name, err)
		}
		if t.isSealed() && t.Name == sealed[len(sealed)-1] {
			if err := hooks.Sealed(tx, sealed); err != nil {
				return err
			}
		}
	}
	return hooks.Loaded(tx)
}

func (a *Archive) loadTable(ctx context.Context, tx pgx.Tx, t Table) error {
	entry, err := a.zip.Open(t.entry())
	if err != nil {
		return err
	}
	defer entry.Close()
	copied, err := tx.Conn().PgConn().CopyFrom(ctx, entry, `COPY `+t.target()+` FROM STDIN`)
	if err != nil {
		return err
	}
	if copied.RowsAffected() != t.Rows {
		return fmt.Errorf("it has %d rows, and should have %d", copied.RowsAffected(), t.Rows)
	}
	rows, _ := tx.Query(ctx, `SELECT attname FROM pg_attribute WHERE attrelid = to_regclass($1) AND attidentity <> ''`, t.Name)
	numbered, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, column := range numbered {
		// The numbers go on from the highest.
		_, failure := tx.Exec(ctx, `SELECT setval(pg_get_serial_sequence($1, $2), max(`+quoted(column)+`)) FROM `+quoted(t.Name), t.Name, column)
		err = errors.Join(err, failure)
	}
	return err
}
