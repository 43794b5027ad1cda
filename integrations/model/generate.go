package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/internal/outage"
)

const (
	retriesPerRoute = 3
	firstWait       = time.Second
	// maxRetryAfter is the longest that a person is kept waiting for one route.
	maxRetryAfter = time.Minute
)

// Observer follows a call of [Router.Generate], on the calling goroutine.
// Either function may be nil.
type Observer struct {
	// Text receives the reply's text as it arrives.
	Text func(string)
	// Retry is called before every attempt but the first, ahead of the wait.
	// The text received so far is void.
	Retry func(Retry)
}

// Retry announces a further attempt, on the same route or the next.
type Retry struct {
	Failed, Next Route
	// Cause is the [*Error] that ended the attempt on Failed.
	Cause error
	// Wait is the time until the attempt on Next.
	Wait time.Duration
}

// Generate returns the reply to a request, and the model that gave it. No routes
// mean the defaults, and a route whose provider is not configured is passed over.
// compose is called once for each route that is tried, on the calling goroutine.
//
// The [Kind] of a failure decides what follows it. One that tends to pass is
// retried three times, after 1, 2 and 4 seconds with jitter, or after the
// provider's Retry-After if that is longer. A provider that asks for more than a
// minute is given up at once.
//
// The error is that of [Router.Check], or ctx's, or that of the last attempt, whose model is
// returned with it. If all routes fail and any by an outage, it is the last of those.
func (r *Router) Generate(ctx context.Context, routes Routes, compose func(Spec) Request, observer Observer) (Reply, Spec, error) {
	t := r.table.Load()
	specs, err := t.resolve(routes)
	if err != nil {
		return Reply{}, Spec{}, err
	}
	if observer.Text == nil {
		observer.Text = func(string) {}
	}
	var passing error
	attempts := attempts{specs: specs, compose: compose}
	for {
		spec := attempts.specs[0]
		metered, end := r.Meter.Begin(ctx, spec)
		reply, err := t.providers[spec.Provider].Stream(metered, spec.Model, attempts.nextRequest(), observer.Text)
		if end(reply.Usage, err); err == nil {
			r.gauge.Note(false)
			return reply, spec, nil
		}
		if ctx.Err() != nil {
			return Reply{}, spec, ctx.Err()
		}
		wait, ok := attempts.advance(err)
		if outage.Is(err) {
			passing = err
		}
		if !ok {
			// A route that is only out is worth waiting for, whatever is wrong with those after it.
			if len(attempts.specs) == 0 && passing != nil {
				err = passing
			}
			r.gauge.Note(outage.Is(err))
			return Reply{}, spec, err
		}
		if observer.Retry != nil {
			observer.Retry(Retry{Failed: spec.Route, Next: attempts.specs[0].Route, Cause: err, Wait: wait})
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			return Reply{}, spec, ctx.Err()
		}
	}
}

// attempts is the position of one request in its routes.
type attempts struct {
	compose func(Spec) Request
	// specs are those not yet given up. The fields below concern the first.
	specs         []Spec
	request       *Request
	retries       int
	dropReasoning bool
}

func (a *attempts) nextRequest() Request {
	if a.request == nil {
		a.request = new(a.compose(a.specs[0]).fit(a.specs[0]))
	}
	request := *a.request
	if a.dropReasoning {
		request.Messages = slices.Clone(request.Messages)
		for i := range request.Messages {
			request.Messages[i].Reasoning = nil
		}
	}
	return request
}

// advance moves to the attempt that follows a failure, if there is one, and
// returns the wait before it.
func (a *attempts) advance(err error) (wait time.Duration, ok bool) {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return 0, false
	}
	switch failure.Kind {
	case KindRateLimit, KindServer, KindNetwork, KindDecoding:
		if a.retries == retriesPerRoute || failure.RetryAfter > maxRetryAfter {
			return 0, a.nextRoute()
		}
		wait = max(jitter(firstWait<<a.retries), failure.RetryAfter)
		a.retries++
		return wait, true
	case KindAuthentication, KindUnknownModel, KindQuota, KindCertificate:
		return 0, a.nextRoute()
	case KindStaleReasoning:
		if a.dropReasoning {
			return 0, false
		}
		a.dropReasoning = true
		return 0, true
	default:
		return 0, false
	}
}

func (a *attempts) nextRoute() bool {
	*a = attempts{compose: a.compose, specs: a.specs[1:]}
	return len(a.specs) > 0
}

// jitter lengthens a wait by up to a quarter, so that sessions which fail
// together do not come back together.
func jitter(wait time.Duration) time.Duration { return wait + rand.N(wait/4) }

// IsOut reports whether the latest request has found all its routes out.
func (r *Router) IsOut() bool { return r.gauge.IsOut() }
