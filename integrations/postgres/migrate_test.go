package postgres_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

// migrations numbers the statements from 1.
func migrations(statements ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, statement := range statements {
		files[fmt.Sprintf("%05d_step.sql", i+1)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + ";\n")}
	}
	return files
}

// emptyDatabase has a pool of one connection, which a migration must not deadlock on.
func emptyDatabase(t *testing.T) *pgxpool.Pool {
	t.Helper()
	pool := open(t, pgtest.URL(t)+"&pool_max_conns=1")
	execute(t, pool, `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	return pool
}

func TestRacingMigrationsApplyEachFileOnce(t *testing.T) {
	t.Parallel()
	pool := emptyDatabase(t)
	files := migrations(`CREATE TABLE marks (n int)`, `INSERT INTO marks VALUES (1)`,
		"-- +goose NO TRANSACTION\nCREATE INDEX CONCURRENTLY ON marks (n)")
	var (
		errs  [4]error
		nodes sync.WaitGroup
	)
	for i := range errs {
		nodes.Go(func() { errs[i] = postgres.Migrate(t.Context(), pool, files) })
	}
	nodes.Wait()
	check.NoError(t, errors.Join(errs[:]...))
	if got := value[int](t, pool, `SELECT count(*) FROM marks`); got != 1 {
		t.Errorf("the insert ran %d times", got)
	}
}

func TestFailedMigrationCanBeRunAgain(t *testing.T) {
	t.Parallel()
	pool := emptyDatabase(t)
	err := postgres.Migrate(t.Context(), pool, migrations(`CREATE TABLE a ()`, "CREATE TABLE b ();\nSELECT 1/0"))
	check.Error(t, err, "division by zero")
	check.NoError(t, postgres.Migrate(t.Context(), pool, migrations(`CREATE TABLE a ()`, `CREATE TABLE b ()`)))
}

func TestDatabaseOfANewerFoundryIsRefused(t *testing.T) {
	t.Parallel()
	pool := emptyDatabase(t)
	check.NoError(t, postgres.Migrate(t.Context(), pool, migrations(`CREATE TABLE a ()`, `CREATE TABLE b ()`)))

	err := postgres.Migrate(t.Context(), pool, migrations(`CREATE TABLE a ()`))
	check.Error(t, err, "newer Foundry", "version 2", "up to 1")
	if got := value[int](t, pool, `SELECT max(version_id) FROM foundry_migrations`); got != 2 {
		t.Errorf("the schema is now at version %d", got)
	}
}
