package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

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

// tableOf has no header if it has no rows. It marks empty cells, so that each column is a word.
func tableOf[T any](items []T, header []string, row func(T) []string) [][]string {
	if len(items) == 0 {
		return nil
	}
	rows := [][]string{header}
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = cmp.Or(strings.ReplaceAll(cell, "\n", " "), "-")
		}
		rows = append(rows, cells)
	}
	return rows
}

// present drops the rows that have a label and no value.
func present(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

// printTables prints those that have rows, with a blank line between them.
func (c *cli) printTables(tables ...[][]string) error {
	writer := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	for n, rows := range slices.DeleteFunc(tables, func(rows [][]string) bool { return len(rows) == 0 }) {
		if n > 0 {
			fmt.Fprintln(writer)
		}
		for _, row := range rows {
			for i, cell := range row {
				row[i] = strings.NewReplacer("\t", " ", "\n", "\n\t").Replace(printable(cell))
			}
			fmt.Fprintln(writer, strings.TrimRight(strings.Join(row, "\t"), "\t"))
		}
	}
	return writer.Flush()
}

// printText prints prose, which ends with a newline. A file or a pipe gets it as it was written.
func (c *cli) printText(text string) error {
	if isTerminal(c.Stdout) {
		text = printable(text)
	}
	_, err := fmt.Fprintln(c.Stdout, strings.TrimSuffix(text, "\n"))
	return err
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }

func printJSON[T any](c *cli, result T) error { return encodeJSON(c.Stdout, result) }

func encodeJSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// notef writes a line of progress or advice.
func (c *cli) notef(format string, args ...any) {
	fmt.Fprintln(c.Stderr, printable(fmt.Sprintf(format, args...)))
}

func printable(text string) string { return plain.Printable(text) }

// progress tells a person what a command is waiting for. A log has no use for that.
func (c *cli) progress(text string) {
	if isTerminal(c.Stderr) {
		c.notef("%s…", text)
	}
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
