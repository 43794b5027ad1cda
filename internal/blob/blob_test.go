package blob_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/blob"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	task  contracts.TaskID = "task_a"
	owner blob.Owner       = "checkout"
	chunk                  = 512 << 10
)

func writing(pieces ...[]byte) func(io.Writer) error {
	return func(w io.Writer) error {
		for _, piece := range pieces {
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func put(t *testing.T, db *pgxpool.Pool, task contracts.TaskID, owner blob.Owner, pieces ...[]byte) blob.ID {
	t.Helper()
	id, err := blob.Put(t.Context(), db, task, owner, writing(pieces...))
	check.NoError(t, err)
	return id
}

func wantBlob(t *testing.T, db *pgxpool.Pool, task contracts.TaskID, id blob.ID, want []byte) {
	t.Helper()
	r, err := blob.Open(t.Context(), db, task, id)
	check.NoError(t, err)
	got, err := io.ReadAll(r)
	check.NoError(t, err)
	if r.Size != int64(len(want)) || !bytes.Equal(got, want) {
		t.Errorf("the blob has size %d and reads as %d bytes, which are not the %d written", r.Size, len(got), len(want))
	}
}

func wantNoBlob(t *testing.T, db *pgxpool.Pool, task contracts.TaskID, id blob.ID) {
	t.Helper()
	if _, err := blob.Open(t.Context(), db, task, id); err == nil {
		t.Errorf("%s can open blob %s", task, id)
	}
}

func sweep(t *testing.T, db *pgxpool.Pool, keep ...blob.ID) {
	t.Helper()
	statement := blob.Sweep(task, owner, keep...)
	_, err := db.Exec(t.Context(), statement.SQL, statement.Args...)
	check.NoError(t, err)
}

func TestWritesOfAnySizeAreStoredInEvenChunks(t *testing.T) {
	t.Parallel()
	db, data := pgtest.New(t), make([]byte, 2*chunk+7)
	_, err := rand.NewChaCha8([32]byte{}).Read(data)
	check.NoError(t, err)

	for _, size := range []int{1000, chunk, chunk + 1, len(data)} {
		id := put(t, db, task, owner, slices.Collect(slices.Chunk(data, size))...)

		wantBlob(t, db, task, id, data)
		rows, _ := db.Query(t.Context(), `SELECT length(data) FROM blob_chunks WHERE blob_id = $1 ORDER BY position`, id)
		got, err := pgx.CollectRows(rows, pgx.RowTo[int])
		if want := []int{chunk, chunk, 7}; err != nil || !slices.Equal(got, want) {
			t.Errorf("writes of %d bytes make chunks of %v, %v; want %v", size, got, err, want)
		}
	}
}

func TestTheEmptyBlobHasTheEmptyID(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)

	if id := put(t, db, task, owner, []byte{}); id != "" {
		t.Errorf("the empty blob has the id %q", id)
	}
	wantBlob(t, db, task, "", nil)
}

func TestABlobIsReadOnlyThroughItsTask(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)

	wantNoBlob(t, db, "task_b", put(t, db, task, owner, []byte("private")))
}

func TestAWriterThatFailsMakesNoBlob(t *testing.T) {
	t.Parallel()
	broke := errors.New("the link broke")

	id, err := blob.Put(t.Context(), pgtest.New(t), task, owner, func(w io.Writer) error {
		return errors.Join(writing(make([]byte, chunk+1))(w), broke)
	})

	if id != "" || !errors.Is(err, broke) {
		t.Errorf("Put = %q, %v; want no id and the writer's error", id, err)
	}
}

func TestABlobOverTheLimitIsRefusedEvenIfItsWriterDoesNotNotice(t *testing.T) {
	t.Parallel()
	// The write that crosses the limit is refused whole, so these pages are never touched.
	write := writing([]byte("x"), make([]byte, blob.MaxBytes))

	id, err := blob.Put(t.Context(), pgtest.New(t), task, owner, func(w io.Writer) error {
		if err := write(w); !errors.Is(err, blob.ErrTooLarge) {
			t.Errorf("Write = %v, want ErrTooLarge", err)
		}
		return nil
	})

	if id != "" || !errors.Is(err, blob.ErrTooLarge) {
		t.Errorf("Put = %q, %v; want no id and ErrTooLarge", id, err)
	}
}

func TestSweepTakesOnlyWhatItsOwnerHasLetGo(t *testing.T) {
	t.Parallel()
	db, data := pgtest.New(t), []byte("data")
	kept, dropped := put(t, db, task, owner, data), put(t, db, task, owner, data)
	otherOwners, otherTasks := put(t, db, task, "session", data), put(t, db, "task_b", owner, data)

	sweep(t, db, kept, "")
	wantNoBlob(t, db, task, dropped)
	wantBlob(t, db, task, kept, data)

	sweep(t, db)
	wantNoBlob(t, db, task, kept)
	wantBlob(t, db, task, otherOwners, data)
	wantBlob(t, db, "task_b", otherTasks, data)
}

func TestABlobThatIsSweptWhileItIsReadDoesNotEndShort(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	r, err := blob.Open(t.Context(), db, task, put(t, db, task, owner, make([]byte, chunk+1)))
	check.NoError(t, err)
	_, err = r.Read(make([]byte, 1))
	check.NoError(t, err)

	sweep(t, db)

	if rest, err := io.ReadAll(r); err == nil {
		t.Errorf("the blob ends after %d of %d bytes with no error", 1+len(rest), r.Size)
	}
}
