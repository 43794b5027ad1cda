package wire

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/foundry-agents/foundry/integrations/model"
)

func TestParts(t *testing.T) {
	call := Part{Call: &model.Call{ID: "a", Name: "shell", Input: "{}"}}
	first, second := Part{Reasoning: json.RawMessage(`1`)}, Part{Reasoning: json.RawMessage(`2`)}
	message, err := Message([]Part{first, {Text: "Olé. ", Phase: "commentary"}, {Text: " "}, second, call, {Text: "So."}, first}, "here", false)
	if err != nil {
		t.Fatal(err)
	}
	shortened, withoutCalls := message, message
	shortened.Text, withoutCalls.Calls = "O", nil

	for _, test := range []struct {
		name    string
		message model.Message
		source  string
		want    []Part
	}{
		{"in order for their source", message, "here", []Part{first, {Text: "Olé. ", Phase: "commentary"}, second, call, {Text: "So."}}},
		{"plain for another source", message, "elsewhere", []Part{{Text: "Olé.  So."}, call}},
		{"plain once the text is edited", shortened, "here", []Part{{Text: "O"}, call}},
		{"plain once a call is removed", withoutCalls, "here", []Part{{Text: "Olé.  So."}}},
	} {
		if diff := cmp.Diff(test.want, Parts(test.message, test.source)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}
