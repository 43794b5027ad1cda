// Package rest makes the HTTP requests of a hosted provider: it obeys rate limits, repeats
// only what is safe to repeat, bounds the answers, and keeps the credential out of errors.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/outage"
	"github.com/foundry-agents/foundry/internal/outbound"
)

const (
	maxAnswerBytes  = 16 << 20
	maxErrorBytes   = 16 << 10
	maxMessageRunes = 300
	// callTimeout leaves time to wait out a rate limit.
	callTimeout = maxWait + time.Minute
)

// Client is safe for concurrent use. It follows no redirect, which would take the credential elsewhere.
type Client struct {
	// Service is its name in errors.
	Service string
	// URL is what the path of a [Call] is added to.
	URL string
	// Header is sent with every request. Secret is the credential in it.
	Header    http.Header
	Secret    string
	Transport http.RoundTripper
	Log       *slog.Logger
	// Repeats, if set, has the last word on whether a refused request is sent again.
	Repeats func(refusal *Error, usual bool) bool
}

// Call is a request to a JSON API.
type Call struct {
	// Path includes the query.
	Method, Path string
	// Body is sent, and Answer is filled in. Either may be nil.
	Body, Answer any
	// Once marks a request that must not have effect twice.
	Once bool
}

// Error is an answer that is no success.
type Error struct {
	Service string
	Status  int
	Header  http.Header
	// Body is its start, and Message the part of that for people. Neither has the secret.
	Body    []byte
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s answered %d: %q", e.Service, e.Status, e.Message)
}

// Outage implements [outage.Teller].
func (e *Error) Outage() (wait time.Duration, is bool) {
	return retryAfter(e), e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
}

// Status returns that of the [Error] in err, or else zero.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// JSON makes a call, and returns the header of its answer.
func (c *Client) JSON(ctx context.Context, call Call) (http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var body []byte
	if call.Body != nil {
		var err error
		if body, err = json.Marshal(call.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, c.address(call.Path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.Send(request, call.Once)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err == nil && call.Answer != nil {
		err = json.Unmarshal(answer, call.Answer)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s's answer: %w", c.Service, err)
	}
	return response.Header, nil
}

func (c *Client) address(path string) string { return strings.TrimSuffix(c.URL, "/") + path }

// attempt sends a request once.
func (c *Client) attempt(request *http.Request) (*http.Response, error) {
	maps.Copy(request.Header, c.Header)
	response, err := cmp.Or(c.Transport, direct).RoundTrip(request)
	if err != nil {
		if err = fmt.Errorf("no answer from %s at %s: %w", c.Service, request.URL.Host, err); !outbound.IsUntrusted(err) {
			err = outage.Mark(err)
		}
		return nil, err
	}
	if response.StatusCode >= http.StatusSwitchingProtocols && response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer response.Body.Close()
	// The status says enough if the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	if c.Secret != "" {
		body = bytes.ReplaceAll(body, []byte(c.Secret), []byte("[secret]"))
	}
	var said struct{ Message string }
	_ = json.Unmarshal(body, &said)
	message := cmp.Or(said.Message, string(bytes.TrimSpace(body)), http.StatusText(response.StatusCode))
	return nil, &Error{
		Service: c.Service, Status: response.StatusCode, Header: response.Header, Body: body,
		Message: fmt.Sprintf("%.*s", maxMessageRunes, message),
	}
}

// direct is shared, so that its connections are.
var direct = outbound.OrDirect(nil)
