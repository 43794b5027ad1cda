package fakemodel_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestDirectives(t *testing.T) {
	type history = []fakemodel.Message
	user := func(text string) fakemodel.Message { return fakemodel.Message{Role: fakemodel.RoleUser, Text: text} }
	call := func(name, input string, holds ...string) fakemodel.Reply {
		return fakemodel.Reply{Holds: holds, Calls: []fakemodel.Call{{Name: name, Input: input}}}
	}
	var (
		called   = fakemodel.Message{Role: fakemodel.RoleAssistant, Calls: []fakemodel.Call{{ID: "one"}}}
		answered = fakemodel.Message{Role: fakemodel.RoleTool, CallID: "one", Text: "RUN: not from the user"}
		closed   = fakemodel.Message{Role: fakemodel.RoleAssistant, Text: "Done."}
		plan     = user("Please:\r\nRUN: a && b > c\r\n  HOLD: gate\nCALL: grep {\"pattern\": \"x\"}\nHOLD: end\nSAY: All set.")
	)
	for _, test := range []struct {
		name    string
		history history
		want    fakemodel.Reply
	}{
		{"no directives", history{user("Do not RUN: this\nSTREAM: many\nSTREAM: -1\nRUN: ")}, fakemodel.Say("Done.")},
		{"the first step", history{plan}, call("shell", `{"command":"a && b > c"}`)},
		{"a hold joins the next call", history{plan, called, answered}, call("grep", `{"pattern": "x"}`, "gate")},
		{"the closing", history{plan, called, answered, called, answered}, fakemodel.Reply{Holds: []string{"end"}, Pieces: []string{"All set."}}},
		{"a closing is said once", history{user("SAY: Hello"), closed, user("And?")}, fakemodel.Say("Done.")},
		{"a repeated line", history{user("RUN: a"), called, answered, closed, user("RUN: a")}, call("shell", `{"command":"a"}`)},
		{"steering waits its turn", history{user("RUN: a\nCALL: list"), called, answered, user("RUN: b")}, call("list", "{}")},
		{"a stopped hold", history{user("HOLD: gate\nSAY: One"), user("SAY: Two")}, fakemodel.Say("Two")},
		{"a stopped hold before a call", history{user("HOLD: gate\nCALL: list"), user("Go on")}, call("list", "{}")},
		{"a stream", history{user("STREAM: 2")}, fakemodel.Say("[1] ", "[2] ")},
		{"a slow stream", history{user("STREAM: 2 5ms")}, fakemodel.Reply{Pieces: fakemodel.Chunks(2), Pause: 5 * time.Millisecond}},
	} {
		got := fakemodel.Directives(fakemodel.Conversation{History: test.history, Tools: []string{"shell"}})
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
	if got := fakemodel.Directives(fakemodel.Conversation{History: history{plan}}); !cmp.Equal(got, fakemodel.Say(fakemodel.Description)) {
		t.Errorf("with no tools: got %+v, want the description", got)
	}
}
