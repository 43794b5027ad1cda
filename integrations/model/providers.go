package model

// The names of the providers that Foundry has adapters for.
const (
	// ProviderAnthropic is Anthropic's Messages API.
	ProviderAnthropic = "anthropic"
	// ProviderOpenAI is OpenAI's Responses API.
	ProviderOpenAI = "openai"
	// ProviderOpenAIChat is any endpoint compatible with OpenAI's Chat Completions API.
	ProviderOpenAIChat = "openai-chat"
)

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
	return settings{key: "the provider's key", baseURL: "the provider's base URL"}
}

// DefaultRoutes returns a route to the current mid-tier model of each provider
// that is configured. [ProviderOpenAIChat] has none, because nothing says which
// models its endpoint serves.
func DefaultRoutes(providers map[string]Provider) Routes {
	var routes Routes
	for _, route := range (Routes{
		{Provider: ProviderAnthropic, Model: "claude-sonnet-5-5"},
		{Provider: ProviderOpenAI, Model: "gpt-6.1-terra"},
	}) {
		if providers[route.Provider] != nil {
			routes = append(routes, route)
		}
	}
	return routes
}
