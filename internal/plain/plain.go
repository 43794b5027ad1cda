// Package plain makes what others have written safe for a terminal, and short.
package plain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Printable keeps what an agent or a repository wrote from driving the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case r == '\n', r == '\t', !unicode.IsControl(r):
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// Visible spells out the characters that a terminal would drop, obey or not show.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Abridged keeps that many lines from each end, and 400 characters of each.
func Abridged(output string, shown int) string {
	lines := strings.Split(strings.TrimRight(output, "\n"), "\n")
	if hidden := len(lines) - 2*shown; hidden > 1 {
		lines = append(append(lines[:shown:shown], fmt.Sprintf("… %d more lines, which --json shows", hidden)), lines[len(lines)-shown:]...)
	}
	for i, line := range lines {
		lines[i] = Clipped(line, 400)
	}
	return strings.Join(lines, "\n")
}

// FirstWords is the start of a text, on one line.
func FirstWords(text string) string { return Clipped(OneLine(text), 60) }

// OneLine makes one space of each run of white space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Clipped marks where it has cut.
func Clipped(text string, characters int) string {
	if short := fmt.Sprintf("%.*s", characters, text); short != text {
		return short + "…"
	}
	return text
}
