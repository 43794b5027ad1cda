package model_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
)

func TestParseRoutes(t *testing.T) {
	for text, want := range map[string]model.Routes{
		"":    nil,
		" \t": nil,
		"anthropic/claude-sonnet-4-5,openai/gpt-5.5": {{"anthropic", "claude-sonnet-4-5"}, {"openai", "gpt-5.5"}},
		" anthropic / a , openai/b, ":                {{"anthropic", "a"}, {"openai", "b"}},
		"openai-chat/hf.co/qwen/coder:30b":           {{"openai-chat", "hf.co/qwen/coder:30b"}},
	} {
		got, err := model.ParseRoutes(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("ParseRoutes(%q): error %v, routes (-want +got):\n%s", text, err, diff)
		}
		if again, err := model.ParseRoutes(got.String()); err != nil || !cmp.Equal(got, again) {
			t.Errorf("ParseRoutes(%q) = %v, %v; want it to read what String writes", got, again, err)
		}
	}
}

func TestParseRoutesRefusesMalformedText(t *testing.T) {
	for _, text := range []string{"gpt-5.5", "openai/", "/gpt-5.5", "openai/a,b", "openai/a anthropic/b", "openai/a\x00"} {
		if routes, err := model.ParseRoutes(text); contracts.CodeOf(err) != contracts.CodeInvalid {
			t.Errorf("ParseRoutes(%q) = %v, %v; want an invalid problem", text, routes, err)
		}
	}
}
