// Package mask hides secrets in a stream of output, however the stream is cut
// into writes.
//
// It guards against accidents: a value that is echoed, logged, or sent in a
// header that a tool prints. A program that holds a secret and means to show it
// can always find an encoding that is not known here.
package mask

import (
	"bytes"
	"io"
)

// Placeholder stands for a secret, or for several that touch or overlap.
const Placeholder = "***"

// CutMark follows a line that a file tool has cut short. The start of a secret before it is hidden too.
const CutMark = " [line cut]"

// Writer passes on what is written to it, with each secret replaced. It holds
// back only an ending that may be the start of a secret. It is not safe for concurrent use.
type Writer struct {
	to io.Writer
	// forms has every form under its first two bytes, and starts says which pairs those are.
	forms  map[[2]byte][]string
	starts [256]*[256]bool

	// open is the ending that may be the start of a secret. Its first settled bytes have been dealt with.
	open    []byte
	settled int
	// hiding says that the last thing written was a placeholder.
	hiding bool
}

// NewWriter returns a writer that hides the values: as they are, line by line,
// and in base64, URL, JSON and shell encodings. Values under [MinBytes] are not hidden.
func NewWriter(w io.Writer, values []string) *Writer {
	m := &Writer{to: w, forms: map[[2]byte][]string{}}
	for _, form := range formsOf(values) {
		if m.starts[form[0]] == nil {
			m.starts[form[0]] = new([256]bool)
		}
		m.starts[form[0]][form[1]] = true
		start := [2]byte{form[0], form[1]}
		m.forms[start] = append(m.forms[start], form)
	}
	return m
}

// Write passes on all of data that is known to be no secret's start.
func (m *Writer) Write(data []byte) (int, error) {
	if len(m.forms) == 0 {
		return m.to.Write(data)
	}
	if err := m.scan(append(m.open, data...), false); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Flush passes on what is held back. Writing may go on, as after a terminal's
// pause: if that did begin a secret, the rest of it is still hidden.
func (m *Writer) Flush() error { return m.scan(m.open, true) }

func (m *Writer) scan(text []byte, flush bool) error {
	var out []byte
	show := func(end int) {
		if end > m.settled {
			out = append(out, text[m.settled:end]...)
			m.settled, m.hiding = end, false
		}
	}
	open := len(text)
	for i := range text {
		if m.starts[text[i]] == nil {
			continue
		}
		length, undecided := m.match(text[i:])
		if length > 0 && i+length > m.settled {
			if show(i); !m.hiding {
				out = append(out, Placeholder...)
			}
			m.settled, m.hiding = i+length, true
		}
		if undecided {
			if open = min(open, i); !flush {
				break
			}
		}
	}
	if show(open); flush {
		show(len(text))
	}
	m.open, m.settled = bytes.Clone(text[open:]), m.settled-open
	if len(out) == 0 {
		return nil
	}
	_, err := m.to.Write(out)
	return err
}

// match returns the length of the longest form with which text begins, and
// whether text ends inside a longer one. The first byte is that of some form.
func (m *Writer) match(text []byte) (length int, undecided bool) {
	if len(text) == 1 {
		return 0, true
	}
	if !m.starts[text[0]][text[1]] {
		return 0, false
	}
	for _, form := range m.forms[[2]byte(text)] {
		n := 2
		for n < len(form) && n < len(text) && text[n] == form[n] {
			n++
		}
		switch {
		case n == len(form):
			length = max(length, n)
		case n == len(text):
			undecided = true
		case n >= minPartBytes:
			// The mark's own start may have passed for more of the form.
			if cut := bytes.Index(text[:min(len(text), n+len(CutMark))], []byte(CutMark)); cut > 0 {
				length = max(length, cut)
			} else if len(text) < n+len(CutMark) && !bytes.ContainsAny(text[n:], "\n\x00") {
				undecided = true
			}
		}
	}
	return length, undecided
}

// Pending returns how many of the last bytes written may be the start of a secret, flushed or not.
func (m *Writer) Pending() int { return len(m.open) }
