package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/internal/plain"
)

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

// printTables prints those that have rows, with a blank line between them. A first row in capitals
// is a header; without one, the rows are labels and values.
//
// A terminal gets aligned columns. A pipe gets whole cells, as TSV, and headers only to tell tables apart.
func (c *cli) printTables(tables ...[][]string) error {
	var out strings.Builder
	for _, rows := range tables {
		if len(rows) == 0 {
			continue
		}
		if out.Len() > 0 {
			out.WriteString("\n")
		}
		if !hasHeader(rows) {
			c.writeDetails(&out, rows)
			continue
		}
		l := c.layoutOf(measure(rows))
		if l.width > 0 || len(tables) > 1 {
			out.WriteString(l.heading())
		}
		for _, row := range rows[1:] {
			out.WriteString(l.line(row))
		}
	}
	_, err := io.WriteString(c.results(), out.String())
	return err
}

func hasHeader(rows [][]string) bool {
	return len(rows) > 1 && len(rows[0]) > 1 && !slices.ContainsFunc(rows[0], func(cell string) bool {
		return cell != strings.ToUpper(cell) || cell == strings.ToLower(cell)
	})
}

// gap is between two columns on a terminal.
const gap = "  "

// cellText keeps a cell from driving the terminal, or passing for two.
func cellText(cell string) string { return strings.ReplaceAll(plain.Printable(cell), "\t", " ") }

// writeDetails cuts nothing, so that an id or a link can be copied.
func (c *cli) writeDetails(out *strings.Builder, rows [][]string) {
	aligned, coloured := isTerminal(c.Stdout), c.colours(c.Stdout)
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:max(len(row)-1, 0)] {
			widths[i] = max(widths[i], lipgloss.Width(cellText(cell)))
		}
	}
	for _, row := range rows {
		var line, indent string
		for i, cell := range row {
			switch cell = cellText(cell); {
			case coloured && i == 0 && len(row) > 1:
				cell = paint(strong, cell)
			case coloured && i == 1 && statusColumns[strings.ToUpper(row[0])]:
				cell = paint(statusStyle(cell), cell)
			}
			line += strings.ReplaceAll(cell, "\n", "\n"+indent)
			if aligned {
				line += strings.Repeat(" ", max(widths[i]-lipgloss.Width(cell), 0)) + gap
				indent += strings.Repeat(" ", widths[i]) + gap
			} else {
				line, indent = line+"\t", indent+"\t"
			}
		}
		out.WriteString(strings.TrimRight(line, " \t") + "\n")
	}
}

// What a terminal does with a column follows from its header.
var (
	// statusColumns are coloured by what they say.
	statusColumns = map[string]bool{"STATUS": true, "STATE": true, "PR": true, "CHECKS": true, "REVIEW": true, "VERIFY": true}
	// idColumns show the short form of a task's or a session's id, and are never cut.
	idColumns = map[string]bool{"TASK": true, "SESSION": true, "ID": true, "SCHEDULE": true, "DELIVERY": true, "NODE": true, "TERMINAL": true}
	// proseColumns are cut even as the last one. Any other goes on in further lines there, since it may hold a path or a remedy.
	proseColumns = map[string]bool{"TITLE": true, "DETAIL": true, "COMMAND": true}
	// minorColumns are left out, in this order, of a table that is too wide.
	minorColumns = []string{"BRANCH", "CREATED", "CHECKS", "PERMISSIONS", "MARKS", "EDIT TOOL", "IMAGES", "QUOTA", "ZONE", "UP TO"}
)

// column has a width in the terminal's cells. One of none is left out.
type column struct {
	header string
	width  int
}

// measure leaves out the columns that say nothing. A row with too few cells is a remark, and does not count.
func measure(rows [][]string) []column {
	columns := make([]column, len(rows[0]))
	for i, header := range rows[0] {
		columns[i].header = header
		for _, row := range rows[1:] {
			if len(row) == len(columns) && row[i] != "-" {
				columns[i].width = max(columns[i].width, len(header), lipgloss.Width(columns[i].shown(row[i])))
			}
		}
	}
	return columns
}

