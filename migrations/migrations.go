// Package migrations embeds the database's schema as goose SQL files. A file
// that has been released is never edited; a change is a new file.
package migrations

import (
	"embed"
	"regexp"
	"slices"

	"github.com/pressly/goose/v3"
)

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS

var creation = regexp.MustCompile(`(?m)^CREATE (TABLE|VIEW|FUNCTION) (\w+)`)

// Declared names what the migrations up to a version create of a kind: TABLE, VIEW or FUNCTION. That tells Foundry's from the rest of a database.
func Declared(kind string, version int64) (names []string) {
	// What is embedded can be read.
	files, _ := Files.ReadDir(".")
	for _, file := range files {
		if number, _ := goose.NumericComponent(file.Name()); number > version {
			continue
		}
		text, _ := Files.ReadFile(file.Name())
		for _, match := range creation.FindAllStringSubmatch(string(text), -1) {
			if match[1] == kind && !slices.Contains(names, match[2]) {
				names = append(names, match[2])
			}
		}
	}
	return names
}
