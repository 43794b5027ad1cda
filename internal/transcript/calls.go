package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/plain"
)

func (t *Printer) call(call contracts.ToolStarted) {
	// The plan and the question are events of their own.
	if call.Name == "update_plan" || call.Name == "ask_user" {
		t.quiet[call.CallID] = true
		return
	}
	t.block(Call, Margin(call.Subagent), CallLine(call))
}

// Result prints the end of a call.
func (t *Printer) Result(result contracts.ToolFinished) {
	quiet := t.quiet[result.CallID]
	if delete(t.quiet, result.CallID); quiet && !result.Failed {
		return
	}
	indent := Margin(result.Subagent) + "  "
	t.block(Detail, indent+"| ", plain.Abridged(result.Output, outputLines))
	if result.Blob != "" {
		t.block(Note, indent, "[`foundry task blob` prints this output: "+string(result.Blob)+"]")
	}
	for _, image := range result.Images {
		t.block(Note, indent, "[the model was shown an image: "+string(image)+"]")
	}
}

// Margin tells subagents apart, whose calls interleave.
func Margin(by contracts.Subagent) string {
	if by.Subagent == 0 {
		return ""
	}
	return fmt.Sprintf("  (subagent %d) ", by.Subagent)
}

// patchedFile finds the files that a patch names.
var patchedFile = regexp.MustCompile(`(?m)^\*\*\* \w+ File: (.+)$`)

// CallLine shows a call by the input that says most about it.
func CallLine(call contracts.ToolStarted) string {
	var input struct {
		Command, Pattern, Path, Patch string
		Jobs                          []struct{ Prompt string }
	}
	var about string
	switch err := json.Unmarshal(call.Input, &input); {
	case err != nil:
	case call.Name == "shell" && input.Command != "":
		return "$ " + input.Command
	case call.Name == "delegate":
		for i, job := range input.Jobs {
			about += fmt.Sprintf("\n  %d. %s", i+1, plain.FirstWords(job.Prompt))
		}
	case call.Name == "apply_patch":
		for _, file := range patchedFile.FindAllStringSubmatch(input.Patch, -1) {
			about += " " + file[1]
		}
	case input.Command+input.Pattern+input.Path != "":
		about = " " + strings.TrimSpace(cmp.Or(input.Command, input.Pattern)+" "+input.Path)
	}
	return "* " + call.Name + cmp.Or(about, fmt.Sprintf(" %.200s", call.Input))
}

// PlanText has a line with a box for each step.
func PlanText(plan contracts.Plan) string {
	boxes := map[contracts.PlanStatus]string{contracts.PlanCompleted: "x", contracts.PlanInProgress: ">"}
	lines := make([]string, len(plan.Steps))
	for i, step := range plan.Steps {
		lines[i] = fmt.Sprintf("[%1s] %s", boxes[step.Status], step.Text)
	}
	return strings.Join(lines, "\n")
}
