// Package backup copies all that Foundry stores into one file, and back.
//
// A backup is a zip file with an entry for each table, in the text format of PostgreSQL's COPY,
// and a manifest. So it needs none of PostgreSQL's programs, and fits any of its versions.
// It is read from one snapshot, which holds up no write, and loaded in one transaction.
//
// Backups outlive releases: the manifest only gains fields, and the tables are loaded into
// the schema that they came from, which the migrations then bring up to date.
package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"
)

const (
	format       = 1
	manifestName = "foundry-backup.json"
)

// Manifest says what a backup holds.
type Manifest struct {
	Format int `json:"format"`
	// Version is that of the Foundry which has made it, and Schema its database's last migration.
	Version   string    `json:"version"`
	Schema    int64     `json:"schema"`
	CreatedAt time.Time `json:"createdAt"`
	// Tables has each after those that it refers to.
	Tables []Table `json:"tables"`
}

// Table is one of a backup's.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

func (t Table) entry() string { return "tables/" + t.Name + ".tsv" }

func (t Table) isSealed() bool {
	return slices.ContainsFunc(t.Columns, func(column string) bool { return strings.Contains(column, "sealed") })
}

// Tasks counts the people's tasks in it, also the archived ones.
func (m Manifest) Tasks() int64 {
	for _, t := range m.Tables {
		if t.Name == "organization_tasks" {
			return t.Rows
		}
	}
	return 0
}

// Archive is a backup that has been opened.
type Archive struct {
	Manifest
	zip *zip.Reader
}

// ErrNoBackup is the error for a file that is none, or has lost its end.
var ErrNoBackup = errors.New("it is not a backup of Foundry, or it has been cut short")

// Open reads a backup's manifest.
func Open(file io.ReaderAt, size int64) (*Archive, error) {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil, ErrNoBackup
	}
	entry, err := reader.Open(manifestName)
	if err != nil {
		return nil, ErrNoBackup
	}
	defer entry.Close()
	a := &Archive{zip: reader}
	text, err := io.ReadAll(entry)
	if err == nil {
		err = json.Unmarshal(text, &a.Manifest)
	}
	switch {
	case err != nil:
		return nil, damaged(manifestName, err)
	case a.Format > format:
		return nil, a.tooNew()
	}
	return a, nil
}

// Verify reads every table, and compares it with its checksum.
func (a *Archive) Verify() error {
	for _, t := range a.Tables {
		entry, err := a.zip.Open(t.entry())
		if err == nil {
			_, err = io.Copy(io.Discard, entry)
			_ = entry.Close()
		}
		if err != nil {
			return damaged(t.entry(), err)
		}
	}
	return nil
}

func damaged(entry string, err error) error {
	return fmt.Errorf("the backup is damaged in %s: %w", entry, err)
}

func (a *Archive) tooNew() error {
	return fmt.Errorf("the backup is from a newer Foundry, %s; restore it with that version or a later one", a.Version)
}
