// Package openai holds the [model.Provider] for OpenAI's Responses API, and the
// one for Chat Completions, which many other servers offer too.
//
// Each makes one attempt at a request. A refused request, an error event, a
// stream that is silent for five minutes and one that ends before it says why
// the reply is over are each a [*model.Error], and give no reply.
package openai

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/respjson"

	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/model/internal/wire"
)

const filtered = "the content filter stopped the reply"

// connect returns the options for one of the SDK's services, which, unlike its
// client, add nothing from the environment.
func connect(at model.Endpoint, transport http.RoundTripper) (*wire.Endpoint, []option.RequestOption) {
	baseURL := cmp.Or(at.BaseURL, model.OpenAIURL)
	endpoint := wire.NewEndpoint(at.Provider, at.Key, baseURL, transport)
	return endpoint, []option.RequestOption{
		option.WithBaseURL(baseURL), option.WithAPIKey(at.Key), option.WithHTTPClient(endpoint), option.WithMaxRetries(0),
	}
}

// toolOutput returns a tool message's text. Neither API has a field for failure.
func toolOutput(message model.Message) string {
	if message.Failed {
		return "Error: " + message.Text
	}
	return message.Text
}

// optional leaves a zero value out of a request.
func optional[T comparable](value T) param.Opt[T] {
	var zero T
	if value == zero {
		return param.Opt[T]{}
	}
	return param.NewOpt(value)
}

// cacheKey returns a digest, which is within the API's 64 characters and tells it nothing.
func cacheKey(request model.Request) param.Opt[string] {
	if request.CacheKey == "" {
		return param.Opt[string]{}
	}
	sum := sha256.Sum256([]byte(request.CacheKey))
	return sdk.String(hex.EncodeToString(sum[:16]))
}

func dataURL(image model.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// parameters returns the extra field that sends a tool's schema as it is
// written. The SDK's own field is a map, which loses the order of properties.
func parameters(tool model.Tool) map[string]any {
	return map[string]any{"parameters": wire.Schema(tool)}
}

// extra returns a field that the SDK does not know, or nil if it is absent or null.
func extra(fields map[string]respjson.Field, name string) json.RawMessage {
	raw := fields[name].Raw()
	if raw == respjson.Omitted || raw == respjson.Null {
		return nil
	}
	return json.RawMessage(raw)
}
