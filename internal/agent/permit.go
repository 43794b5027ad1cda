package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/mcp"
)

// levels go from the least to the most.
var levels = contracts.PermissionLevels()

func rank(level contracts.Permissions) int { return max(0, slices.Index(levels, level)) }

// allows decides both what a thread is offered and what it may run.
func (t *thread) allows(tool tool) bool {
	return rank(t.level) >= rank(tool.needs) && (t.isMain() || !tool.mainOnly)
}

func permit(ctx context.Context, in *invocation, next handler) (outcome, error) {
	switch t := in.thread; {
	case t.allows(in.tool):
		return next(ctx, in)
	case in.tool.mainOnly:
		return failure(fmt.Sprintf("Denied: a subagent has no %s. Put what you need in your report.", in.Name)), nil
	default:
		return failure(fmt.Sprintf("Denied: your permissions are %s, which do not allow %s. Do what you can without it, and say what is left.", t.level, in.Name)), nil
	}
}

// denyAmbiguous refuses an input that a person or a hook could read otherwise than the tool does.
// Package json takes "Command" for "command", and of a repeated name keeps the last that is not null.
func denyAmbiguous(ctx context.Context, in *invocation, next handler) (outcome, error) {
	if !isObject(in.Input) {
		return next(ctx, in)
	}
	// The input is valid, so the decoder cannot fail.
	decoder, seen := json.NewDecoder(strings.NewReader(in.Input)), map[string]bool{}
	for _, _ = decoder.Token(); decoder.More(); _ = decoder.Decode(new(json.RawMessage)) {
		token, _ := decoder.Token()
		name, _ := token.(string)
		switch {
		case seen[name]:
			return failure(fmt.Sprintf("Denied: the input has %.80q twice; give each parameter once.", name)), nil
		case name != strings.ToLower(strings.ToUpper(name)) && !strings.HasPrefix(in.Name, mcp.Prefix):
			return failure(fmt.Sprintf("Denied: the input has %.80q; write each parameter's name as the schema does.", name)), nil
		}
		seen[name] = true
	}
	return next(ctx, in)
}

// Approval returns the question whether a call may go ahead. The ids are the caller's to fill in.
func Approval(tool string, input json.RawMessage) contracts.Question {
	return contracts.Question{
		Kind: contracts.QuestionApproval, Text: fmt.Sprintf("May the agent use %s?", tool), Choices: []string{"yes", "always", "no"}, Tool: tool, Input: input,
	}
}

func approve(ctx context.Context, in *invocation, next handler) (outcome, error) {
	t := in.thread
	if in.asked == nil && (!in.tool.risky || t.level == contracts.Full || t.always[in.Name]) {
		return next(ctx, in)
	}
	answer, err := in.ask(Approval(in.Name, inputJSON(in.Call)))
	switch {
	case err != nil:
		return outcome{}, err
	case answer.Decision == contracts.DecisionOnce, answer.Decision == contracts.DecisionAlways:
		return next(ctx, in)
	}
	return refused(answer), nil
}

func refused(answer contracts.Answer) outcome {
	if answer.Text != "" {
		return failure("Denied: the call was not approved, with these words: " + answer.Text)
	}
	return failure("Denied: the call was not approved. Do not try the same in another way; go on without it, or ask what to do.")
}
