package doctor

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/cluster"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

// open returns a storage that has been closed again.
func open(ctx context.Context, t *testing.T, settings config.Config, ownDir string) *Storage {
	t.Helper()
	if settings.Home == "" {
		settings.Home = home.Dir(t.TempDir())
	}
	s := Open(ctx, settings, ownDir)
	check.NoError(t, s.Close())
	return s
}

func examined(t *testing.T, address string) findings {
	t.Helper()
	return open(t.Context(), t, config.Config{DatabaseURL: address}, "").found
}

func execute(t *testing.T, address, statements string) {
	t.Helper()
	db := must(postgres.Open(t.Context(), address))
	defer db.Close()
	must(db.Exec(t.Context(), statements))
}

const dropAll = `DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO public`

func TestTheStateOfAnOperatorsDatabase(t *testing.T) {
	t.Parallel()
	address := pgtest.URL(t)
	want(t, examined(t, address), checkDatabase, ok, "takes writes and is up to date")
	want(t, examined(t, address+"&default_transaction_read_only=on"), checkDatabase, failed, "read-only", "primary")
	want(t, examined(t, address+"&pool_max_conns=5000"), checkDatabase, warning, "opens up to 5002", "max_connections")

	execute(t, address, `INSERT INTO foundry_migrations (version_id, is_applied) VALUES (99999, true)`)
	newer := open(t.Context(), t, config.Config{DatabaseURL: address}, "")
	want(t, newer.found, checkDatabase, failed, "from a newer Foundry", "Fix: Upgrade Foundry")
	check.Equal(t, "whether its tables are read", newer.DB() != nil, false)

	execute(t, address, dropAll)
	want(t, examined(t, address), checkDatabase, ok, "gets its tables at the first start")
	// This fails if the check has made any.
	execute(t, address, `DROP SCHEMA public RESTRICT`)
}

func TestTheFixForMissingRightsWorks(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ before, says string }{
		"another's tables": {`GRANT USAGE ON SCHEMA public TO public`, "may not use Foundry's tables"},
		"no tables yet":    {dropAll, "may not create tables"},
	} {
		t.Run(name, func(t *testing.T) {
			address, user := pgtest.URL(t), "user_"+strings.ToLower(rand.Text())
			execute(t, address, test.before+"; CREATE ROLE "+user+" LOGIN")
			asUser := strings.Replace(address, "//foundry@", "//"+user+":hunter2@", 1)
			found := examined(t, asUser)
			want(t, found, checkDatabase, failed, test.says, "GRANT")
			execute(t, address, strings.Split(found[0].Fix, "`")[1])
			want(t, examined(t, asUser), checkDatabase, ok)
		})
	}
}

func TestADatabaseThatCannotBeOpened(t *testing.T) {
	t.Parallel()
	address := must(url.Parse(pgtest.URL(t)))
	stranger, missing := *address, *address
	stranger.User, missing.Path = url.UserPassword("stranger", "hunter2"), "/missing"
	want(t, examined(t, stranger.String()), checkDatabase, failed, `"stranger" does not exist`, "Correct the user and the password")
	want(t, examined(t, missing.String()), checkDatabase, failed, "CREATE DATABASE")
	want(t, examined(t, "postgres://robin:hunter2@"+hangingUpAddress(t)+"/foundry"), checkDatabase, failed, "Check that PostgreSQL runs")

	ctx, cancel := context.WithTimeout(t.Context(), brief)
	defer cancel()
	silent := open(ctx, t, config.Config{DatabaseURL: "postgres://robin:hunter2@" + silentAddress(t) + "/foundry"}, "")
	want(t, silent.found, checkDatabase, failed, "Check that PostgreSQL runs")
	want(t, Subject{Storage: silent}.secretKey(t.Context()), checkKey, skipped, "See to the database first")
}

func TestADatabaseThatAnotherServerHas(t *testing.T) {
	t.Parallel()
	settings := config.Config{DatabaseURL: pgtest.URL(t)}
	db := must(postgres.Open(t.Context(), settings.DatabaseURL))
	defer db.Close()
	defer must(cluster.Occupy(t.Context(), db.Config().ConnConfig, true, func(error) {}))()
	want(t, open(t.Context(), t, settings, "").found, checkDatabase, failed, "Another Foundry server", "FOUNDRY_CLUSTER_LISTEN")
	settings.Cluster.Listen = "127.0.0.1:7743"
	check.Equal(t, "the findings of a node", len(open(t.Context(), t, settings, "").found), 1)
}

func TestFactsThatTheTestsPostgreSQLCannotHave(t *testing.T) {
	facts := postgres.Facts{Major: 11, Encoding: "LATIN1", Connections: 100, User: "robin", Owner: "admin", MayUse: true, Version: 1}
	want(t, judgeDatabase(facts, 1, 18), checkDatabase, failed, "PostgreSQL 11 is too old", "14 or later")
	want(t, judgeDatabase(facts, 1, 18), checkDatabase, warning, "LATIN1", "UTF8")
	want(t, judgeDatabase(facts, 1, 18), checkDatabase, warning, "cannot migrate", `GRANT "admin" TO "robin"`)
	want(t, judgeDatabase(facts, 2, 18), checkDatabase, failed, "cannot migrate")
}

func TestFoundrysOwnDatabase(t *testing.T) {
	t.Parallel()
	settings := config.Config{Home: home.Dir(sandboxtest.Home(t))}
	dir := settings.Home.Path("postgres")
	want(t, open(t.Context(), t, settings, dir).found, checkDatabase, ok, "The first start creates one")
	check.Equal(t, "the files in the data folder", len(must(os.ReadDir(string(settings.Home)))), 0)

	// Data of a version that no machine has installed.
	check.NoError(t, os.MkdirAll(dir+"/data", 0o755))
	check.NoError(t, os.WriteFile(dir+"/data/PG_VERSION", []byte("9\n"), 0o644))
	if os.Geteuid() == 0 {
		check.NoError(t, os.Chown(dir+"/data", 65534, 65534))
	}
	want(t, open(t.Context(), t, settings, dir).found, checkDatabase, failed, "made by PostgreSQL 9", "install")

	unlock := must(settings.Home.Lock())
	want(t, open(t.Context(), t, settings, dir).found, checkDatabase, skipped, "another process holds")
	check.NoError(t, unlock())
}
