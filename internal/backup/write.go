package backup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/klauspost/compress/zip"
)

// Write sends a backup of a database to w, and changes nothing in it. Version is this program's.
func Write(ctx context.Context, db *pgxpool.Pool, w io.Writer, version string) error {
	// It may take hours, for which the server should not lack one of its connections.
	conn, err := pgx.ConnectConfig(ctx, db.Config().ConnConfig)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		m, err := describe(ctx, db, tx)
		if err != nil {
			return err
		}
		m.Version = version
		return m.write(ctx, tx, zip.NewWriter(w))
	})
}

// describe begins the snapshot, after it has locked migrations out. One that rewrote a table would leave that empty in the snapshot.
func describe(ctx context.Context, db *pgxpool.Pool, tx pgx.Tx) (Manifest, error) {
	m := Manifest{Format: format}
	_, tables, err := tablesOf(ctx, db)
	if err != nil {
		return m, err
	}
	if len(tables) == 0 {
		return m, errors.New("no Foundry has used this database, so there is nothing to back up")
	}
	if _, err := tx.Exec(ctx, settle+`; LOCK TABLE `+quoted(namesOf(tables)...)+` IN ACCESS SHARE MODE`); err != nil {
		return m, fmt.Errorf("begin the backup: %w", err)
	}
	m.CreatedAt = time.Now().UTC().Truncate(time.Second)
	m.Schema, m.Tables, err = tablesOf(ctx, tx)
	m.Tables = slices.DeleteFunc(m.Tables, func(t Table) bool { return slices.Contains(passing, t.Name) })
	return m, err
}

func (m Manifest) write(ctx context.Context, tx pgx.Tx, out *zip.Writer) error {
	create := func(name string) (io.Writer, error) {
		return out.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: m.CreatedAt})
	}
	for i, t := range m.Tables {
		entry, err := create(t.entry())
		if err != nil {
			return err
		}
		copied, err := tx.Conn().PgConn().CopyTo(ctx, entry, `COPY `+t.target()+` TO STDOUT`)
		if err != nil {
			return fmt.Errorf("copy the table %s: %w", t.Name, err)
		}
		m.Tables[i].Rows = copied.RowsAffected()
	}
	entry, err := create(manifestName)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(entry).Encode(m); err != nil {
		return err
	}
	return out.Close()
}
