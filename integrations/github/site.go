package github

import (
	"net/url"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

const enterpriseAPIPath = "/api/v3"

// parseSite reduces the configured URL to a scheme and a host. It forgives a
// missing scheme, and the API's address in place of the site's.
func parseSite(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		text = publicHost
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil || !isSiteAddress(address) {
		// The text is not repeated, since it may hold a password.
		return nil, contracts.Problemf(contracts.CodeInvalid,
			"FOUNDRY_GITHUB_URL is not the address of a GitHub. Write it as https://github.example.com, "+
				"with no user, password or path, or leave it unset for github.com.")
	}
	switch host := canonicalHost(address); host {
	case publicHost, "www." + publicHost, "api." + publicHost:
		return &url.URL{Scheme: "https", Host: publicHost}, nil
	default:
		return &url.URL{Scheme: address.Scheme, Host: host}, nil
	}
}

func isSiteAddress(address *url.URL) bool {
	path := strings.TrimRight(address.Path, "/")
	return isWeb(address) && address.Hostname() != "" && address.User == nil && address.RawQuery == "" &&
		(path == "" || path == enterpriseAPIPath)
}

func isWeb(address *url.URL) bool { return address.Scheme == "https" || address.Scheme == "http" }

// apiRoot returns where a site serves its REST API.
func apiRoot(site *url.URL) *url.URL {
	if site.Host == publicHost {
		return &url.URL{Scheme: "https", Host: "api." + publicHost, Path: "/"}
	}
	return &url.URL{Scheme: site.Scheme, Host: site.Host, Path: enterpriseAPIPath + "/"}
}

// canonicalHost returns an address's host in lower case, without its scheme's default port.
func canonicalHost(address *url.URL) string {
	defaultPort := ":443"
	if address.Scheme == "http" {
		defaultPort = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && canonicalHost(a) == canonicalHost(b)
}
