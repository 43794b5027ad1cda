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

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got %v, want an error with %q", err, text)
		}
	}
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
	must(t, os.Chmod(filepath.Dir(dir), 0o711))
	must(t, os.Chmod(dir, 0o711))
	return dir
}

func testLog(t *testing.T) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

func start(t *testing.T, dir string) *postgres.Server {
	t.Helper()
	server, err := postgres.StartDisposable(t.Context(), dir, testLog(t))
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

func open(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func execute(t *testing.T, pool *pgxpool.Pool, sql string) {
	t.Helper()
	_, err := pool.Exec(t.Context(), sql)
	must(t, err)
}

func value[T any](t *testing.T, q postgres.Querier, sql string) T {
	t.Helper()
	var result T
	must(t, q.QueryRow(t.Context(), sql).Scan(&result))
	return result
}

// postmaster returns the pid of the server in dir.
func postmaster(t *testing.T, dir string) int {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	must(t, err)
	line, _, _ := strings.Cut(string(content), "\n")
	pid, err := strconv.Atoi(line)
	must(t, err)
	return pid
}
