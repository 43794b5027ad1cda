package tui

import (
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/internal/plain"
	"github.com/foundry-agents/foundry/internal/tasklist"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// The colours are the terminal's own, and none is a white, a black or a yellow, so they suit light and dark themes alike.
var (
	normal    = lipgloss.NewStyle()
	bold      = normal.Bold(true)
	faint     = normal.Faint(true)
	accent    = normal.Foreground(lipgloss.Cyan)
	attention = bold.Foreground(lipgloss.Magenta)
	alarm     = normal.Foreground(lipgloss.Red)

	stateStyles = map[tasklist.State]lipgloss.Style{
		tasklist.Waiting: attention, tasklist.Failed: alarm.Bold(true), tasklist.Running: accent,
		tasklist.Queued: faint, tasklist.Done: normal.Foreground(lipgloss.Green),
	}
	kindStyles = map[transcript.Kind]lipgloss.Style{
		transcript.Person: bold, transcript.Detail: faint, transcript.Call: accent, transcript.Question: attention,
		transcript.Heading: bold, transcript.Note: faint, transcript.Failure: alarm,
	}
)

// clean leaves nothing that moves the cursor or reorders a row, but for newlines.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(plain.Printable(text), "\t", "    "))
}

// label is [clean] for one row.
func label(text string) string { return plain.OneLine(clean(text)) }

// fit cuts or pads a row to a width.
func fit(row string, width int) string {
	row = ansi.Truncate(row, width, "…")
	return row + strings.Repeat(" ", max(width-ansi.StringWidth(row), 0))
}

// between puts two texts at the ends of a row. The left one gives way.
func between(left, right string, width int) string {
	return fit(left, max(width-ansi.StringWidth(right), 0)) + right
}

// wrap breaks clean text at spaces where it can. No row is wider than the width, so none loses its end to [fit].
func wrap(text string, width int) []string {
	width = max(width, 2)
	return strings.Split(ansi.Hardwrap(ansi.Wrap(text, width, ""), width, true), "\n")
}

// paragraph is at most that many rows of any text.
func paragraph(style lipgloss.Style, text string, width, most int) []string {
	rows := wrap(clean(plain.Clipped(text, 2*width*most)), width)
	if len(rows) > most {
		rows = append(rows[:most-1], ansi.Truncate(rows[most-1], width-1, "")+"…")
	}
	for i, row := range rows {
		rows[i] = style.Render(row)
	}
	return rows
}
