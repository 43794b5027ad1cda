package model

import (
	"strings"
	"unicode"

	"github.com/foundry-agents/foundry/contracts"
)

// Route is a model and the provider that serves it.
type Route struct {
	Provider, Model string
}

// String returns the route as PROVIDER/MODEL.
func (r Route) String() string { return r.Provider + "/" + r.Model }

// Routes are routes in failover order.
type Routes []Route

// String returns the routes in the form that [ParseRoutes] reads.
func (r Routes) String() string {
	texts := make([]string, len(r))
	for i, route := range r {
		texts[i] = route.String()
	}
	return strings.Join(texts, ",")
}

// ParseRoutes reads a list such as "anthropic/claude-sonnet-5-5,openai/gpt-5.5".
// A model's name runs from the first slash to the comma, so it may hold slashes
// and colons. Blank text gives nil, and malformed text a [*contracts.Problem].
// Whether the providers exist is for [Router.Check] to say.
func ParseRoutes(text string) (Routes, error) {
	var routes Routes
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		provider, name, _ := strings.Cut(item, "/")
		route := Route{Provider: strings.TrimSpace(provider), Model: strings.TrimSpace(name)}
		if !isWord(route.Provider) || !isWord(route.Model) {
			return nil, contracts.Problemf(contracts.CodeInvalid,
				"%q is not a model route. Write PROVIDER/MODEL, with commas between routes, "+
					"as in anthropic/claude-sonnet-5-5,openai/gpt-5.5.", item)
		}
		routes = append(routes, route)
	}
	return routes, nil
}

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
}
