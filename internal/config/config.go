// Package config gathers the server's settings.
//
// A setting comes from the first of these that has it: a flag, the environment,
// FOUNDRY_HOME/config.toml, what is saved in the server (see [Config.WithSaved]),
// the default. A blank value counts as none. Loading changes nothing on disk.
// It reports every bad value at once, each with where it came from, and never
// quotes one, since a token can be pasted anywhere.
package config

import (
	"crypto/rsa"
	"errors"
	"math"
	"net/url"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/outbound"
	"github.com/foundry-agents/foundry/internal/roster"
)

// Flags are the settings that the command line can give. Empty means not given.
type Flags struct {
	Home        string
	Listen      string
	DatabaseURL string
	Model       string
}

// Config is the settings in effect. It holds credentials, and must not be logged.
type Config struct {
	Home home.Dir
	// Listen is the API's address, as HOST:PORT.
	Listen string
	// PublicURL is the origin at which people and GitHub reach the server. It is nil if each request is to tell.
	PublicURL *url.URL
	TLS       TLS
	Rates     Rates
	// PreviewURL is the address under whose host previews lie. It is nil if they lie under localhost.
	PreviewURL *url.URL
	// DatabaseURL is empty when Foundry is to run its own PostgreSQL.
	DatabaseURL string
	// SecretKey is in base64, or empty when the key in Home is to be used.
	SecretKey string
	// Model lists routes in failover order, separated by commas. It may be empty.
	Model string
	// CondaChannel is where Node and ripgrep come from: an address, [NoCondaChannel], or empty for conda-forge.
	CondaChannel string
	// UserConnections bounds the websockets of a user's own token, and apart from those, of their tokens for each organization.
	UserConnections int
	Tasks           Tasks
	Agent           Agent
	// Agents are those that can be chosen beside the built-in one.
	Agents roster.Roster

	GitHub           GitHub
	Anthropic        ModelProvider
	OpenAI           ModelProvider
	Declared         Declared
	SandboxProviders SandboxProviders
	Outbound         outbound.Config
	Network          Network
	Announce         Announce
	Cluster          Cluster
	Observe          Observe
	Retention        Retention

	// Sources says where those of the [Config.Savable] settings that are set have come from.
	Sources map[contracts.SettingKey]contracts.SettingSource
	// Warnings are sentences for the operator, on settings that do not prevent a start.
	Warnings []string
}

// Tasks says how tasks share the machine.
type Tasks struct {
	// MaxRunning bounds those that are being set up or whose agent is at work.
	MaxRunning int
	// SandboxIdle is how long a sandbox goes unused before it is suspended.
	SandboxIdle  time.Duration
	SetupTimeout time.Duration
	// OutageLimit is how long work waits for GitHub, a model or a sandbox that is out.
	OutageLimit time.Duration
	WarmStart   bool
}

// Agent bounds one turn of the agent. Zero leaves a limit to the agent.
type Agent struct {
	MaxSteps   int
	MaxCostUSD float64
}

// GitHub says how to reach GitHub.
type GitHub struct {
	// URL is the root of a GitHub Enterprise Server, with no trailing slash, or
	// empty for github.com.
	URL string
	// Token is a personal token. It serves the accounts where the App is not installed.
	Token string
	// AppID and AppKey identify a GitHub App. Both are set, or neither.
	AppID  int64
	AppKey *rsa.PrivateKey
	// AppSaved says that the App comes from the saved settings.
	AppSaved bool
	// ClientID and ClientSecret are the App's, and let people sign in. Both are set, or neither.
	ClientID, ClientSecret string
	// WebhookSecret signs GitHub's deliveries.
	WebhookSecret string
	// Poll is how often repositories with live tasks are reconciled. The others
	// are reconciled 15 times less often.
	Poll time.Duration
	// Handle is what follows the @ of a mention.
	Handle string
}

// SeldomPoll is how often the other repositories are reconciled.
func (g GitHub) SeldomPoll() time.Duration {
	return min(g.Poll, math.MaxInt64/seldomFactor) * seldomFactor
}

const seldomFactor = 15

// ModelProvider says how to reach a provider of models.
type ModelProvider struct {
	APIKey string `toml:"apiKey"`
	// BaseURL has no trailing slash. It is empty for the provider's own service.
	BaseURL string `toml:"baseUrl"`
}

// LocalSandbox holds the settings of the local sandbox provider. Paths are absolute.
type LocalSandbox struct {
	// Mounts are folders of the host that sandboxes see, read-only.
	Mounts []string
	// Path are folders that go first on a sandbox's PATH.
	Path []string
	// CopySnapshots keeps sandboxes from using overlays.
	CopySnapshots bool
	Limits        SandboxLimits
}

// Load gathers and checks the settings. getenv reads the environment.
func Load(flags Flags, getenv func(string) string) (Config, error) {
	dir, err := home.Locate(flags.Home, getenv)
	if err != nil {
		return Config{}, err
	}
	saved, err := readFile(dir.Path("config.toml"))
	if err != nil {
		return Config{}, err
	}

	config := Config{Home: dir}
	var (
		problems    []error
		credentials bool
	)
	for _, s := range settingsOf(&config, flags, saved.values) {
		source, err := s.resolve(getenv, saved.path)
		problems = append(problems, err)
		config.noteSource(contracts.SettingKey(s.key), source)
		if source != "" {
			config.SandboxProviders.noteGiven(s.key)
		}
		credentials = credentials || (s.credential && s.inFile != "")
	}
	local := saved.values.SandboxProviders.Local
	problems = append(problems,
		saved.declare(&config, getenv),
		saved.agents(&config),
		saved.folders(&config.SandboxProviders.Local.Mounts, "sandboxProviders.local.mounts", local.Mounts, parseFolder),
		saved.folders(&config.SandboxProviders.Local.Path, "sandboxProviders.local.path", local.Path, parsePathEntry),
	)
	config.SandboxProviders.Local.CopySnapshots = local.CopySnapshots
	if err := errors.Join(problems...); err != nil {
		return Config{}, err
	}
	// Only now does a missing half mean that it was not given.
	if err := errors.Join(config.GitHub.checkApp(), config.checkTLS(), config.settleCluster()); err != nil {
		return Config{}, err
	}

	if (credentials || saved.declaresKey()) && saved.shared {
		config.Warnings = append(config.Warnings, exposure(saved.path))
	}
	return config, nil
}
