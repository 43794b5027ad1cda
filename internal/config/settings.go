package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/outbound"
)

// setting is one value, and the places that it can come from.
type setting struct {
	flag, inFlag string
	variable     string
	// alias is a second name of the variable, which yields to the first.
	alias       string
	key, inFile string
	fallback    string
	// credential is set if the file's value must be kept from other users.
	credential bool
	store      func(value string) error
	// meaning is Markdown for the [Reference]. Unlisted keeps a fallback that depends on the machine out of that.
	meaning  string
	unlisted bool
}

// settingsOf lists every setting that has a variable, each storing into c.
func settingsOf(c *Config, flags Flags, file fileValues) []setting {
	return slices.Concat(
		mainSettings(c, flags, file), servingSettings(c, file), announceSettings(&c.Announce, file.Announce), networkSettings(&c.Network, file.Network),
		sandboxSettings(&c.SandboxProviders, file.SandboxProviders), clusterSettings(&c.Cluster, file.Cluster),
		observeSettings(&c.Observe, file.observeValues), retentionSettings(&c.Retention, file.Retention),
	)
}

func mainSettings(c *Config, flags Flags, file fileValues) []setting {
	return []setting{
		{
			flag: "--listen", inFlag: flags.Listen, variable: "FOUNDRY_LISTEN", key: "listen", inFile: file.Listen,
			fallback: "127.0.0.1:7741", store: into(&c.Listen, parseListen),
			meaning: "the address to serve on. For any but loopback, [use a TLS proxy or a certificate](reference/serving.md)",
		},
		{
			variable: "FOUNDRY_PUBLIC_URL", key: "publicUrl", inFile: file.PublicURL, store: into(&c.PublicURL, parsePublicURL),
			meaning: "the [address that people use](reference/serving.md#the-public-url), with no path; unset, each request's `Host`",
		},
		{
			variable: "FOUNDRY_PREVIEW_URL", key: "previewUrl", inFile: file.PreviewURL, store: into(&c.PreviewURL, parsePreviewURL),
			meaning: "a wildcard domain for [previews](reference/terminals.md#previews-on-a-remote-server), such as `https://preview.example.net`; unset, they lie under `localhost`",
		},
		{
			flag: "--database-url", inFlag: flags.DatabaseURL, variable: "FOUNDRY_DATABASE_URL", key: "databaseUrl", inFile: file.DatabaseURL,
			credential: hasPassword(file.DatabaseURL), store: into(&c.DatabaseURL, parseDatabaseURL),
			meaning: "a `postgres://` URL; unset, Foundry runs its own PostgreSQL. A second server on it is refused, unless both are nodes of a cluster",
		},
		{
			variable: "FOUNDRY_SECRET_KEY", key: "secretKey", inFile: file.SecretKey,
			credential: true, store: into(&c.SecretKey, parseSecretKey),
			meaning: "32 bytes in base64, from which new API tokens are derived, and which [encrypt what is secret](operations.md#the-secret-key); unset, generated into the data folder",
		},
		{
			flag: "--model", inFlag: flags.Model, variable: "FOUNDRY_MODEL", key: "model", inFile: file.Model,
			store:   into(&c.Model, parseRoutes),
			meaning: "[routes](reference/models.md#routes) in failover order",
		},
		{
			variable: "FOUNDRY_USER_CONNECTIONS", key: "userConnections", inFile: asText(file.UserConnections),
			fallback: "500", store: into(&c.UserConnections, parseCount),
			meaning: "the [websockets](api.md#subscriptions) that the owner's token may have open. Each organization's tokens share as many again, and one of them gets half at most",
		},
		{
			variable: "FOUNDRY_MAX_RUNNING_TASKS", key: "tasks.maxRunning", inFile: asText(file.Tasks.MaxRunning),
			fallback: "32", store: into(&c.Tasks.MaxRunning, parseCount),
			meaning: "the tasks that may be at work at once; others [queue](reference/tasks.md#the-queue)",
		},
		{
			variable: "FOUNDRY_SANDBOX_IDLE", key: "tasks.sandboxIdle", inFile: file.Tasks.SandboxIdle,
			fallback: "30m", store: into(&c.Tasks.SandboxIdle, parseInterval),
			meaning: "how long a sandbox goes unused before it is [suspended](reference/tasks.md#suspending)",
		},
		{
			variable: "FOUNDRY_OUTAGE_LIMIT", key: "tasks.outageLimit", inFile: file.Tasks.OutageLimit,
			fallback: "1h", store: into(&c.Tasks.OutageLimit, parseLimit),
			meaning: "how long work [waits](reliability.md#outages) for GitHub, a model or a sandbox that is out. With `0` it fails at once",
		},
		{
			variable: "FOUNDRY_SETUP_TIMEOUT", key: "tasks.setupTimeout", inFile: file.Tasks.SetupTimeout,
			fallback: "30m", store: into(&c.Tasks.SetupTimeout, parseInterval),
			meaning: "the deadline of a [setup script](reference/setup.md)",
		},
		{
			variable: "FOUNDRY_WARM_START", key: "tasks.warmStart", inFile: asText(file.Tasks.WarmStart),
			fallback: "true", store: into(&c.Tasks.WarmStart, parseSwitch),
			meaning: "whether tasks start from [warm snapshots](reference/setup.md#warm-snapshots)",
		},
		{
			variable: "FOUNDRY_MAX_STEPS", key: "agent.maxSteps", inFile: asText(file.Agent.MaxSteps),
			store:   into(&c.Agent.MaxSteps, orDefault(parseCount)),
			meaning: "the models' replies in [one turn](reference/agent.md#limits); unset or `0`, 500",
		},
		{
			variable: "FOUNDRY_MAX_COST", key: "agent.maxCost", inFile: asText(file.Agent.MaxCost),
			store:   into(&c.Agent.MaxCostUSD, orDefault(parseDollars)),
			meaning: "the US dollars that one turn may cost, where prices are known; unset or `0`, 50",
		},
		{
			variable: "FOUNDRY_GITHUB_URL", key: "github.url", inFile: file.GitHub.URL,
			store:   into(&c.GitHub.URL, parseGitHubURL),
			meaning: "a GitHub Enterprise Server. Repositories stay bound to the address that they were added from; if it moves, add them again",
		},
		{
			variable: "GITHUB_TOKEN", key: "github.token", inFile: file.GitHub.Token,
			credential: true, store: into(&c.GitHub.Token, parseToken),
			meaning: "a classic token with `repo`, or a fine-grained one that writes Contents, Pull requests and Issues, and reads Actions. Changes to `.github/workflows` also need the workflow permission",
		},
		{
			variable: "FOUNDRY_GITHUB_APP_ID", key: "github.appId", inFile: asText(file.GitHub.AppID),
			store:   into(&c.GitHub.AppID, parseAppID),
			meaning: "the numeric id of a [GitHub App](github.md). With a token too, the App is used for accounts where it is installed and the token for the rest",
		},
		{
			variable: "FOUNDRY_GITHUB_APP_KEY_FILE", key: "github.appKeyFile", inFile: inHome(c.Home, file.GitHub.AppKeyFile),
			store:   c.storeAppKey,
			meaning: "the App's RSA private key, in PKCS#1 or PKCS#8 PEM. Keep it at mode 0600",
		},
		{
			variable: "FOUNDRY_GITHUB_CLIENT_ID", key: "github.clientId", inFile: file.GitHub.ClientID,
			store:   into(&c.GitHub.ClientID, parseToken),
			meaning: "that of the same App, with which [people sign in](reference/teams.md#with-an-app-made-by-hand)",
		},
		{
			variable: "FOUNDRY_GITHUB_CLIENT_SECRET", key: "github.clientSecret", inFile: file.GitHub.ClientSecret,
			credential: true, store: into(&c.GitHub.ClientSecret, parseToken),
			meaning: "the secret that goes with it",
		},
		{
			variable: "FOUNDRY_GITHUB_WEBHOOK_SECRET", key: "github.webhookSecret", inFile: file.GitHub.WebhookSecret,
			credential: true, store: into(&c.GitHub.WebhookSecret, parseText),
			meaning: "the secret that signs [GitHub's deliveries](github.md): any text, less the spaces around it",
		},
		{
			variable: "FOUNDRY_GITHUB_POLL", key: "github.poll", inFile: file.GitHub.Poll,
			fallback: "1m", store: into(&c.GitHub.Poll, parseInterval),
			meaning: "how often repositories with live tasks are reconciled with GitHub. The others are reconciled 15 times less often",
		},
		{
			variable: "FOUNDRY_GITHUB_HANDLE", key: "github.handle", inFile: file.GitHub.Handle,
			fallback: "foundry", store: into(&c.GitHub.Handle, parseHandle),
			meaning: "what follows the `@` of a [mention](reference/pull-requests.md#mentions)",
		},
		{
			variable: "ANTHROPIC_API_KEY", key: "anthropic.apiKey", inFile: file.Anthropic.APIKey,
			credential: true, store: into(&c.Anthropic.APIKey, parseToken),
			meaning: "the key for the routes `anthropic/…`",
		},
		{
			variable: "ANTHROPIC_BASE_URL", key: "anthropic.baseUrl", inFile: file.Anthropic.BaseURL,
			store:   into(&c.Anthropic.BaseURL, func(value string) (string, error) { return parseEndpointURL(value, model.APIMessages) }),
			meaning: "another server with that API; it needs no `/v1`",
		},
		{
			variable: "OPENAI_API_KEY", key: "openai.apiKey", inFile: file.OpenAI.APIKey,
			credential: true, store: into(&c.OpenAI.APIKey, parseToken),
			meaning: "the key for the routes `openai/…`",
		},
		{
			variable: "OPENAI_BASE_URL", key: "openai.baseUrl", inFile: file.OpenAI.BaseURL,
			store:   into(&c.OpenAI.BaseURL, parseBaseURL),
			meaning: "another server with that API, with its `/v1`; the key may then be empty",
		},
		{
			variable: "FOUNDRY_CONDA_CHANNEL", key: "condaChannel", inFile: file.CondaChannel, store: into(&c.CondaChannel, parseCondaChannel),
			meaning: "the address from which agents get [Node and ripgrep](reference/installing-agents.md#node-and-ripgrep), or `none`; unset, conda-forge",
		},
		{
			variable: "FOUNDRY_CA_FILE", key: "caFile", inFile: inHome(c.Home, file.CAFile),
			store:   into(&c.Outbound.ExtraRoots, ReadRoots),
			meaning: "a PEM file of certificate authorities to trust beside the system's",
		},
		// Lower case comes first, as it does for curl and git.
		{
			variable: "https_proxy", alias: "HTTPS_PROXY", store: into(&c.Outbound.HTTPSProxy, outbound.ParseProxy),
			meaning: "the [proxy](configuration.md#proxies-and-private-certificates) for `https://` addresses",
		},
		{
			variable: "http_proxy", alias: "HTTP_PROXY", store: into(&c.Outbound.HTTPProxy, outbound.ParseProxy),
			meaning: "the one for `http://` addresses",
		},
		{
			variable: "no_proxy", alias: "NO_PROXY", store: into(&c.Outbound.NoProxy, parseText),
			meaning: "what is reached directly",
		},
	}
}

func into[T any](field *T, parse func(string) (T, error)) func(string) error {
	return func(value string) (err error) {
		*field, err = parse(value)
		return err
	}
}

// resolve stores the value of the first source that has one, and returns that source unless it is the default.
func (s setting) resolve(getenv func(string) string, path string) (contracts.SettingSource, error) {
	for _, source := range []struct {
		kind        contracts.SettingSource
		name, value string
	}{
		{contracts.SourceFlag, s.flag, s.inFlag},
		{contracts.SourceEnvironment, s.variable, getenv(s.variable)},
		{contracts.SourceEnvironment, s.alias, getenv(s.alias)},
		{contracts.SourceFile, s.key + " in " + path, s.inFile},
		{"", "the default of " + s.key, s.fallback},
	} {
		value := strings.TrimSpace(source.value)
		if value == "" {
			continue
		}
		if err := s.store(value); err != nil {
			return "", fmt.Errorf("%s is not valid: %w", source.name, err)
		}
		return source.kind, nil
	}
	return "", nil
}