func (c column) shown(cell string) string {
	if idColumns[c.header] {
		cell = shortID(cell)
	}
	return cellText(cell)
}

// layout is how one table's rows become lines.
type layout struct {
	columns []column
	// width is the terminal's, and 0 for a pipe.
	width    int
	coloured bool
}

func (c *cli) layoutOf(columns []column) layout {
	l := layout{columns: columns, width: widthOf(c.Stdout), coloured: c.colours(c.Stdout)}
	if l.width > 0 {
		l.fit()
	}
	return l
}

// A column is cut to these widths before a minor one is left out, and to half of them after all have been.
const (
	comfortable     = 16
	comfortableLast = 20
)

// fit makes a line fit the terminal, unless even the narrowest columns are too many.
func (l layout) fit() {
	natural := slices.Clone(l.columns)
	for _, minor := range minorColumns {
		if l.narrow(comfortable, comfortableLast) {
			return
		}
		if i := slices.IndexFunc(natural, func(c column) bool { return c.header == minor }); i > 0 {
			natural[i].width = 0
		}
		copy(l.columns, natural)
	}
	l.narrow(comfortable/2, comfortableLast/2)
}

// narrow takes from the columns with the most to spare, and reports whether that was enough. The first names its row, and may have half of the line.
func (l layout) narrow(least, leastOfLast int) bool {
	over, last := -len(gap)-l.width, l.last()
	for i := range l.columns {
		if column := &l.columns[i]; column.width > 0 {
			column.width = min(column.width, l.width)
			over += column.width + len(gap)
		}
	}
	for ; over > 0; over-- {
		widest, most := -1, 0
		for i, column := range l.columns {
			floor := least
			switch i {
			case last:
				floor = leastOfLast
			case 0:
				floor = l.width / 2
			}
			if spare := column.width - max(floor, len(column.header)); spare > most && !idColumns[column.header] {
				widest, most = i, spare
			}
		}
		if widest < 0 {
			return false
		}
		l.columns[widest].width--
	}
	return true
}

// last is the last column that is shown.
func (l layout) last() int {
	for i, column := range slices.Backward(l.columns) {
		if column.width > 0 {
			return i
		}
	}
	return 0
}

func (l layout) heading() string {
	headers := make([]string, len(l.columns))
	for i, column := range l.columns {
		headers[i] = column.header
	}
	return l.join(headers, func(column, string) lipgloss.Style { return strong })
}

func (l layout) line(row []string) string {
	return l.join(row, func(column column, cell string) lipgloss.Style {
		switch {
		case cell == "-":
			return faint
		case statusColumns[column.header]:
			return statusStyle(cell)
		}
		return unstyled
	})
}

func (l layout) join(row []string, styleOf func(column, string) lipgloss.Style) string {
	if len(row) != len(l.columns) {
		return cellText(strings.Join(row, " ")) + "\n"
	}
	var cells []string
	indent, last := "", l.last()
	for i, column := range l.columns {
		cell := cellText(row[i])
		switch {
		case l.width == 0:
		case column.width == 0:
			continue
		case i == last && !proseColumns[column.header]:
			cell = ansi.Wrap(column.shown(cell), column.width, "")
		default:
			cell = ansi.Truncate(column.shown(cell), column.width, "…")
		}
		if l.coloured {
			cell = paint(styleOf(column, row[i]), cell)
		}
		if l.width > 0 && i < last {
			cell += strings.Repeat(" ", max(column.width-lipgloss.Width(cell), 0))
		}
		cells = append(cells, strings.ReplaceAll(cell, "\n", "\n"+indent))
		indent += strings.Repeat(" ", column.width) + gap
	}
	if l.width == 0 {
		return strings.Join(cells, "\t") + "\n"
	}
	return strings.Join(cells, gap) + "\n"
}
