package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/outbound"
)

// proxy asks for the root of GitHub and of each model provider, with none of their credentials.
func (s Subject) proxy(ctx context.Context) findings {
	given := s.Config.Outbound
	if given.HTTPProxy == "" && given.HTTPSProxy == "" {
		return findings{checkProxy.ok("None is set, so connections are direct")}
	}
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	transport := outbound.NewTransport(given)
	defer transport.CloseIdleConnections()
	found := each(s.origins(), func(origin string) findings {
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, origin, nil)
		if err != nil {
			return nil
		}
		proxy, _ := transport.Proxy(request)
		if proxy == nil {
			return nil
		}
		return findings{s.through(transport, proxy, request)}
	})
	return orElse(found, checkProxy.skipped("Neither GitHub nor a model is reached through it",
		"If they should be, set HTTPS_PROXY for https:// addresses, and take them out of NO_PROXY"))
}

func (s Subject) origins() (origins []string) {
	addresses := []string{s.GitHub.URL(), s.GitHub.APIURL()}
	for _, endpoint := range s.Config.Endpoints() {
		addresses = append(addresses, endpoint.URL())
	}
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil && !slices.Contains(origins, parsed.Scheme+"://"+parsed.Host) {
			origins = append(origins, parsed.Scheme+"://"+parsed.Host)
		}
	}
	return origins
}

// through names a proxy only by its host, since its URL may have a password.
func (s Subject) through(transport http.RoundTripper, proxy *url.URL, request *http.Request) contracts.Finding {
	c, name, variable := checkProxy.of(request.URL.Host), "The proxy "+proxy.Host, "HTTPS_PROXY"
	if request.URL.Scheme == "http" {
		variable = "HTTP_PROXY"
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		// With no tunnel, any other status may be that of the host behind it.
		if response.StatusCode != http.StatusProxyAuthRequired {
			return c.ok(name + " leads there")
		}
		err = &outbound.TunnelError{Status: response.StatusCode}
	}
	refusal, refused := errors.AsType[*outbound.TunnelError](err)
	dial, _ := errors.AsType[*net.OpError](err)
	atProxy := dial != nil && (dial.Op == "proxyconnect" || dial.Op == "socks connect")
	switch {
	case refused && refusal.Status == http.StatusProxyAuthRequired:
		return c.failed(name+" does not accept the credentials (HTTP 407)", "Set "+variable+" to SCHEME://USER:PASSWORD@HOST:PORT, with any punctuation in the password percent-encoded")
	case refused:
		return c.failed(fmt.Sprintf("%s refuses to connect there (HTTP %d)", name, refusal.Status), "Allow that host at the proxy, or list it in NO_PROXY")
	case outbound.IsUntrusted(err) && atProxy:
		return c.failed(fmt.Sprintf("%s has a certificate that is not trusted (%v)", name, dial.Err), outbound.TrustAdvice)
	case outbound.IsUntrusted(err):
		return c.failed(fmt.Sprintf("%s leads to a certificate that is not trusted (%v)", name, err), outbound.TrustAdvice)
	case request.Context().Err() != nil:
		return c.failed(fmt.Sprintf("%s has brought no answer within %s", name, s.Patience), "Check the host and the port in "+variable+", and any firewall on the way")
	case atProxy:
		return c.failed(fmt.Sprintf("%s cannot be used (%v)", name, dial.Err), "Check that it runs, and its address and credentials in "+variable)
	}
	return c.failed(fmt.Sprintf("%s does not lead there (%v)", name, err), "Check the scheme in "+variable+" and the proxy's log, or list the host in NO_PROXY")
}
