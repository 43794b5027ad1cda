package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/plain"
)

// show prints a result: as JSON if that was asked for, and otherwise as rows.
func show[T any](c *cli, result T, rows func(T) [][]string) error {
	if c.json {
		return printJSON(c, result)
	}
	return c.printTables(rows(result))
}

// showList is [show] for a table with a row for each item, or a note in place of an empty one.
func showList[T any](c *cli, items []T, none string, header []string, row func(T) []string) error {
	if len(items) == 0 && !c.json {
		c.notef("%s", none)
	}
	return show(c, items, func(items []T) [][]string { return tableOf(items, header, row) })
}

// printText prints prose, which ends with a newline. A file or a pipe gets it as it was written.
func (c *cli) printText(text string) error {
	if isTerminal(c.Stdout) {
		text = plain.Printable(text)
	}
	_, err := fmt.Fprintln(c.results(), strings.TrimSuffix(text, "\n"))
	return err
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }

// when is a time in a table: how long ago it was for a person, and in RFC 3339 for a script.
func (c *cli) when(t time.Time) string {
	if !isTerminal(c.Stdout) {
		return t.Local().Format(time.RFC3339)
	}
	return relative(t, time.Now())
}

// relative gives the date of what is over 30 days away.
func relative(t, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	switch away := now.Sub(t).Abs(); {
	case away < time.Minute:
		return "just now"
	case away < time.Hour:
		span = fmt.Sprintf("%dm", away/time.Minute)
	case away < day:
		span = fmt.Sprintf("%dh", away/time.Hour)
	case away <= 30*day:
		span = fmt.Sprintf("%dd", away/day)
	default:
		return t.Local().Format(time.DateOnly)
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

func printJSON[T any](c *cli, result T) error { return encodeJSON(c.results(), result) }

// highControl finds the control characters that JSON leaves as they are, and that some terminals obey.
var highControl = regexp.MustCompile(`[\x7f-\x{9f}]`)

func encodeJSON[T any](w io.Writer, result T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	text := line.Bytes()
	if isTerminal(w) {
		text = highControl.ReplaceAllFunc(text, func(r []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(r)[0]) })
	}
	_, err := w.Write(text)
	return err
}

// results returns stdout, and ends the spinner: a result is what it was waiting for.
func (c *cli) results() io.Writer {
	c.spinner.stop()
	return c.Stdout
}

// onStderr returns a cli that prints its results as text on stderr.
func (c *cli) onStderr() *cli {
	aside := *c
	aside.Stdout, aside.json = c.Stderr, false
	return &aside
}

// notef writes a line of progress or advice.
func (c *cli) notef(format string, args ...any) {
	fmt.Fprintln(c.spinner.above(c.Stderr), plain.Printable(fmt.Sprintf(format, args...)))
}
