package github

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/internal/outbound"
)

const (
	maxReadTries = 3
	// retryWindow keeps a slow failure from being waited for several times.
	retryWindow = 10 * time.Second
)

// A request is one exchange with the API. Its answer is decoded into a type of
// ours: go-github's type for a repository cannot take a multi-select custom property.
//
// The functions that run a request return go-github's errors, which the
// exported methods inspect and then pass through [Client.explain].
type request struct {
	// via is the credential to use. If it is nil, that for the account of owner is.
	via   *credential
	owner string

	// method is GET if it is empty.
	method string
	path   string
	query  url.Values
	body   any
	etag   string
}

func (r request) route() string {
	if len(r.query) == 0 {
		return r.path
	}
	return r.path + "?" + r.query.Encode()
}

// send runs a request, and repeats it only if its credential was turned away.
func send[T any](ctx context.Context, c *Client, r request) (answer T, response *gogithub.Response, err error) {
	switch {
	case r.via == nil:
		err = c.as(ctx, r.owner, func(via *credential) (err error) {
			r.via = via
			answer, response, err = send[T](ctx, c, r)
			return err
		})
		return answer, response, err
	case r.via.token != "":
		return exchange[T](ctx, c, r, r.via.token)
	case r.via.installation != nil:
		return sendAsInstallation[T](ctx, c, r)
	default:
		return sendAsApp[T](ctx, c, r)
	}
}

// sendAnonymously runs a request that needs no credential.
func sendAnonymously[T any](ctx context.Context, c *Client, r request) (T, error) {
	r.via = &credential{}
	answer, _, err := exchange[T](ctx, c, r, "")
	return answer, err
}

func exchange[T any](ctx context.Context, c *Client, r request, bearer string) (answer T, _ *gogithub.Response, failure error) {
	if err := r.via.quota.admit(c.reserve); err != nil {
		return answer, nil, err
	}
	defer func() {
		if !errors.Is(failure, context.Canceled) {
			c.gauge.Note(isOutage(failure))
		}
	}()
	// A go-github client that is kept holds requests back by its own idea of a
	// rate limit, in which a secondary one lasts until the primary is reset.
	api := gogithub.NewClient(c.http)
	api.BaseURL, api.UserAgent = apiRoot(c.site), "foundry"
	prepared, err := api.NewRequest(cmp.Or(r.method, http.MethodGet), r.route(), r.body)
	if err != nil {
		return answer, nil, err
	}
	if bearer != "" {
		prepared.Header.Set("Authorization", "Bearer "+bearer)
	}
	if r.etag != "" {
		prepared.Header.Set("If-None-Match", r.etag)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := c.observed(ctx, prepared, func(ctx context.Context) (*gogithub.Response, error) { return api.Do(ctx, prepared, &answer) })
	if limited := r.via.quota.note(response, err); limited != nil {
		return answer, response, limited
	}
	if err != nil && r.via.token == "" {
		err = appError{err}
	}
	return answer, response, err
}

// persist runs a request that is safe to repeat, and repeats it after a passing failure.
func persist[T any](ctx context.Context, c *Client, r request) (answer T, response *gogithub.Response, err error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = c.retryPause
	answer, err = backoff.Retry(ctx, func() (answer T, err error) {
		if answer, response, err = send[T](ctx, c, r); err != nil && !isPassing(err) {
			return answer, backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxReadTries), backoff.WithMaxElapsedTime(retryWindow))
	if isPassing(err) {
		err = retriedError{err}
	}
	return answer, response, orCancelled(ctx, err)
}

// retriedError has had its retries, which the request that needed a token or a listing must not multiply.
type retriedError struct{ error }

func (e retriedError) Unwrap() error { return e.error }

// orCancelled replaces the context's cause, which [backoff.Retry] returns and which can be any error of the caller's.
func orCancelled(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// get reads a resource that is not worth caching.
func get[T any](ctx context.Context, c *Client, r request) (T, error) {
	answer, _, err := persist[T](ctx, c, r)
	return answer, err
}

// isPassing reports whether the same request may well succeed in a moment.
func isPassing(err error) bool {
	if _, retried := errors.AsType[retriedError](err); retried {
		return false
	}
	if status := statusOf(err); status != 0 {
		return status >= http.StatusInternalServerError
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return !outbound.IsUntrusted(err)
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

// text is a string that people wrote. It decodes without the NUL that JSON allows and PostgreSQL does not.
type text string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *text) UnmarshalText(data []byte) error {
	*t = text(strings.ReplaceAll(string(data), "\x00", "\uFFFD"))
	return nil
}
