package postgres_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

// holdVariable makes the test binary play a Foundry that runs a server in this folder.
const holdVariable = "POSTGRES_TEST_HOLD"

func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		os.Exit(hold(dir))
	}
	os.Exit(pgtest.Main(m))
}

// hold prints the server's URL, and keeps it until standard input ends.
func hold(dir string) int {
	server, err := postgres.Start(context.Background(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return 0
}

// eventually waits for something that another process does and gives no signal of.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	tick, deadline := time.Tick(10*time.Millisecond), time.After(time.Minute)
	for !happened() {
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// newDir returns a folder that the database's user can reach.
func newDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	check.NoError(t, os.Chmod(filepath.Dir(dir), 0o711))
	check.NoError(t, os.Chmod(dir, 0o711))
	return dir
}

func testLog(t *testing.T) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

func start(t *testing.T, dir string) *postgres.Server {
	t.Helper()
	server, err := postgres.StartDisposable(t.Context(), dir, testLog(t))
	check.NoError(t, err)
	t.Cleanup(func() { check.NoError(t, server.Stop()) })
	return server
}

func open(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url)
	check.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func execute(t *testing.T, pool *pgxpool.Pool, sql string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), sql)
	check.NoError(t, err)
}

func value[T any](t *testing.T, q postgres.Querier, sql string) T {
	t.Helper()
	var result T
	check.NoError(t, q.QueryRow(t.Context(), sql).Scan(&result))
	return result
}

// postmaster returns the pid of the server in dir.
func postmaster(t *testing.T, dir string) int {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	check.NoError(t, err)
	line, _, _ := strings.Cut(string(content), "\n")
	pid, err := strconv.Atoi(line)
	check.NoError(t, err)
	return pid
}
