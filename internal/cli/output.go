package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"
)

// show prints a result: as JSON if that was asked for, and otherwise as rows.
func show[T any](c *cli, result T, rows func(T) [][]string) error {
	if c.json {
		return printJSON(c, result)
	}
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows(result) {
		for i, cell := range row {
			row[i] = strings.NewReplacer("\t", " ", "\n", "\n\t").Replace(printable(cell))
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	return table.Flush()
}

func printJSON[T any](c *cli, result T) error {
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// notef writes a line of progress or advice.
func (c *cli) notef(format string, args ...any) {
	fmt.Fprintln(c.Stderr, printable(fmt.Sprintf(format, args...)))
}

// printable keeps what an agent or a repository wrote from driving the terminal.
func printable(text string) string {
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
