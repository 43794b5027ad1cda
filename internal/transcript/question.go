package transcript

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/plain"
)

// QuestionText shows a question with its choices, and an approval with all of its call's input.
func QuestionText(q contracts.Question) string {
	switch q.Kind {
	case contracts.QuestionApproval:
		return q.Text + "\n" + inputText(q.Input)
	case contracts.QuestionGate:
		return q.Text
	}
	lines := []string{q.Text}
	for i, choice := range q.Choices {
		lines = append(lines, fmt.Sprintf("  %d. %s", i+1, choice))
	}
	return strings.Join(lines, "\n")
}

// inputText leaves nothing out and lets nothing hide, since a person decides by it what may run.
func inputText(input json.RawMessage) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || len(fields) == 0 {
		return "  " + plain.Visible(string(input))
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		if text := ""; strings.HasPrefix(value, `"`) && json.Unmarshal(fields[name], &text) == nil {
			value = text
		}
		lines = append(lines, "  "+strings.ReplaceAll(plain.Visible(name+": "+value), "\n", "\n    "))
	}
	return strings.Join(lines, "\n")
}

// AnswerText takes the question that was last seen open, if any.
func AnswerText(asked *contracts.Question, answer contracts.Answer) string {
	switch {
	case asked != nil && asked.Kind == contracts.QuestionGate:
		return gateAnswerText(answer)
	case answer.Decision == contracts.DecisionOnce:
		return "Approved, this once."
	case answer.Decision == contracts.DecisionAlways:
		return "Approved, and so is each later call of this tool in the session."
	case answer.Decision == contracts.DecisionNo && answer.Text != "":
		return "Denied: " + answer.Text
	case answer.Decision == contracts.DecisionNo:
		return "Denied."
	}
	return "Answered: " + answer.Text
}

func gateAnswerText(answer contracts.Answer) string {
	text := "Yes"
	if answer.Decision == contracts.DecisionNo {
		text = "No"
	}
	if answer.Text == "" {
		return text + "."
	}
	return text + ": " + answer.Text
}
