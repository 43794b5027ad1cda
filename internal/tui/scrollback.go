package tui

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/internal/transcript"
)

// The bounds of a scrollback. A longer line is split, since the last one is wrapped anew with each piece of a reply.
const (
	maxLines     = 20_000
	maxBytes     = 4 << 20
	maxLineBytes = 4 << 10
)

// line has clean text with no newline.
type line transcript.Span

// place is a row of a line.
type place struct{ line, row int }

func (p place) before(other place) bool {
	return cmp.Or(cmp.Compare(p.line, other.line), cmp.Compare(p.row, other.row)) < 0
}

// scrollback is the end of a transcript, and the part of that on the screen.
type scrollback struct {
	lines []line
	bytes int
	// midLine is set while the last line may grow, and trimmed once the first have been dropped.
	midLine, trimmed bool

	width, height int
	// held is set while the screen begins at top. Otherwise it follows the end.
	held bool
	top  place
	// atStart keeps the top at the first line as earlier ones arrive.
	atStart bool
}

// write is a [transcript.Printer.Out].
func (s *scrollback) write(span transcript.Span) error {
	text, ends := strings.CutSuffix(clean(span.Text), "\n")
	s.bytes += len(text)
	if !s.midLine {
		if n := len(s.lines); n > 0 && text != "" && s.lines[n-1].Text != "" && apart(s.lines[n-1].Kind, span.Kind) {
			s.lines = append(s.lines, line{})
		}
		s.lines = append(s.lines, line{Kind: span.Kind, Margin: span.Margin})
	}
	last := &s.lines[len(s.lines)-1]
	for last.Text += text; len(last.Text) > maxLineBytes; last = &s.lines[len(s.lines)-1] {
		cut := strings.LastIndexByte(last.Text[:maxLineBytes], ' ') + 1
		if cut < maxLineBytes/2 {
			for cut = maxLineBytes; !utf8.RuneStart(last.Text[cut]); {
				cut--
			}
		}
		rest := *last
		last.Text, rest.Text = last.Text[:cut], last.Text[cut:]
		s.lines = append(s.lines, rest)
	}
	s.midLine = !ends
	s.trim()
	return nil
}

// apart reports whether an empty line comes between two, which sets off what is said from what is done.
func apart(above, below transcript.Kind) bool {
	said := []transcript.Kind{transcript.Person, transcript.Reply, transcript.Question}
	return above != below && (slices.Contains(said, above) || slices.Contains(said, below))
}

func (s *scrollback) trim() {
	for len(s.lines) > maxLines || s.bytes > maxBytes {
		s.bytes -= len(s.lines[0].Text)
		s.lines[0] = line{}
		s.lines, s.trimmed = s.lines[1:], true
		if s.top.line--; s.top.line < 0 {
			s.top = place{}
		}
	}
}

// prepend leaves the screen as it is.
func (s *scrollback) prepend(earlier *scrollback) {
	s.lines, s.bytes = slices.Concat(earlier.lines, s.lines), earlier.bytes+s.bytes
	if s.trimmed = earlier.trimmed; !s.atStart {
		s.top.line += len(earlier.lines)
	}
	s.trim()
}

// wrapped indents the further rows of a line, so that they do not pass for new lines.
func (s *scrollback) wrapped(i int) []string {
	l := s.lines[i]
	text := strings.TrimLeft(l.Text, " ")
	margin := l.Margin + l.Text[:len(l.Text)-len(text)]
	margin = ansi.Truncate(margin, s.width/2, "")
	rows := wrap(text, s.width-len(margin))
	for i, row := range rows {
		rows[i] = margin + row
		if l.Kind != transcript.Detail {
			margin = strings.Repeat(" ", len(margin))
		}
	}
	return rows
}

// moved goes some rows up or down from a place, as far as there are any.
func (s *scrollback) moved(p place, by int) place {
	for p.row += by; p.row < 0; {
		if p.line == 0 {
			return place{}
		}
		p.line--
		p.row += len(s.wrapped(p.line))
	}
	for p.line < len(s.lines) {
		rows := len(s.wrapped(p.line))
		if p.row < rows {
			break
		}
		p = place{p.line + 1, p.row - rows}
	}
	return p
}

// lastPage is the top of a screen that shows the end.
func (s *scrollback) lastPage() place { return s.moved(place{line: len(s.lines)}, -s.height) }

func (s *scrollback) first() place {
	if last := s.lastPage(); !s.held || last.before(s.top) {
		return last
	}
	return s.top
}

func (s *scrollback) scroll(by int) {
	s.top, s.atStart = s.moved(s.first(), by), false
	s.held = s.top.before(s.lastPage())
}

func (s *scrollback) toStart() {
	s.top = place{}
	s.held = s.top.before(s.lastPage())
	s.atStart = s.held
}

func (s *scrollback) toEnd() { s.held, s.atStart = false, false }

// nearStart reports whether the next page up could reach the first line.
func (s *scrollback) nearStart() bool {
	return s.height > 0 && s.moved(s.first(), -s.height) == place{}
}

func (s *scrollback) rows() (rows []string) {
	for p := s.moved(s.first(), 0); p.line < len(s.lines) && len(rows) < s.height; p = (place{line: p.line + 1}) {
		wrapped := s.wrapped(p.line)[p.row:]
		for _, row := range wrapped[:min(len(wrapped), s.height-len(rows))] {
			rows = append(rows, kindStyles[s.lines[p.line].Kind].Render(row))
		}
	}
	return rows
}
