// Package anthropic is the [model.Provider] for Anthropic's Messages API.
//
// It makes one attempt at each request. A refused request, an error event, a
// stream that is silent for five minutes and one that ends before message_stop
// are each a [*model.Error], and give no reply.
package anthropic

import (
	"cmp"
	"context"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/model/internal/wire"
)

// Provider answers conversations through the Messages API. It is safe for
// concurrent use.
type Provider struct {
	name     string
	endpoint *wire.Endpoint
	messages sdk.MessageService
}

// New returns the provider at an endpoint. It reads no key, profile or address
// from the environment. A nil transport connects directly.
func New(at model.Endpoint, transport http.RoundTripper) *Provider {
	baseURL := cmp.Or(at.BaseURL, model.AnthropicURL)
	endpoint := wire.NewEndpoint(at.Provider, at.Key, baseURL, transport)
	options := []option.RequestOption{option.WithBaseURL(baseURL), option.WithHTTPClient(endpoint), option.WithMaxRetries(0)}
	if at.Key != "" {
		options = append(options, option.WithAPIKey(at.Key))
	}
	// Unlike the SDK's client, a service has only the options that it is given.
	return &Provider{name: at.Provider, endpoint: endpoint, messages: sdk.NewMessageService(options...)}
}

// Stream implements [model.Provider].
func (p *Provider) Stream(ctx context.Context, name string, request model.Request, onText func(string)) (model.Reply, error) {
	params, source := newParams(model.Route{Provider: p.name, Model: name}, request)
	reader := replyReader{onText: onText}
	if err := wire.Read(ctx, p.endpoint, p.messages.NewStreaming(ctx, params), reader.handle); err != nil {
		return model.Reply{}, err
	}
	if !reader.stopped {
		return model.Reply{}, p.endpoint.EndedEarly()
	}
	if reader.stopReason == sdk.StopReasonRefusal {
		return model.Reply{}, p.endpoint.Error(model.KindRefusal, reader.explanation)
	}
	reply, err := reader.reply(source)
	if err != nil {
		return model.Reply{}, p.endpoint.Error(model.KindDecoding, err.Error())
	}
	return reply, nil
}
