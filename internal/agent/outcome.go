package agent

import (
	"fmt"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// outcome is what the model is told of a call.
type outcome struct {
	text   string
	failed bool
}

func failure(text string) outcome { return outcome{text: text, failed: true} }

var restarted = failure(
	"The outcome is unknown: the sandbox restarted during this call. Its files are kept. Check what took effect before you repeat it.")

// describe gives a command's output, and how it ended unless that was well.
func describe(result sandbox.Result) outcome {
	text := result.Stdout.String()
	var ending string
	switch {
	case result.Ending == guestapi.TimedOut:
		ending = fmt.Sprintf("[timed out after %s]", result.Duration.Round(time.Second))
	case result.Ending == guestapi.Cancelled:
		ending = "[stopped]"
	case !result.OK():
		ending = fmt.Sprintf("[exit code %d]", result.Code)
	case text == "":
		return outcome{text: "[no output]"}
	default:
		return outcome{text: text}
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return failure(text + ending)
}
