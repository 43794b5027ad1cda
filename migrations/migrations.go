// Package migrations embeds the database's schema as goose SQL files. A file
// that has been released is never edited; a change is a new file.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
