package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/model/internal/wire"
)

const maxChatCallID = 40

// Chat answers conversations through a Chat Completions endpoint. Its requests to
// other servers than OpenAI's hold only fields that those commonly take. It is
// safe for concurrent use.
type Chat struct {
	name string
	// official is set for OpenAI's own service, whose newer fields some of the others refuse.
	official bool
	endpoint *wire.Endpoint
	service  sdk.ChatCompletionService
}

// NewChat returns the provider at an endpoint. It reads no key, account or address
// from the environment. A nil transport connects directly.
func NewChat(at model.Endpoint, transport http.RoundTripper) *Chat {
	endpoint, options := connect(at, transport)
	official := at.BaseURL == "" || at.BaseURL == model.OpenAIURL
	return &Chat{name: at.Provider, official: official, endpoint: endpoint, service: sdk.NewChatCompletionService(options...)}
}

// Stream implements [model.Provider].
func (p *Chat) Stream(ctx context.Context, name string, request model.Request, onText func(string)) (model.Reply, error) {
	source := model.Route{Provider: p.name, Model: name}.String()
	reader := chatReader{endpoint: p.endpoint, onText: onText, open: map[int64]*chatCall{}}
	stream := p.service.NewStreaming(ctx, p.params(name, source, request)).WithEventsMode()
	if err := wire.Read(ctx, p.endpoint, stream, reader.handle); err != nil {
		return model.Reply{}, err
	}
	return reader.reply(source)
}

func (p *Chat) params(name, source string, request model.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:         name,
		Messages:      chatMessages(source, request),
		StreamOptions: sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}
	if request.CacheMarks {
		markForCache(params.Messages)
	}
	if limit := optional(int64(request.MaxOutput)); p.official {
		params.MaxCompletionTokens, params.PromptCacheKey = limit, cacheKey(request)
	} else {
		params.MaxTokens = limit
	}
	for _, tool := range request.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: optional(tool.Description)}
		function.SetExtraFields(parameters(tool))
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	return params
}

func chatMessages(source string, request model.Request) (messages []sdk.ChatCompletionMessageParamUnion) {
	if request.System != "" {
		messages = append(messages, sdk.SystemMessage(request.System))
	}
	// The API takes images only from a user, and nothing between the results of one reply. So a tool's follow them all.
	var shown []sdk.ChatCompletionContentPartUnionParam
	for _, message := range wire.History(request.Messages, func(id string) bool { return len(id) <= maxChatCallID }) {
		if message.Role != model.RoleTool {
			messages, shown = appendToUser(messages, shown), nil
		}
		switch message.Role {
		case model.RoleAssistant:
			messages = append(messages, assistantMessage(wire.Parts(message, source)))
		case model.RoleTool:
			messages = append(messages, sdk.ToolMessage(toolOutput(message), message.CallID))
			if len(message.Images) > 0 {
				shown = append(shown, contentParts("The result of the call "+message.CallID+" includes:", message.Images)...)
			}
		case model.RoleUser:
			messages = appendToUser(messages, contentParts(message.Text, message.Images))
		}
	}
	return appendToUser(messages, shown)
}

func contentParts(text string, images []model.Image) (parts []sdk.ChatCompletionContentPartUnionParam) {
	if text != "" {
		parts = append(parts, sdk.TextContentPart(text))
	}
	for _, image := range images {
		parts = append(parts, sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: dataURL(image)}))
	}
	return parts
}

// appendToUser adds parts to the user's turn, because the templates of many open
// models fail on two user messages in a row. A lone text goes as a string, which every server takes.
func appendToUser(messages []sdk.ChatCompletionMessageParamUnion, parts []sdk.ChatCompletionContentPartUnionParam) []sdk.ChatCompletionMessageParamUnion {
	if len(parts) == 0 {
		return messages
	}
	if last := len(messages) - 1; last >= 0 && messages[last].OfUser != nil {
		messages, parts = messages[:last], slices.Concat(userParts(messages[last].OfUser), parts)
	}
	if len(parts) == 1 && parts[0].OfText != nil {
		return append(messages, sdk.UserMessage(parts[0].OfText.Text))
	}
	return append(messages, sdk.UserMessage(parts))
}

func userParts(message *sdk.ChatCompletionUserMessageParam) []sdk.ChatCompletionContentPartUnionParam {
	return slices.Concat(contentParts(message.Content.OfString.Value, nil), message.Content.OfArrayOfContentParts)
}

func assistantMessage(parts []wire.Part) sdk.ChatCompletionMessageParamUnion {
	var (
		message   sdk.ChatCompletionAssistantMessageParam
		text      strings.Builder
		callExtra json.RawMessage
	)
	for _, part := range parts {
		text.WriteString(part.Text)
		var reasoning chatReasoning
		if part.Reasoning != nil && json.Unmarshal(part.Reasoning, &reasoning) == nil {
			callExtra = reasoning.CallExtra
			if fields := reasoning.fields(); fields != nil {
				message.SetExtraFields(fields)
			}
		}
		if part.Call != nil {
			message.ToolCalls = append(message.ToolCalls, toolCall(*part.Call, callExtra))
			callExtra = nil
		}
	}
	message.Content.OfString = optional(text.String())
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &message}
}

func toolCall(call model.Call, extra json.RawMessage) sdk.ChatCompletionMessageToolCallUnionParam {
	function := sdk.ChatCompletionMessageFunctionToolCallParam{
		ID:       call.ID,
		Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Input},
	}
	if extra != nil {
		function.SetExtraFields(map[string]any{"extra_content": extra})
	}
	return sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: &function}
}
