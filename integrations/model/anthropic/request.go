package anthropic

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/model/internal/wire"
)

// maxTokens is within the output limit of every model since Claude 4.
const maxTokens = 32_000

var callID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// newParams translates a request, and returns the source of the reasoning in its
// reply. Whether to think is left to each model, as no one setting suits them all.
func newParams(name string, request model.Request) (params sdk.MessageNewParams, source string) {
	params = sdk.MessageNewParams{Model: name, MaxTokens: maxTokens}
	if strings.TrimSpace(request.System) != "" {
		// The tools come before the system text, so this breakpoint covers them.
		params.System = []sdk.TextBlockParam{{Text: request.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range request.Tools {
		offer := sdk.ToolParam{Name: tool.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](wire.Schema(tool))}
		if tool.Description != "" {
			offer.Description = sdk.String(tool.Description)
		}
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &offer})
	}

	prefix := newPrefix(name, request)
	for _, message := range wire.History(request.Messages, callID.MatchString) {
		switch message.Role {
		case model.RoleAssistant:
			params.Messages = append(params.Messages, assistantMessage(wire.Parts(message, prefix.source())))
		case model.RoleTool:
			params.Messages = appendToUser(params.Messages, sdk.NewToolResultBlock(message.CallID, message.Text, message.Failed))
		case model.RoleUser:
			params.Messages = appendToUser(params.Messages, sdk.NewTextBlock(message.Text))
		}
		prefix.add(message)
	}
	markForCache(params.Messages)
	return params, prefix.source()
}

func assistantMessage(parts []wire.Part) sdk.MessageParam {
	blocks := make([]sdk.ContentBlockParamUnion, len(parts))
	for i, part := range parts {
		switch {
		case part.Reasoning != nil:
			blocks[i] = param.Override[sdk.ContentBlockParamUnion](part.Reasoning)
		case part.Call != nil:
			blocks[i] = sdk.NewToolUseBlock(part.Call.ID, json.RawMessage(part.Call.Input), part.Call.Name)
		default:
			blocks[i] = sdk.NewTextBlock(part.Text)
		}
	}
	return sdk.NewAssistantMessage(blocks...)
}

// appendToUser adds a block to the user's turn, so that all results of a reply
// are in the one message that follows it.
func appendToUser(messages []sdk.MessageParam, block sdk.ContentBlockParamUnion) []sdk.MessageParam {
	if len(messages) == 0 || messages[len(messages)-1].OfUser == nil {
		return append(messages, sdk.NewUserMessage(block))
	}
	turn := messages[len(messages)-1].OfUser
	turn.Content = append(turn.Content, block)
	return messages
}

// markForCache puts breakpoints at the end of this request, which writes the
// cache, and at the end of the one before, which reads it. The API looks back
// only twenty blocks by itself, and a reply with many calls has more.
func markForCache(messages []sdk.MessageParam) {
	left := 2
	for _, message := range slices.Backward(messages) {
		if turn := message.OfUser; turn != nil && left > 0 {
			*turn.Content[len(turn.Content)-1].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
			left--
		}
	}
}

// prefix is a digest of all that precedes a message. The API binds a thinking
// block to that, and refuses the request if the system text, the tools or an
// earlier message has changed. With the digest in the source of reasoning, such
// a change only leaves the old blocks out.
type prefix struct {
	model  string
	digest hash.Hash
}

func newPrefix(name string, request model.Request) prefix {
	p := prefix{model: name, digest: sha256.New()}
	p.write(request.System)
	for _, tool := range request.Tools {
		p.write(tool.Name, tool.Description, string(tool.Schema))
	}
	return p
}

func (p prefix) add(message model.Message) {
	p.write(string(message.Role), message.Text, message.CallID)
	for _, call := range message.Calls {
		p.write(call.ID, call.Name, call.Input)
	}
}

func (p prefix) write(fields ...string) {
	for _, field := range fields {
		p.digest.Write(fmt.Appendf(nil, "%d:%s", len(field), field))
	}
}

func (p prefix) source() string {
	return fmt.Sprintf("%s/%s#%x", model.ProviderAnthropic, p.model, p.digest.Sum(nil)[:8])
}
