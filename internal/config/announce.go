package config

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strings"
)

// The sizes of a key that Standard Webhooks allows.
const minSigningKeyBytes, maxSigningKeyBytes = 24, 64

// Announce says where the outgoing webhook goes. Both values are credentials.
type Announce struct {
	// URL is empty if nothing is to be announced.
	URL string `toml:"url"`
	// Secret is as Standard Webhooks writes one. Without it, nothing is signed.
	Secret string `toml:"secret"`
}

func announceSettings(c *Announce, file Announce) []setting {
	return []setting{
		{
			variable: "FOUNDRY_ANNOUNCE_URL", key: "announce.url", inFile: file.URL, credential: true, store: into(&c.URL, parseReceiverURL),
			meaning: "where [announcements](reference/announcements.md) go",
		},
		{
			variable: "FOUNDRY_ANNOUNCE_SECRET", key: "announce.secret", inFile: file.Secret, credential: true, store: into(&c.Secret, parseSigningSecret),
			meaning: "the secret that signs them: `whsec_` and 24 to 64 bytes in base64",
		},
	}
}

// parseReceiverURL takes a query and a password, unlike [parseBaseURL], since this address is never shown.
func parseReceiverURL(value string) (string, error) {
	address, err := url.Parse(value)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return "", errors.New("write it as a URL that starts with https:// or http://")
	}
	return parseToken(value)
}

func parseSigningSecret(value string) (string, error) {
	encoded, prefixed := strings.CutPrefix(value, "whsec_")
	key, err := base64.StdEncoding.DecodeString(encoded)
	if !prefixed || err != nil || len(key) < minSigningKeyBytes || len(key) > maxSigningKeyBytes {
		return "", errors.New("write whsec_ and then 24 to 64 random bytes in base64, such as `openssl rand -base64 32` prints")
	}
	return value, nil
}
