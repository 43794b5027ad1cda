package client

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/contracts"
)

const (
	// requestPatience is how long a request is repeated after its first failure.
	requestPatience = 4 * time.Second
	// doubtPatience takes its place for a write that may have arrived, since only an answer ends the doubt.
	doubtPatience = time.Minute
	// ratePatience is how long a request waits in all for a rate limit.
	ratePatience = 2 * time.Minute
	// blip is how long a request may fail before that is worth telling of.
	blip = time.Second
)

// ErrOutcomeUnknown is part of the error of a write that got no answer. Repeating
// it is safe only with the same key; see [WithIdempotencyKey].
var ErrOutcomeUnknown = errors.New("the request may have taken effect, so check before repeating it")

type keyOfContext struct{}

// WithIdempotencyKey has the write that is made with the context use this key.
// A program that stores the key can then repeat the write safely, for a day.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyOfContext{}, key)
}

func idempotencyKey(ctx context.Context) string {
	if key, _ := ctx.Value(keyOfContext{}).(string); key != "" {
		return key
	}
	return rand.Text()
}

// persist repeats an attempt until it succeeds, is refused for good, or patience runs out.
func persist[T any](ctx context.Context, patience time.Duration, write bool, onRetry func(error), attempt func() (T, error)) (T, error) {
	var (
		firstFailure time.Time
		inDoubt      bool
		held         time.Duration
		cause        error
	)
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, time.Second
	result, err := backoff.Retry(ctx, func() (T, error) {
		result, err := attempt()
		cause = err
		// It says nothing of an earlier attempt, so a doubt stays.
		if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.CodeRateLimited {
			wait := time.Duration(min(max(problem.RetryAfter, 1), math.MaxInt32)) * time.Second
			if held += wait; held > ratePatience {
				return result, backoff.Permanent(err)
			}
			return result, &backoff.RetryAfterError{Duration: wait}
		}
		if code := contracts.CodeOf(err); err == nil || (code != "" && code != contracts.CodeUnavailable) {
			inDoubt = false
			return result, backoff.Permanent(err)
		}
		if firstFailure.IsZero() {
			firstFailure = time.Now()
		}
		if write && !neverConnected(err) {
			inDoubt, patience = true, doubtPatience
		}
		if time.Since(firstFailure) >= patience {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(error, time.Duration) {
		if onRetry != nil && (held > 0 || time.Since(firstFailure) >= blip) {
			onRetry(cause)
			onRetry = nil
		}
	}))
	if inDoubt {
		err = fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	return result, err
}

func neverConnected(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return true
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || errors.Is(err, http.ErrSchemeMismatch)
}
