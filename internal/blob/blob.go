// Package blob keeps large values, such as a task's patch, as chunked rows.
//
// A blob is written with no actor, and counts only once a command has carried
// its id to an owner. One that a crash leaves behind is removed by its owner's
// next [Sweep]. A blob is always read through its task.
package blob

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// MaxBytes bounds one blob.
const MaxBytes = 256 << 20

const chunkBytes = 512 << 10

// ErrTooLarge means that more than [MaxBytes] were written.
var ErrTooLarge = errors.New("it is over the limit of 256 MiB")

// ID names a blob. The empty ID is the empty blob.
type ID string

// Owner names the kind of actor that refers to a blob, and so sweeps it.
type Owner string

// Put stores what write writes, without holding it in memory.
func Put(ctx context.Context, db *pgxpool.Pool, task contracts.TaskID, owner Owner, write func(io.Writer) error) (ID, error) {
	id := ID(rand.Text())
	position, size := 0, 0
	chunks := bufio.NewWriterSize(writerFunc(func(data []byte) (int, error) {
		if size += len(data); size > MaxBytes {
			return 0, ErrTooLarge
		}
		_, err := db.Exec(ctx, `INSERT INTO blob_chunks (task_id, blob_id, position, owner, data) VALUES ($1, $2, $3, $4, $5)`,
			task, id, position, owner, data)
		position++
		return len(data), err
	}), chunkBytes)
	err := write(chunks)
	if err == nil {
		err = chunks.Flush()
	}
	if err != nil || size == 0 {
		return "", err
	}
	return id, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// Reader reads a blob, one chunk at a time.
type Reader struct {
	// Size is the blob's length. Reading fails rather than ending short of it.
	Size int64

	next func() ([]byte, error)
	rest []byte
}

// Open returns a reader of one of a task's blobs.
func Open(ctx context.Context, db *pgxpool.Pool, task contracts.TaskID, id ID) (*Reader, error) {
	var r Reader
	position, count := 0, 0
	err := db.QueryRow(ctx, `SELECT count(*), coalesce(sum(length(data)), 0) FROM blob_chunks WHERE task_id = $1 AND blob_id = $2`,
		task, id).Scan(&count, &r.Size)
	if err != nil {
		return nil, fmt.Errorf("open blob %s: %w", id, err)
	}
	if count == 0 && id != "" {
		return nil, fmt.Errorf("blob %s of %s does not exist", id, task)
	}
	r.next = func() (data []byte, err error) {
		if position == count {
			return nil, io.EOF
		}
		err = db.QueryRow(ctx, `SELECT data FROM blob_chunks WHERE task_id = $1 AND blob_id = $2 AND position = $3`,
			task, id, position).Scan(&data)
		if err != nil {
			return nil, fmt.Errorf("read blob %s: %w", id, err)
		}
		position++
		return data, nil
	}
	return &r, nil
}

func (r *Reader) Read(p []byte) (n int, err error) {
	if len(r.rest) == 0 {
		r.rest, err = r.next()
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, err
}

// Sweep returns the statement that deletes an owner's blobs of a task, but for those to keep.
func Sweep(task contracts.TaskID, owner Owner, keep ...ID) postgres.Statement {
	return postgres.Statement{
		SQL:  `DELETE FROM blob_chunks WHERE task_id = $1 AND owner = $2 AND blob_id <> ALL (coalesce($3::text[], '{}'))`,
		Args: []any{task, owner, keep},
	}
}
