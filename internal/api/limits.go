package api

import (
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/ratelimit"
)

// maxHeadBytes bounds a request's address and headers together. It is well below
// the 1 MiB at which net/http refuses a request itself, with an answer that names no limit.
const maxHeadBytes = 128 << 10

// unmetered are the patterns of the outer mux that are not counted as signing in. The last leads to [api.authenticate].
var unmetered = []string{"GET /healthz", "GET /readyz", metricsRoute, "GET " + signInMethodsPath, "POST " + webhookPath, "/"}

// meters count requests. Failures have one of their own, so that a program with a dead token keeps no neighbour from signing in.
type meters struct {
	people            ratelimit.Limiter[string]
	failures, signIns ratelimit.Limiter[netip.Prefix]
}

func newMeters(rates config.Rates, nodes func() int) *meters {
	m := &meters{}
	m.people.PerMinute, m.failures.PerMinute, m.signIns.PerMinute = rates.Person, rates.Address, rates.Address
	m.people.Nodes, m.failures.Nodes, m.signIns.Nodes = nodes, nodes, nodes
	return m
}

// withLimits bounds the head of every request, and the rate of each route that needs no token.
func (a *api) withLimits(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := checkHead(r)
		if _, pattern := mux.Handler(r); err == nil && !slices.Contains(unmetered, pattern) {
			err = a.countByAddress(r, &a.meters.signIns, "sign-in requests")
		}
		if err != nil {
			a.writeProblem(w, r, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func checkHead(r *http.Request) error {
	size := len(r.RequestURI) + len(r.Host)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	if size > maxHeadBytes {
		return contracts.Problemf(contracts.CodeTooLarge, "the request's address and headers have %d bytes, and the limit is %d KiB", size, maxHeadBytes>>10)
	}
	return nil
}

func (a *api) count(p access.Principal) error {
	key, whose := string(p.UserID), "one person, with all their tokens"
	if organization := p.CountsUnder(); organization != "" {
		key, whose = key+" "+string(organization), "the owner's tokens for one organization"
	}
	if wait := a.meters.people.Take(key, time.Now()); wait > 0 {
		return a.tooFast(wait, fmt.Sprintf("%d requests a minute for %s (FOUNDRY_RATE_LIMIT)", a.Rates.Person, whose))
	}
	return nil
}

// countFailure returns what answers a request that has failed. It comes after the credential
// has been checked, so a valid one is never refused for what others at its address have done.
func (a *api) countFailure(r *http.Request, failure error) error {
	if contracts.CodeOf(failure) == contracts.CodeUnauthenticated {
		if err := a.countByAddress(r, &a.meters.failures, "requests without a valid credential"); err != nil {
			return err
		}
	}
	return failure
}

func (a *api) countByAddress(r *http.Request, meter *ratelimit.Limiter[netip.Prefix], what string) error {
	client := ratelimit.Client(r, a.Rates.TrustedProxies)
	if wait := meter.Take(client, time.Now()); wait > 0 {
		return a.tooFast(wait, fmt.Sprintf("%d %s a minute from %s (FOUNDRY_ADDRESS_RATE_LIMIT)", a.Rates.Address, what, client))
	}
	return nil
}

func (a *api) tooFast(wait time.Duration, limit string) error {
	if nodes := a.Nodes.Count(); nodes > 1 {
		limit += fmt.Sprintf(", in even parts for %d nodes", nodes)
	}
	seconds := int(math.Ceil(wait.Seconds()))
	p := contracts.Problemf(contracts.CodeRateLimited, "the limit is %s; try again in %d s", limit, seconds)
	p.RetryAfter = seconds
	return p
}

// bodyTooLarge rewords huma's message, which is the only place where it gives the limit.
func bodyTooLarge(message string) string {
	var limit int
	if _, err := fmt.Sscanf(message, "request body is too large limit=%d", &limit); err != nil {
		return message
	}
	return fmt.Sprintf("the request's body is too large: the limit is %d MiB", limit>>20)
}
