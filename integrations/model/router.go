package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/outage"
)

// Router sends each request to the first of its routes that answers. It keeps
// nothing between requests and is safe for concurrent use.
type Router struct {
	// Meter, if it is set before the first request, is told of each.
	Meter *Meter

	table atomic.Pointer[table]
	gauge outage.Gauge
}

// table is what a router goes by. It is replaced whole, and never changed.
type table struct {
	providers map[string]Provider
	endpoints []Endpoint
	defaults  Routes
	catalog   Catalog
}

func (t table) router() *Router {
	var r Router
	r.table.Store(&t)
	return &r
}

// NewRouter returns a router over the providers that are configured, by name.
// The defaults serve requests that name no routes. Its catalog is the [BuiltIn] one.
func NewRouter(providers map[string]Provider, defaults Routes) *Router {
	return table{providers: maps.Clone(providers), defaults: slices.Clone(defaults), catalog: BuiltIn()}.router()
}

// Replace has r go by the providers, defaults and catalog of another router. A request that is under way ends with the old ones.
func (r *Router) Replace(other *Router) { r.table.Store(other.table.Load()) }

// Defaults returns the routes of a request that names none.
func (r *Router) Defaults() Routes { return slices.Clone(r.table.Load().defaults) }

// WithCatalog returns a router like r that looks its models up in catalog.
func (r *Router) WithCatalog(catalog Catalog) *Router {
	t := *r.table.Load()
	t.catalog = catalog
	return t.router()
}

// WithEndpoints returns a router like r that knows where its providers are.
func (r *Router) WithEndpoints(endpoints []Endpoint) *Router {
	t := *r.table.Load()
	t.endpoints = slices.Clone(endpoints)
	return t.router()
}

// Endpoint says how to reach a provider without its adapter. It holds the provider's key.
func (r *Router) Endpoint(provider string) (Endpoint, bool) {
	for _, endpoint := range r.table.Load().endpoints {
		if endpoint.Provider == provider {
			return endpoint, true
		}
	}
	return Endpoint{}, false
}

// ProviderDefaults returns the [Catalog.DefaultRoutes] of the configured providers.
func (r *Router) ProviderDefaults() Routes {
	t := r.table.Load()
	return t.catalog.DefaultRoutes(slices.Collect(maps.Keys(t.providers)))
}

// Check reports whether [Router.Generate] has a route to try, without making a
// request. No routes mean the defaults. The error is a [*contracts.Problem]:
// [contracts.CodeInvalid] for a provider that does not exist, and
// [contracts.CodeNotConfigured] when no route's provider is configured.
func (r *Router) Check(routes Routes) error {
	_, err := r.Resolve(routes)
	return err
}

// Resolve returns the specs of the routes whose provider is configured, in
// order: at least one, or the error of [Router.Check].
func (r *Router) Resolve(routes Routes) ([]Spec, error) { return r.table.Load().resolve(routes) }

func (t *table) resolve(routes Routes) ([]Spec, error) {
	if len(routes) == 0 {
		routes = t.defaults
	}
	var usable []Spec
	for _, route := range routes {
		if t.providers[route.Provider] != nil {
			usable = append(usable, t.catalog.Lookup(route))
		} else if _, known := t.catalog[route.Provider]; !known {
			return nil, contracts.Problemf(contracts.CodeInvalid,
				"There is no model provider %q. Use one of: %s.", route.Provider, strings.Join(t.names(), ", "))
		}
	}
	if len(usable) == 0 {
		return nil, t.notConfigured(routes)
	}
	return usable, nil
}

// List describes the models, as [Catalog.List] does.
func (r *Router) List() []contracts.Model {
	t := r.table.Load()
	return t.catalog.List(slices.Collect(maps.Keys(t.providers)), t.defaults)
}

func (t *table) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(t.catalog)), maps.Keys(t.providers))
	slices.Sort(names)
	return slices.Compact(names)
}

// whereSet keeps the user of a remote server from setting a variable in their own shell.
const whereSet = "where `foundry serve` or `foundry exec` runs"

func (t *table) notConfigured(routes Routes) *contracts.Problem {
	if len(routes) == 0 && len(t.providers) > 0 {
		return contracts.Problemf(contracts.CodeNotConfigured,
			"No model is chosen. Set FOUNDRY_MODEL "+whereSet+", or pass --model, as in %s/MODEL. A server also takes a model from the web app's settings.",
			slices.Min(slices.Collect(maps.Keys(t.providers))))
	}
	if len(routes) == 0 {
		return contracts.Problemf(contracts.CodeNotConfigured,
			"No model is configured. Set ANTHROPIC_API_KEY or OPENAI_API_KEY "+whereSet+", or add a provider to config.toml. A server also takes a key from the web app's settings.")
	}
	var variables []string
	add := func(variable string) {
		if !slices.Contains(variables, variable) {
			variables = append(variables, variable)
		}
	}
	for _, route := range routes {
		settings := builtIn[route.Provider]
		add(cmp.Or(t.catalog[route.Provider].KeyVariable, settings.key))
		if settings.keyless {
			add(settings.baseURL)
		}
	}
	return contracts.Problemf(contracts.CodeNotConfigured,
		"No provider is configured for %s. Set %s "+whereSet+", or choose another model.",
		routes, strings.Join(variables, " or "))
}
