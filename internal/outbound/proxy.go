package outbound

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

var proxySchemes = []string{"http", "https", "socks5", "socks5h"}

var errMalformedProxy = errors.New("write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT " +
	"(or with https:// or socks5://), and percent-encode any punctuation in the password")

// ParseProxy checks the value of a variable such as HTTPS_PROXY, and returns it
// as a URL. httpproxy would pass over a malformed one and connect directly. The
// error does not quote the value.
func ParseProxy(value string) (string, error) {
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	proxy, err := url.Parse(value)
	if err != nil || !slices.Contains(proxySchemes, proxy.Scheme) || proxy.Hostname() == "" {
		return "", errMalformedProxy
	}
	// A bare /, ? or # in a password ends the host early, so that the start of
	// the password would be dialled, and shown, as a port.
	if strings.Trim(proxy.Path, "/") != "" || strings.ContainsAny(value, "?#") {
		return "", errMalformedProxy
	}
	if _, err := strconv.ParseUint(proxy.Port(), 10, 16); err != nil && proxy.Port() != "" {
		return "", errMalformedProxy
	}
	return proxy.String(), nil
}

func (c Config) proxyFunc() func(*http.Request) (*url.URL, error) {
	// Some tools take spaces between the entries, and httpproxy only commas.
	noProxy := strings.Join(strings.Fields(c.NoProxy), ",")
	choose := (&httpproxy.Config{HTTPProxy: c.HTTPProxy, HTTPSProxy: c.HTTPSProxy, NoProxy: noProxy}).ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return choose(request.URL) }
}

// TunnelError is a proxy's refusal. net/http would report a bare
// "Forbidden", which reads as the answer of the server behind it.
type TunnelError struct {
	// Proxy and Target are hosts.
	Proxy, Target string
	Status        int
}

func (e *TunnelError) Error() string {
	if e.Status == http.StatusProxyAuthRequired {
		return fmt.Sprintf("the proxy %s answered HTTP %d: check the user and password in HTTPS_PROXY", e.Proxy, e.Status)
	}
	return fmt.Sprintf("the proxy %s answered HTTP %d when asked for %s: allow that host there, or list it in NO_PROXY", e.Proxy, e.Status, e.Target)
}

func explainTunnel(_ context.Context, proxy *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return &TunnelError{Proxy: proxy.Host, Target: request.Host, Status: response.StatusCode}
}
