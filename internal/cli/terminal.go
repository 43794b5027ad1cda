package cli

import (
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// usualWidth is taken for a terminal that does not tell its own.
const usualWidth = 80

// widthOf is 0 for what is no terminal.
func widthOf(w io.Writer) int {
	if !isTerminal(w) {
		return 0
	}
	if width, _, err := term.GetSize(int(w.(*os.File).Fd())); err == nil && width > 0 {
		return width
	}
	return usualWidth
}

// obeys reports whether a stream is a terminal that takes escape sequences.
func (c *cli) obeys(w io.Writer) bool {
	return isTerminal(w) && c.Getenv("TERM") != "" && c.Getenv("TERM") != "dumb"
}

// colours reports whether what is written to a stream may have a style. NO_COLOR overrules CLICOLOR_FORCE.
func (c *cli) colours(w io.Writer) bool {
	if c.Getenv("NO_COLOR") != "" {
		return false
	}
	forced := c.Getenv("CLICOLOR_FORCE")
	return forced != "" && forced != "0" || c.obeys(w) && c.Getenv("CLICOLOR") != "0"
}

// The styles use only the colours of the terminal's own theme, so that they suit any background.
var (
	unstyled  = lipgloss.NewStyle().TabWidth(lipgloss.NoTabConversion) // retired-names: allow
	strong    = unstyled.Bold(true)
	faint     = unstyled.Faint(true)
	good      = unstyled.Foreground(lipgloss.Green)
	bad       = unstyled.Foreground(lipgloss.Red)
	attention = unstyled.Foreground(lipgloss.Yellow)
	active    = unstyled.Foreground(lipgloss.Cyan)
)

// paint styles each line by itself, since lipgloss would pad them to one width.
func paint(style lipgloss.Style, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = style.Render(line)
		}
	}
	return strings.Join(lines, "\n")
}

// statusStyle is that of the first word which is a known status, as in "running (agent)" or "1 of 3 failed".
func statusStyle(text string) lipgloss.Style {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,:()", r) }) {
		switch word {
		case "ok", "ready", "idle", "done", "completed", "passed", "open", "merged", "approved", "added", "synced", "processed", "installed", "usable", "active", "default":
			return good
		case "failed", "failing", "deleted", "unreachable", "unusable", "silent":
			return bad
		case "warning", "waiting", "requested", "draining", "modified", "renamed":
			return attention
		case "pending", "provisioning", "running", "syncing", "installing":
			return active
		case "archived", "closed", "stopped", "draft", "ignored", "skipped", "unconfigured":
			return faint
		}
	}
	return unstyled
}
