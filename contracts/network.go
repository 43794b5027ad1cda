package contracts

import "time"

// The limits of one repository.
const (
	MaxAllowedHosts = 500
	MaxSecrets      = 100
	MaxSecretBytes  = 64 << 10
	// MaxTotalSecretBytes bounds all of its secrets together, well within what a process can be started with.
	MaxTotalSecretBytes = 512 << 10
)

// AllowHostRequest lets a repository's sandboxes reach a host.
type AllowHostRequest struct {
	Host string `json:"host" doc:"HOST for ports 80 and 443, HOST:PORT, *.DOMAIN, or * for every name."`
}

// HostList is what a repository's sandboxes may reach, beside what its .foundry/config.toml lists.
type HostList struct {
	Hosts []AllowedHost `json:"hosts"`
}

// AllowedHost is a host that sandboxes may reach.
type AllowedHost struct {
	Host   string     `json:"host"`
	Source HostSource `json:"source" enum:"repository,server,registry"`
}

// HostSource says why a host is allowed.
type HostSource string

// The sources: an admin of the repository, the server's settings, and the registries of the server's machine.
const (
	HostOfRepository HostSource = "repository"
	HostOfServer     HostSource = "server"
	HostOfRegistry   HostSource = "registry"
)

// SetSecretRequest creates or replaces a secret.
type SetSecretRequest struct {
	Value     string `json:"value" doc:"Text of at least 4 bytes, not counting the space around it, and at most 64 KiB."`
	SetupOnly *bool  `json:"setupOnly,omitempty" doc:"Give it only to the setup script. If absent, a secret that exists keeps its setting."`
}

// Secret is all that can be read of a repository's secret.
type Secret struct {
	Name      string    `json:"name"`
	SetupOnly bool      `json:"setupOnly"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// SecretList is a repository's secrets, by name.
type SecretList struct {
	Secrets []Secret `json:"secrets"`
}
