package guestapi_test

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// Guests outlive an upgrade of the server, so this text never changes.
var framesByText = map[string]guestapi.Frame{
	`{"output":1,"offset":5,"size":3}` + "\n\x00\n\xff":              {Output: guestapi.Stderr, Offset: 5, Data: []byte("\x00\n\xff")},
	`{"exit":{"ending":"timed_out","code":143,"duration":9}}` + "\n": {Exit: &guestapi.Exit{Ending: guestapi.TimedOut, Code: 143, Duration: 9}},
}

func readFrame(text string) (guestapi.Frame, error) {
	return guestapi.ReadFrame(bufio.NewReader(strings.NewReader(text)))
}

func TestFramesKeepTheirForm(t *testing.T) {
	for text, frame := range framesByText {
		var written strings.Builder
		if err := guestapi.WriteFrame(&written, frame); err != nil || written.String() != text {
			t.Errorf("wrote %q (%v), want %q", &written, err, text)
		}
		read, err := readFrame(text)
		if diff := cmp.Diff(frame, read, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("reading %q (%v) (-want +got):\n%s", text, err, diff)
		}
	}
}

func TestAFrameThatIsCutShortIsTheStreamsFault(t *testing.T) {
	for text := range framesByText {
		for cut := range len(text) {
			if _, err := readFrame(text[:cut]); err == nil || errors.Is(err, guestapi.ErrBadFrame) {
				t.Errorf("reading %q gives %v, want the stream's error", text[:cut], err)
			}
		}
	}
}
