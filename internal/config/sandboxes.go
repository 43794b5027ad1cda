package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/foundry-agents/foundry/contracts"
)

// SandboxProviders holds the settings of each sandbox provider.
type SandboxProviders struct {
	// Default is empty if the server is to find one that works.
	Default contracts.SandboxProviderID
	// Configured are those of which a setting has been given.
	Configured []contracts.SandboxProviderID

	Local   LocalSandbox
	Docker  DockerSandbox
	E2B     E2BSandbox
	Daytona DaytonaSandbox
}

// DockerSandbox holds the settings of the docker sandbox provider.
type DockerSandbox struct {
	// Host is empty for the daemon that the docker command would use.
	Host string
	// Image is for the repositories that name none. It is empty for Foundry's own.
	Image  string
	Limits SandboxLimits
}

// E2BSandbox holds the settings of the e2b sandbox provider. Empty ones are left to its client.
type E2BSandbox struct {
	APIKey     string `toml:"apiKey"`
	Template   string `toml:"template"`
	Domain     string `toml:"domain"`
	APIURL     string `toml:"apiUrl"`
	SandboxURL string `toml:"sandboxUrl"`
}

// DaytonaSandbox holds the settings of the daytona sandbox provider. Empty ones are left to its client.
type DaytonaSandbox struct {
	APIKey   string `toml:"apiKey"`
	APIURL   string `toml:"apiUrl"`
	Target   string `toml:"target"`
	Snapshot string `toml:"snapshot"`
}

// sandboxValues is the shape of [sandboxProviders].
type sandboxValues struct {
	Default string      `toml:"default"`
	Local   localValues `toml:"local"`
	Docker  struct {
		Host  string `toml:"host"`
		Image string `toml:"image"`
		limitValues
	} `toml:"docker"`
	E2B     E2BSandbox     `toml:"e2b"`
	Daytona DaytonaSandbox `toml:"daytona"`
}

func sandboxSettings(c *SandboxProviders, file sandboxValues) []setting {
	docker, e2b, daytona := file.Docker, file.E2B, file.Daytona
	all := slices.Concat(limitSettings(&c.Local.Limits, "local", file.Local.limitValues), limitSettings(&c.Docker.Limits, "docker", docker.limitValues), []setting{
		{
			variable: "FOUNDRY_SANDBOX_PROVIDER", key: "default", inFile: file.Default, store: into(&c.Default, parseSandboxProvider),
			meaning: "`local`, `docker`, `e2b` or `daytona`; unset, [the first that works](sandboxes.md) of `local` and `docker`",
		},

		{
			variable: "FOUNDRY_DOCKER_HOST", key: "docker.host", inFile: docker.Host, store: into(&c.Docker.Host, parseDockerHost),
			meaning: "the [Docker](reference/docker.md) daemon, as `unix:///PATH` or `tcp://HOST:PORT`; unset, the one that the `docker` command would use",
		},
		{
			variable: "FOUNDRY_DOCKER_IMAGE", key: "docker.image", inFile: docker.Image, store: into(&c.Docker.Image, parseImage),
			meaning: "the image for repositories that [name none](reference/setup.md#the-image); unset, Foundry builds its own on first use",
		},

		{
			variable: "E2B_API_KEY", key: "e2b.apiKey", inFile: e2b.APIKey, credential: true, store: into(&c.E2B.APIKey, parseToken),
			meaning: "the key, without which [E2B](reference/e2b.md) cannot be chosen",
		},
		{
			variable: "FOUNDRY_E2B_TEMPLATE", key: "e2b.template", inFile: e2b.Template, store: into(&c.E2B.Template, parseToken),
			meaning: "the template that its sandboxes start from",
		},
		{
			variable: "E2B_DOMAIN", key: "e2b.domain", inFile: e2b.Domain, store: into(&c.E2B.Domain, parseDomain),
			meaning: "the domain of another installation of E2B",
		},
		{
			variable: "E2B_API_URL", key: "e2b.apiUrl", inFile: e2b.APIURL, store: into(&c.E2B.APIURL, parseBaseURL),
			meaning: "its API, if that is not under the domain",
		},
		{
			variable: "E2B_SANDBOX_URL", key: "e2b.sandboxUrl", inFile: e2b.SandboxURL, store: into(&c.E2B.SandboxURL, parseBaseURL),
			meaning: "its sandboxes, if they are not under the domain",
		},

		{
			variable: "DAYTONA_API_KEY", key: "daytona.apiKey", inFile: daytona.APIKey, credential: true, store: into(&c.Daytona.APIKey, parseToken),
			meaning: "the key, without which [Daytona](reference/daytona.md) cannot be chosen",
		},
		{
			variable: "DAYTONA_API_URL", key: "daytona.apiUrl", inFile: daytona.APIURL, store: into(&c.Daytona.APIURL, parseBaseURL),
			meaning: "another installation of Daytona",
		},
		{
			variable: "DAYTONA_TARGET", key: "daytona.target", inFile: daytona.Target, store: into(&c.Daytona.Target, parseToken),
			meaning: "the region",
		},
		{
			variable: "FOUNDRY_DAYTONA_SNAPSHOT", key: "daytona.snapshot", inFile: daytona.Snapshot, store: into(&c.Daytona.Snapshot, parseToken),
			meaning: "the snapshot that its sandboxes start from",
		},
	})
	for i := range all {
		all[i].key = sandboxTable + all[i].key
	}
	return all
}

const sandboxTable = "sandboxProviders."

// noteGiven hears of each setting that does not have its default.
func (c *SandboxProviders) noteGiven(key string) {
	for _, id := range contracts.SandboxProviderIDs() {
		if strings.HasPrefix(key, sandboxTable+string(id)+".") && !slices.Contains(c.Configured, id) {
			c.Configured = append(c.Configured, id)
		}
	}
}

func parseSandboxProvider(value string) (contracts.SandboxProviderID, error) {
	id := contracts.SandboxProviderID(strings.ToLower(value))
	if known := contracts.SandboxProviderIDs(); !slices.Contains(known, id) {
		return "", fmt.Errorf("write one of %q", known)
	}
	return id, nil
}

// parseDockerHost also takes the bare path of a socket.
func parseDockerHost(value string) (string, error) {
	if strings.HasPrefix(value, "/") {
		return "unix://" + value, nil
	}
	if address, err := url.Parse(value); err == nil && address.User == nil &&
		(strings.HasPrefix(value, "unix:///") || address.Scheme == "tcp" && address.Hostname() != "") {
		return value, nil
	}
	return "", errors.New("write it as unix:///PATH or tcp://HOST:PORT")
}

func parseImage(value string) (string, error) {
	if _, err := reference.ParseNormalizedNamed(value); err != nil { // It may quote the value.
		return "", errors.New("write it as `docker pull` takes it, such as node:22 or ghcr.io/acme/dev:1")
	}
	return value, nil
}

var hostAndPort = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:\d+)?$`)

func parseDomain(value string) (string, error) {
	if !hostAndPort.MatchString(value) {
		return "", errors.New("write a domain with no https:// and no path, such as e2b.app")
	}
	return value, nil
}
