package pgtest_test

import (
	"os"
	"testing"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestDatabasesAreMigratedAndSeparate(t *testing.T) {
	for range 2 {
		pool := pgtest.New(t)
		if _, err := pool.Exec(t.Context(), `CREATE TABLE mine AS SELECT * FROM foundry_migrations`); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDatabaseGoesWithItsTest(t *testing.T) {
	var url string
	t.Run("owner", func(t *testing.T) { url = pgtest.URL(t) })

	if pool, err := postgres.Open(t.Context(), url); err == nil {
		pool.Close()
		t.Error("the database outlived its test")
	}
}
