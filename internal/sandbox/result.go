package sandbox

import (
	"fmt"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// Result is a command that has ended.
type Result struct {
	guestapi.Exit
	Stdout, Stderr Output
}

// Output is what a command wrote, less its middle if it was long.
type Output struct {
	head, tail []byte
	omitted    int64
}

// add appends data that follows a gap of lost bytes, and returns how much is held.
func (o *Output) add(lost int64, data []byte) int {
	if o.omitted += lost; o.omitted == 0 {
		o.head = append(o.head, data...)
	} else {
		o.tail = append(o.tail, data...)
	}
	return len(o.head) + len(o.tail)
}

// String returns the output as valid UTF-8, with a line in place of what was omitted.
func (o Output) String() string {
	text := string(o.head)
	if o.omitted > 0 {
		text += fmt.Sprintf("\n[%d bytes omitted]\n%s", o.omitted, o.tail)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// maxExcerptBytes is how much of a failed command's output goes into an error.
const maxExcerptBytes = 4 << 10

// failure describes a command that did not succeed, by the end of what it wrote.
func (r Result) failure(what string) error {
	said := strings.TrimSpace(strings.TrimSpace(r.Stdout.String()) + "\n" + r.Stderr.String())
	if len(said) > maxExcerptBytes {
		said = "…" + strings.ToValidUTF8(said[len(said)-maxExcerptBytes:], "")
	}
	if said != "" {
		said = ":\n" + said
	}
	if r.Ending == guestapi.TimedOut {
		return fmt.Errorf("%s timed out after %s%s", what, r.Duration.Round(time.Second), said)
	}
	return fmt.Errorf("%s failed with exit code %d%s", what, r.Code, said)
}
