package cli

import (
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestProgressIsAFewLinesInALogAndOneOnATerminal(t *testing.T) {
	t.Parallel()
	shown := func(redraw bool, total, step int64) string {
		var output strings.Builder
		m := meter{to: &output, name: "acme"}
		if redraw {
			m.redraw = func(text string) { output.WriteString("\r" + text) }
		}
		for done := int64(0); done <= 100e6; done += step {
			m.show(contracts.AgentProgress{Done: done, Total: total})
		}
		return strings.ReplaceAll(output.String(), "Installing acme…", "*")
	}
	check.Equal(t, "a log", shown(false, 100e6, 1e6), "* 0% of 100 MB\n* 25% of 100 MB\n* 50% of 100 MB\n* 75% of 100 MB\n* 100% of 100 MB\n")
	check.Equal(t, "a log with no total", shown(false, 0, 1e6), "*\n* 50 MB\n* 100 MB\n")
	check.Equal(t, "a terminal", shown(true, 100e6, 60e6), "\r* 0% of 100 MB\r* 60% of 100 MB")
}
