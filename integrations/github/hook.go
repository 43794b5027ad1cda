package github

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

// CanReach reports whether GitHub may be able to send webhooks to a host. An Enterprise Server may be on a private network itself.
func (c *Client) CanReach(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	inside := c.site.Host != publicHost
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && (inside || !address.IsPrivate())
	}
	dot := strings.LastIndex(host, ".")
	switch host[dot+1:] {
	case "localhost":
		return false
	case "local", "internal", "lan", "arpa":
		return inside
	default:
		return inside || dot >= 0
	}
}

// SetWebhookSecret has GitHub sign the App's deliveries with a secret.
func (c *Client) SetWebhookSecret(ctx context.Context, secret string) error {
	c = c.hiding(secret)
	a, err := c.app()
	if err == nil {
		_, _, err = persist[struct{}](ctx, c, request{via: a.itself, method: http.MethodPatch, path: "app/hook/config", body: map[string]string{"secret": secret}})
	}
	return c.explain(err, "set the secret of the App's webhook")
}

// Hook is the App's webhook. It is zero if the App has none.
type Hook struct {
	// URL has no login and no query, which may be secrets.
	URL       string
	HasSecret bool
	// Attempts are the latest, newest first.
	Attempts []Attempt
}

// Attempt is one try of GitHub's at a delivery.
type Attempt struct {
	At time.Time `json:"delivered_at"`
	// Code is the HTTP status, and Outcome GitHub's words for it or for the lack of an answer.
	Code    int    `json:"status_code"`
	Outcome string `json:"status"`
}

// InspectHook asks GitHub about the App's webhook.
func (c *Client) InspectHook(ctx context.Context) (Hook, error) {
	a, err := c.app()
	if err != nil {
		return Hook{}, err
	}
	type configJSON struct {
		URL    string `json:"url"`
		Secret string `json:"secret"`
	}
	config, err := get[configJSON](ctx, c, request{via: a.itself, path: "app/hook/config"})
	if isNotFound(err) || err == nil && config.URL == "" {
		return Hook{}, nil
	} else if err != nil {
		return Hook{}, c.explain(err, "read the App's webhook")
	}
	address, err := url.Parse(config.URL)
	if err != nil {
		return Hook{}, c.explain(errStrangeAnswer, "read the App's webhook")
	}
	hook := Hook{URL: (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String(), HasSecret: config.Secret != ""}
	hook.Attempts, err = get[[]Attempt](ctx, c, request{via: a.itself, path: "app/hook/deliveries", query: url.Values{"per_page": {"30"}}})
	slices.SortStableFunc(hook.Attempts, func(a, b Attempt) int { return b.At.Compare(a.At) })
	return hook, c.explain(err, "list the deliveries of the App's webhook")
}
