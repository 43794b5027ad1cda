package config

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/foundry-agents/foundry/internal/allowlist"
)

// TLS names the PEM files with which the server speaks TLS itself. Both are set, or neither.
type TLS struct {
	CertFile string `toml:"certFile"`
	KeyFile  string `toml:"keyFile"`
}

// Rates bounds the requests of a minute. Zero means no bound.
type Rates struct {
	Person int
	// Address is for failures to authenticate, and apart from those for the routes that sign in.
	Address int
	// TrustedProxies are those whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
}

func servingSettings(c *Config, file fileValues) []setting {
	return []setting{
		{
			variable: "FOUNDRY_TLS_CERT_FILE", key: "tls.certFile", inFile: inHome(c.Home, file.TLS.CertFile), store: into(&c.TLS.CertFile, parsePEMPath),
			meaning: "a certificate chain in PEM, to [serve TLS](reference/serving.md#tls)",
		},
		{
			variable: "FOUNDRY_TLS_KEY_FILE", key: "tls.keyFile", inFile: inHome(c.Home, file.TLS.KeyFile), store: into(&c.TLS.KeyFile, parsePEMPath),
			meaning: "its key in PEM",
		},
		{
			variable: "FOUNDRY_RATE_LIMIT", key: "rateLimit", inFile: asText(file.RateLimit), fallback: "30000", store: into(&c.Rates.Person, orNone(parseCount)),
			meaning: "one person's [requests in a minute](reference/serving.md#rates), or `none`",
		},
		{
			variable: "FOUNDRY_ADDRESS_RATE_LIMIT", key: "addressRateLimit", inFile: asText(file.AddressRateLimit),
			fallback: "600", store: into(&c.Rates.Address, orNone(parseCount)),
			meaning: "one address's failures to authenticate in a minute, and as many requests to sign in; or `none`",
		},
		{
			variable: "FOUNDRY_TRUSTED_PROXIES", key: "trustedProxies", inFile: strings.Join(file.TrustedProxies, ","),
			store:   into(&c.Rates.TrustedProxies, listOf(allowlist.ParseRange)),
			meaning: "a list of the addresses and ranges of [proxies](reference/serving.md#behind-a-proxy) whose `X-Forwarded-For` is believed",
		},
	}
}

func (c Config) checkTLS() error {
	switch {
	case (c.TLS.CertFile == "") != (c.TLS.KeyFile == ""):
		return errors.New("TLS needs both FOUNDRY_TLS_CERT_FILE and FOUNDRY_TLS_KEY_FILE (tls.certFile and tls.keyFile); they may name the same file")
	case c.TLS.CertFile != "" && c.PublicURL != nil && c.PublicURL.Scheme != "https":
		return errors.New("the server speaks TLS, so FOUNDRY_PUBLIC_URL (publicUrl) must start with https://")
	}
	return nil
}
