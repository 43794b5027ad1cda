// Package client is the Go client of Foundry's API, which the CLI uses too.
//
// A refusal by the server is a [*contracts.Problem]. Each write carries an
// idempotency key of its own, and is repeated if its answer is lost, so it has
// its effect once. A request beyond the server's rate limit waits, and is repeated.
// Methods that wait follow a topic, except for [Client.AwaitApproval].
package client

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// Client talks to one server with one token. It is safe for concurrent use.
type Client struct {
	// HTTP makes the requests. It must have no timeout, since some answers are streams.
	HTTP *http.Client
	// OnDelay, if set, is told when a task that is being waited for begins to wait for an outage.
	OnDelay func(cause string)
	// OnRetry, if set, is told once of a request that is being repeated: at a rate limit, or when it has failed for a second.
	// A [Stream] with a Lost of its own does not call it.
	OnRetry func(cause error)

	url   string
	token string
}

// New returns a client of the server at a URL such as "http://127.0.0.1:7741".
func New(serverURL, token string) (*Client, error) {
	parsed, err := url.Parse(serverURL)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Host == "" {
		return nil, errors.New("the server's URL must look like http://HOST:PORT or https://HOST")
	}
	return &Client{HTTP: http.DefaultClient, url: strings.TrimRight(serverURL, "/"), token: token}, nil
}

func (c *Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.token}} }

// send returns the body of a successful answer, for the caller to close.
func (c *Client) send(ctx context.Context, method, path string, request any) (io.ReadCloser, error) {
	header := c.header()
	var body []byte
	if method != http.MethodGet {
		header.Set("Idempotency-Key", idempotencyKey(ctx))
	}
	if content, ok := request.(raw); ok {
		body = content
		header.Set("Content-Type", "application/octet-stream")
	} else if request != nil {
		var err error
		if body, err = json.Marshal(request); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	return persist(ctx, requestPatience, method != http.MethodGet, c.OnRetry, func() (io.ReadCloser, error) {
		r, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
		if err != nil {
			return nil, contracts.Problemf(contracts.CodeInvalid, "%v", err)
		}
		r.Header = header
		response, err := c.HTTP.Do(r)
		if err != nil {
			return nil, c.unreachable(err)
		}
		if response.StatusCode >= http.StatusMultipleChoices {
			defer response.Body.Close()
			return nil, c.refusal(response)
		}
		return response.Body, nil
	})
}

func (c *Client) unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		err = fmt.Errorf("%w; the CLI trusts a private authority whose certificate is in FOUNDRY_CA_FILE", err)
	}
	return fmt.Errorf("cannot reach Foundry at %s: %w", c.url, err)
}

// refusal reads a problem, or makes one of what something else at that address has said.
func (c *Client) refusal(response *http.Response) error {
	var problem contracts.Problem
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) == nil && problem.Code != "" {
		return &problem
	}
	code, seconds := contracts.CodeInvalid, 0
	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError:
		code = contracts.CodeUnavailable
	case status == http.StatusRequestEntityTooLarge, status == http.StatusRequestHeaderFieldsTooLarge:
		code = contracts.CodeTooLarge
	case status == http.StatusTooManyRequests:
		code = contracts.CodeRateLimited
		seconds, _ = strconv.Atoi(response.Header.Get("Retry-After"))
	}
	made := contracts.Problemf(code, "%s answered %s, and not as Foundry does; check the URL and any proxy", c.url, response.Status)
	made.RetryAfter = seconds
	return made
}

func call[T any](ctx context.Context, c *Client, method, path string, request any) (T, error) {
	var answer T
	body, err := c.send(ctx, method, path, request)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("read the answer to %s %s: %w", method, path, err)
	}
	return answer, nil
}

// do makes a request that has no body, and whose answer has none.
func (c *Client) do(ctx context.Context, method, path string) error {
	body, err := c.send(ctx, method, path, nil)
	if err != nil {
		return err
	}
	return body.Close()
}

// pages yields the items of a paged list, and asks for each page when it is needed.
func pages[Page, Item any](ctx context.Context, c *Client, route string, query url.Values, open func(Page) (items []Item, next string)) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for query := maps.Clone(query); ; {
			page, err := call[Page](ctx, c, http.MethodGet, route+"?"+query.Encode(), nil)
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			items, next := open(page)
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if next == "" {
				return
			}
			query.Set("cursor", next)
		}
	}
}

// pathOf fills the one %s of a route. No reference can change which route it is.
func pathOf[Ref ~string](route string, ref Ref) string {
	segment := url.PathEscape(string(ref))
	if strings.Trim(segment, ".") == "" {
		segment = "%20" + segment
	}
	return fmt.Sprintf(route, segment)
}

// Status reads the server's version, and what it lacks.
func (c *Client) Status(ctx context.Context) (contracts.Status, error) {
	return call[contracts.Status](ctx, c, http.MethodGet, "/v1/status", nil)
}
