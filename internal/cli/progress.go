package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/internal/plain"
)

// progress tells a person what a command is waiting for, until its result is printed. A log has no use for that.
func (c *cli) progress(text string) {
	switch {
	case c.redraws():
		c.spinner.show(plain.OneLine(plain.Printable(text)))
	case isTerminal(c.Stderr):
		c.notef("%s…", text)
	}
}

// redraws reports whether progress is one line that changes.
func (c *cli) redraws() bool { return c.obeys(c.Stderr) }

// retryQuiet is how long after a note of a repeated request the next is left out. Several requests may meet one outage.
const retryQuiet = 15 * time.Second

// retryNoter returns a client's OnRetry.
func (c *cli) retryNoter() func(error) {
	var (
		mu   sync.Mutex
		last time.Time
	)
	return func(cause error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(last) >= retryQuiet {
			last = time.Now()
			c.notef("Trying again: %v", cause)
		}
	}
}

const (
	// spinnerPace is also how long work may take without a spinner.
	spinnerPace = 120 * time.Millisecond
	clearLine   = "\r" + ansi.EraseLineRight
)

var spinnerFrames = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// spinner keeps a terminal's last line for what is being waited for. Whatever else
// is written meanwhile must go through [spinner.above]. A nil one shows nothing.
type spinner struct {
	to io.Writer

	mu   sync.Mutex
	text string
	// ended is nil unless it is spinning.
	ended chan struct{}
	// drawn says that it is on the screen, and midLine that something else has begun that line.
	drawn, midLine bool
}

func (s *spinner) show(text string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text = text; s.ended == nil {
		s.ended = make(chan struct{})
		go s.spin(s.ended)
	}
}

func (s *spinner) spin(ended chan struct{}) {
	began, ticker := time.Now(), time.NewTicker(spinnerPace)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-ended:
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		if s.ended == ended && !s.midLine {
			s.draw(spinnerFrames[frame%len(spinnerFrames)], time.Since(began))
		}
		s.mu.Unlock()
	}
}

func (s *spinner) draw(frame rune, waited time.Duration) {
	line := string(frame) + " " + s.text
	if waited >= time.Second {
		line += " · " + waited.Truncate(time.Second).String()
	}
	// A line that wrapped could not be cleared.
	if width := widthOf(s.to); width > 0 {
		line = ansi.Truncate(line, width-1, "…")
	}
	fmt.Fprint(s.to, clearLine, line)
	s.drawn = true
}

func (s *spinner) erase() {
	if s.drawn {
		fmt.Fprint(s.to, clearLine)
		s.drawn = false
	}
}

// stop leaves nothing on the screen.
func (s *spinner) stop() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erase(); s.ended != nil {
		close(s.ended)
		s.ended = nil
	}
}

// above returns a writer whose lines push the spinner down. Its writes are safe beside those of other goroutines.
func (s *spinner) above(w io.Writer) io.Writer {
	if s == nil {
		return w
	}
	return aboveSpinner{s, w}
}

type aboveSpinner struct {
	spinner *spinner
	to      io.Writer
}

func (a aboveSpinner) Write(data []byte) (int, error) {
	s := a.spinner
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.erase(); len(data) > 0 && (a.to == s.to || isTerminal(a.to)) {
		s.midLine = data[len(data)-1] != '\n'
	}
	return a.to.Write(data)
}
