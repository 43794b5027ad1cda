package github

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	gogithub "github.com/google/go-github/v60/github"
)

const (
	maxReadTries = 3
	// retryWindow keeps a slow failure from being waited for several times.
	retryWindow = 10 * time.Second
	pageSize    = 100
	// maxPages ends a listing whose links never do.
	maxPages = 2000
)

// A request is one exchange with the API, in the form of go-github's methods.
// The functions that run one return go-github's errors, which the exported
// methods inspect and then pass through [Client.explain].
type request[T any] func(context.Context) (T, *gogithub.Response, error)

// newRequest prepares a request that is decoded into a type of ours. It serves
// wherever a repository is part of the answer, since go-github's type for one
// cannot decode a multi-select custom property.
func newRequest[T any](c *Client, method, route string, body any) request[T] {
	return func(ctx context.Context) (T, *gogithub.Response, error) {
		var answer T
		prepared, err := c.api.NewRequest(method, route, body)
		if err != nil {
			return answer, nil, err
		}
		response, err := c.api.Do(ctx, prepared, &answer)
		return answer, response, err
	}
}

// send runs a request once, with a deadline.
func send[T any](ctx context.Context, c *Client, run request[T]) (T, error) {
	if err := c.Check(); err != nil {
		var none T
		return none, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	answer, _, err := run(ctx)
	return answer, err
}

// read runs a request that changes nothing, and repeats it after a passing failure.
func read[T any](ctx context.Context, c *Client, run request[T]) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = c.retryPause
	answer, err := backoff.Retry(ctx, func() (T, error) {
		answer, err := send(ctx, c, run)
		if err != nil && !isPassing(err) {
			return answer, backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxReadTries), backoff.WithMaxElapsedTime(retryWindow))
	if err != nil && ctx.Err() != nil {
		// Retry returns the context's cause, which can be any error of the caller's.
		return answer, ctx.Err()
	}
	return answer, err
}

// get reads the resource at a route.
func get[T any](ctx context.Context, c *Client, route string) (T, error) {
	return read(ctx, c, newRequest[T](c, http.MethodGet, route, nil))
}

// readAll reads every page of a list. Only the page's number is taken from a
// link, so that a link cannot lead the client elsewhere.
func readAll[T any](ctx context.Context, c *Client, list func(page int) request[[]T]) ([]T, error) {
	var all []T
	page := 1
	for range maxPages {
		var next int
		items, err := read(ctx, c, func(ctx context.Context) ([]T, *gogithub.Response, error) {
			items, response, err := list(page)(ctx)
			if err == nil {
				next = response.NextPage
			}
			return items, response, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if next <= page {
			return all, nil
		}
		page = next
	}
	return nil, errEndlessList
}

// isPassing reports whether the same request may well succeed in a moment.
func isPassing(err error) bool {
	if status := statusOf(err); status != 0 {
		return status >= http.StatusInternalServerError
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// escapePath escapes each segment of a branch's name or a file's path. It
// reports false for one that git cannot have, and that would name another route.
func escapePath(path string) (string, bool) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment == "" || segment == "." || segment == ".." {
			return "", false
		}
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/"), true
}

// distinct drops the repeats that a list has when it grows between two pages.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	seen := make(map[K]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeat := seen[key(item)]
		seen[key(item)] = true
		return repeat
	})
}
