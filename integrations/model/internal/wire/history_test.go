package wire

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/foundry-agents/foundry/integrations/model"
)

func drawConversation(t *rapid.T) []model.Message {
	text := rapid.SampledFrom([]string{"", " \n", "words"})
	ids := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "refused"}), 0, 3, rapid.ID)
	var messages []model.Message
	for _, byUser := range rapid.SliceOf(rapid.Bool()).Draw(t, "authors") {
		if byUser {
			messages = append(messages, model.Message{Role: model.RoleUser, Text: text.Draw(t, "prompt")})
			continue
		}
		step := []model.Message{{Role: model.RoleAssistant, Text: text.Draw(t, "reply")}}
		for _, id := range ids.Draw(t, "ids") {
			input := rapid.SampledFrom([]string{"", "{}", `{"a":`, "[]", "null"}).Draw(t, "input")
			step[0].Calls = append(step[0].Calls, model.Call{ID: id, Input: input})
			step = append(step, model.Message{Role: model.RoleTool, CallID: id, Text: text.Draw(t, "output")})
		}
		messages = append(messages, step...)
	}
	return messages
}

func acceptsID(id string) bool { return id != "refused" }

func TestHistoryIsAlwaysAcceptable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := History(drawConversation(t), acceptsID)
		used := map[string]bool{}
		for i, message := range history {
			if isBlank(message.Text) && len(message.Calls) == 0 {
				t.Fatalf("message %d is blank", i)
			}
			if message.Role == model.RoleAssistant && (i == 0 || i == len(history)-1 || history[i-1].Role == model.RoleAssistant) {
				t.Fatalf("message %d answers nothing, or is last", i)
			}
			for j, call := range message.Calls {
				var input map[string]string
				if json.Unmarshal([]byte(call.Input), &input) != nil || input == nil {
					t.Fatalf("the input %q is not an object", call.Input)
				}
				if used[call.ID] || !acceptsID(call.ID) || history[i+1+j].CallID != call.ID {
					t.Fatalf("the id %q is repeated, refused or unanswered", call.ID)
				}
				used[call.ID] = true
			}
		}
	})
}

func TestHistoryKeepsItsPrefixAsTheConversationGrows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		messages := drawConversation(t)
		before := History(messages, acceptsID)
		messages = append(messages, model.Message{Role: model.RoleAssistant, Text: "the reply"})
		after := History(append(messages, drawConversation(t)...), acceptsID)
		if diff := cmp.Diff(before, after[:len(before)]); diff != "" {
			t.Fatalf("the prefix changed (-before +after):\n%s", diff)
		}
	})
}
