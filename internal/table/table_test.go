package table_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/table"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type shelfID string

type loan struct{ DueAt *time.Time }

type book struct {
	ShelfID shelfID
	// Order is a reserved word in SQL.
	Order    int
	CoverURL string
	Tags     []string
	loan
	scratch string
}

var books = table.New[book]("books", `shelf_id, "order"`)

func shelve(t *testing.T, rows ...book) *pgxpool.Pool {
	t.Helper()
	db := pgtest.New(t)
	exec := func(sql string, args ...any) {
		t.Helper()
		if _, err := db.Exec(t.Context(), sql, args...); err != nil {
			t.Fatal(err)
		}
	}
	exec(`CREATE TABLE books (
		due_at timestamptz, tags text[], cover_url text, "order" integer, shelf_id text, PRIMARY KEY (shelf_id, "order"))`)
	for _, row := range rows {
		put := books.Put(row)
		exec(put.SQL, put.Args...)
	}
	return db
}

func wantSame[T any](t *testing.T, got T, err error, want T) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(book{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryExportedFieldIsAColumn(t *testing.T) {
	t.Parallel()
	due := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	row := book{ShelfID: "a", Order: 1, CoverURL: "/cover", Tags: []string{"x", "y"}, loan: loan{DueAt: &due}, scratch: "not stored"}

	got, err := books.One(t.Context(), shelve(t, row), "WHERE shelf_id = $1", row.ShelfID)

	row.scratch = ""
	wantSame(t, got, err, row)
}

func TestPutReplacesTheWholeRowOfItsKey(t *testing.T) {
	t.Parallel()
	neighbor, replacement := book{ShelfID: "a", Order: 2, CoverURL: "/two"}, book{ShelfID: "a", Order: 1}
	db := shelve(t, book{ShelfID: "a", Order: 1, CoverURL: "/one", Tags: []string{"x"}}, neighbor, replacement)

	got, err := books.All(t.Context(), db, `ORDER BY "order"`)

	wantSame(t, got, err, []book{replacement, neighbor})
}

func TestNoRowsIsAnEmptyListOrErrNoRows(t *testing.T) {
	t.Parallel()
	db := shelve(t)

	all, err := books.All(t.Context(), db, "")
	wantSame(t, all, err, []book{})

	if _, err := books.One(t.Context(), db, ""); !errors.Is(err, pgx.ErrNoRows) {
		t.Errorf("One = %v, want ErrNoRows", err)
	}
}

// The kernel takes ErrNoRows to mean that an actor has not been created.
func TestAFailedReadIsNotAMissingRow(t *testing.T) {
	t.Parallel()
	if _, err := books.One(t.Context(), shelve(t), "WHERE no_such_column"); err == nil || errors.Is(err, pgx.ErrNoRows) {
		t.Errorf("One = %v, want the database's error", err)
	}
}
