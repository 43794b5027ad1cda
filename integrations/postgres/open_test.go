package postgres_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestOpenSizesThePool(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	for suffix, want := range map[string]int32{"": 16, "&pool_max_conns=4": 4} {
		if got := open(t, url+suffix).Config().MaxConns; got != want {
			t.Errorf("with %q the pool holds %d connections, want %d", suffix, got, want)
		}
	}
}

func TestTimesScanAsUTC(t *testing.T) {
	t.Parallel()
	pool := open(t, pgtest.URL(t)+"&timezone=Asia/Tokyo")
	for _, got := range append(value[[]time.Time](t, pool, `SELECT ARRAY[now()]`), value[time.Time](t, pool, `SELECT now()`)) {
		if got.Location() != time.UTC {
			t.Errorf("%v is in %v", got, got.Location())
		}
	}
}

func TestOpenExplainsWithoutThePassword(t *testing.T) {
	t.Parallel()
	empty := t.TempDir()
	for url, want := range map[string]string{
		"postgres://u:hunter2@/db?host=" + empty:                  "failed to connect",
		strings.Replace(pgtest.URL(t), "@", "x:hunter2@", 1):      `role "foundryx" does not exist`,
		"postgres://u:a@hunter2@localhost/db":                     "%40",
		"postgres://u:12/hunter2@localhost/db":                    "%2F",
		"postgres://u:hunter2%zz@localhost/db":                    "percent-encoded",
		"postgres://u:hunter2?x@localhost:port/db":                "invalid port",
		"postgres://u:hunter2@localhost/db?sslrootcert=/no/ca":    "/no/ca",
		"postgresql+psycopg://u:hunter2@localhost/db?sslmode=off": "write it as postgres://",
	} {
		_, err := postgres.Open(t.Context(), url)
		check.Error(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
}

func TestSnapshotSeesOneMoment(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	execute(t, pool, `CREATE TABLE marks ()`)
	counts, err := postgres.Snapshot(t.Context(), pool, func(q postgres.Querier) ([2]int, error) {
		before := value[int](t, q, `SELECT count(*) FROM marks`)
		execute(t, pool, `INSERT INTO marks DEFAULT VALUES`)
		return [2]int{before, value[int](t, q, `SELECT count(*) FROM marks`)}, nil
	})
	if err != nil || counts != [2]int{0, 0} {
		t.Errorf("the snapshot counted %v, %v; want no rows either time", counts, err)
	}
}

func TestSnapshotCannotWriteAndPassesErrorsOn(t *testing.T) {
	t.Parallel()
	pool := pgtest.New(t)
	failure := errors.New("not found")
	readOnly, err := postgres.Snapshot(t.Context(), pool, func(q postgres.Querier) (string, error) {
		return value[string](t, q, `SHOW transaction_read_only`), failure
	})
	if readOnly != "on" || !errors.Is(err, failure) {
		t.Errorf("Snapshot = %q, %v", readOnly, err)
	}
	if held := pool.Stat().AcquiredConns(); held != 0 {
		t.Errorf("%d connections are still held", held)
	}
}
