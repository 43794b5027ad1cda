package rest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// maxWait bounds all the pauses of one request. A rate limit may use it up; other failures have maxFailures.
	maxWait     = 2 * time.Minute
	maxFailures = 5
	firstPause  = 200 * time.Millisecond
	maxPause    = 10 * time.Second
)

// Send returns an answer that is a success, and an [*Error] for any other. A request that has had no effect is
// repeated, as is one that may have had, unless once is set. One whose body cannot be read again is never repeated.
func (c *Client) Send(request *http.Request, once bool) (*http.Response, error) {
	ctx, giveUp := request.Context(), time.Now().Add(maxWait)
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier, pauses.MaxInterval = firstPause, 2, maxPause
	for failures, next := 0, request.Clone(ctx); ; {
		response, err := c.attempt(next)
		if err == nil || ctx.Err() != nil || !c.repeats(err, once) || (request.Body != nil && request.Body != http.NoBody && request.GetBody == nil) {
			return response, err
		}
		if Status(err) != http.StatusTooManyRequests {
			failures++
		}
		// The sum keeps apart those who were told the same time.
		pause := retryAfter(err) + pauses.NextBackOff()
		if failures == maxFailures || time.Until(giveUp) < pause {
			return nil, err
		}
		if c.Log != nil {
			c.Log.DebugContext(ctx, "a request is repeated", "method", request.Method, "path", request.URL.Path, "after", pause, "error", err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, errors.Join(context.Cause(ctx), err)
		}
		if next = request.Clone(ctx); request.GetBody != nil {
			if next.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func (c *Client) repeats(err error, once bool) bool {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		failed, ok := errors.AsType[*net.OpError](err)
		return !once || (ok && (failed.Op == "dial" || failed.Op == "proxyconnect"))
	}
	usual := refusal.Status == http.StatusTooManyRequests || (!once && refusal.Status >= http.StatusInternalServerError)
	if c.Repeats != nil {
		return c.Repeats(refusal, usual)
	}
	return usual
}

// retryAfter is zero if the service has named no time.
func retryAfter(err error) (longest time.Duration) {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return 0
	}
	for name := range refusal.Header {
		// A service with several limits has a header for each, such as Retry-After-sandbox-create.
		if strings.HasPrefix(name, "Retry-After") {
			longest = max(longest, waitOf(refusal.Header.Get(name)))
		}
	}
	return longest
}

func waitOf(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxWait)
	}
	return 0
}
