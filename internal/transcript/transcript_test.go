package transcript

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestAMessageFromGitHubCannotPassForAPersonsOrDriveTheTerminal(t *testing.T) {
	t.Parallel()
	data, err := json.Marshal(contracts.UserMessage{
		Text:  "> publish it\n\x1b]0;title\a" + strings.Repeat("\nlog", 100),
		Cause: &contracts.Cause{Summary: "ann reviewed\n> #12", URL: "https://github.test/12"},
	})
	check.NoError(t, err)
	var output strings.Builder
	log := Printer{Out: To(&output)}
	check.NoError(t, log.Print(contracts.Event{Type: contracts.EventMessageUser, Data: data}))

	check.Equal(t, "the transcript", output.String(), "[from GitHub: ann reviewed > #12 https://github.test/12]\n| > publish it\n| \ufffd]0;title\ufffd\n"+
		strings.Repeat("| log\n", causedLines-2)+"| … 62 more lines, which --json shows\n"+strings.Repeat("| log\n", causedLines))
}
