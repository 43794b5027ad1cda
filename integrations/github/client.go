// Package github is Foundry's client for the REST API of github.com and of
// GitHub Enterprise Server, and its reader of webhooks. It runs no git.
//
// It acts as the GitHub App on accounts where that is installed, and with the
// personal token elsewhere. Installation tokens live only in memory, and are
// made again when they are needed.
//
// A call that fails returns an [*Error] with the cause and the next step, or
// the context's error if the caller cancelled it. Every request has a deadline.
// A read is tried again, briefly, after a broken connection or a server error;
// a write is sent again only if its credential was turned away, and is safe for
// the caller to repeat unless it adds a comment. A call may wait up to a minute
// for GitHub to know a new token. No call waits for a rate limit to end, and
// none is sent during one.
// Credentials go to the configured API alone, and appear in no error.
package github

import (
	"crypto/rsa"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/foundry-agents/foundry/internal/outage"
	"github.com/foundry-agents/foundry/internal/outbound"
)

const publicHost = "github.com"

// Config says which GitHub to talk to, and as whom. With neither a token nor
// an App, every call fails as [Client.Check] does.
type Config struct {
	// URL is the address of a GitHub Enterprise Server. Empty means github.com.
	URL string
	// Token, AppID and AppKey are its first [Credentials].
	Token  string
	AppID  int64
	AppKey *rsa.PrivateKey
	// Transport carries the requests. Nil means a direct connection.
	Transport http.RoundTripper
	// Cache, if set, makes the reads that are repeated for ever conditional.
	Cache Cache
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Client talks to one GitHub. It is safe for concurrent use.
type Client struct {
	*shared
	reserve Reserve
	// hidden are kept out of messages, beside the credentials that [Client.quote] always knows.
	hidden []string
}

// shared is what a client has in common with its [Client.Leaving].
type shared struct {
	requests *prometheus.CounterVec
	site     *url.URL
	http     *http.Client
	cache    Cache
	// storage fetches signed addresses, and is given no credential.
	storage *http.Client

	keyring atomic.Pointer[keyring]
	gauge   outage.Gauge

	timeout    time.Duration // for one request
	retryPause time.Duration // before the first retry
}

// New returns a client without touching the network. It fails only for a malformed URL.
func New(config Config) (*Client, error) {
	site, err := parseSite(config.URL)
	if err != nil {
		return nil, err
	}
	c := &Client{shared: &shared{
		site: site, http: newHTTPClient(apiRoot(site), config.Transport), cache: config.Cache,
		storage: &http.Client{Transport: outbound.OrDirect(config.Transport)},
		timeout: 30 * time.Second, retryPause: 200 * time.Millisecond, requests: newRequestCounter(config.Metrics),
	}}
	c.keyring.Store(&keyring{})
	c.Use(Credentials{Token: config.Token, AppID: config.AppID, AppKey: config.AppKey})
	return c, nil
}

// Leaving returns the client for work that can wait. Its calls fail as if rate-limited once only the reserve is left.
func (c *Client) Leaving(reserve Reserve) *Client { return &Client{shared: c.shared, reserve: reserve} }

// URL returns the root of GitHub's pages and git remotes, with no trailing slash.
func (c *Client) URL() string { return c.site.String() }

// APIURL returns the root of the REST API.
func (c *Client) APIURL() string { return apiRoot(c.site).String() }

// IsOut reports whether the latest request has found GitHub down, slow or limiting the rate.
func (c *Client) IsOut() bool { return c.gauge.IsOut() }
