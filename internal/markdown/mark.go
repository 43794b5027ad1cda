package markdown

import (
	"regexp"
	"strings"
)

// MarkStart begins every mark that Foundry leaves in its text on GitHub, on a line of its own.
const MarkStart = "<!-- foundry:"

// Mark returns a line that people do not see, by which a text is known as Foundry's.
func Mark(name string) string { return MarkStart + name + " -->" }

// IsMarked reports whether Foundry has written a text. Somebody who quotes one has the mark after a ">".
func IsMarked(body string) bool { return strings.Contains("\n"+body, "\n"+MarkStart) }

var likeMark = regexp.MustCompile(`(?i)(<!--\s*foundry):`)

// Unmarked spoils whatever in a text would pass for a mark.
func Unmarked(text string) string { return likeMark.ReplaceAllString(text, "$1 ") }
