package model

import "cmp"

// The names of the providers that need no declaration.
const (
	// ProviderAnthropic is Anthropic's Messages API.
	ProviderAnthropic = "anthropic"
	// ProviderOpenAI is OpenAI's Responses API.
	ProviderOpenAI = "openai"
	// ProviderOpenAIChat is any endpoint compatible with OpenAI's Chat Completions API.
	ProviderOpenAIChat = "openai-chat"
)

// API is a protocol that Foundry has an adapter for.
type API string

// The APIs.
const (
	// APIMessages is Anthropic's Messages.
	APIMessages API = "messages"
	// APIResponses is OpenAI's Responses.
	APIResponses API = "responses"
	// APIChat is OpenAI's Chat Completions, which most other servers offer.
	APIChat API = "chat"
)

// The base URLs of the APIs' makers.
const (
	AnthropicURL = "https://api.anthropic.com"
	OpenAIURL    = "https://api.openai.com/v1"
)

// Endpoint says how to reach a provider.
type Endpoint struct {
	// Provider is its name in a [Route].
	Provider string
	API      API
	// Key may be empty for a server that needs none.
	Key string
	// BaseURL is empty for the service of the API's maker. It includes the "/v1", except for [APIMessages].
	BaseURL string
}

// URL returns the base URL, or else that of the API's maker.
func (e Endpoint) URL() string {
	if e.API == APIMessages {
		return cmp.Or(e.BaseURL, AnthropicURL)
	}
	return cmp.Or(e.BaseURL, OpenAIURL)
}

// settings names, for messages to users, what configures a provider.
type settings struct {
	key, baseURL string
	// keyless providers work with a base URL alone.
	keyless bool
}

var builtIn = map[string]settings{
	ProviderAnthropic:  {key: "ANTHROPIC_API_KEY", baseURL: "ANTHROPIC_BASE_URL"},
	ProviderOpenAI:     {key: "OPENAI_API_KEY", baseURL: "OPENAI_BASE_URL"},
	ProviderOpenAIChat: {key: "OPENAI_API_KEY", baseURL: "OPENAI_BASE_URL", keyless: true},
}

func settingsOf(provider string) settings {
	if known, ok := builtIn[provider]; ok {
		return known
	}
	table := "[modelProviders." + provider + "]"
	return settings{key: "the key of " + table, baseURL: "the baseUrl of " + table}
}
