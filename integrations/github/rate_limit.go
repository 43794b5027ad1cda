package github

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"
)

// defaultRateLimitWait is what GitHub asks for when its answer names no time.
const defaultRateLimitWait = time.Minute

// rateLimitEnd returns when the rate limit behind an error ends, if it is one.
func rateLimitEnd(err error) (time.Time, bool) {
	if primary, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return primary.Rate.Reset.Time, true
	}
	if secondary, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		if secondary.RetryAfter == nil {
			return time.Now().Add(defaultRateLimitWait), true
		}
		return time.Now().Add(*secondary.RetryAfter), true
	}
	// go-github knows no 429, and knows a secondary limit only by its link to the documentation.
	refusal, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok {
		return time.Time{}, false
	}
	status := refusal.Response.StatusCode
	limited := status == http.StatusTooManyRequests ||
		status == http.StatusForbidden && strings.Contains(refusal.Message, "rate limit")
	return retryTime(refusal.Response.Header), limited
}

// retryTime reads the headers in the order that GitHub prescribes.
func retryTime(header http.Header) time.Time {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	return time.Now().Add(defaultRateLimitWait)
}

func describeRateLimit(end time.Time) string {
	if !end.After(time.Now()) {
		end = time.Now().Add(defaultRateLimitWait)
	}
	return fmt.Sprintf("the token has reached GitHub's rate limit, which ends at %s UTC (in %s). Try again then.",
		end.UTC().Format(time.TimeOnly), time.Until(end).Round(time.Second))
}
