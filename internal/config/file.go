package config

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/internal/tomlfile"
)

// dottedModel matches the complaint about a key that may be the second half of a model's name.
var dottedModel = regexp.MustCompile(`unknown key "modelProviders\.[^.]+\.models\.[^."]+\.\d`)

// fileValues is the shape of config.toml.
type fileValues struct {
	Listen      string `toml:"listen"`
	PublicURL   string `toml:"publicUrl"`
	PreviewURL  string `toml:"previewUrl"`
	DatabaseURL string `toml:"databaseUrl"`
	SecretKey   string `toml:"secretKey"`
	Model       string `toml:"model"`
	CAFile      string `toml:"caFile"`
	// CondaChannel is an address, or "none".
	CondaChannel string `toml:"condaChannel"`
	// UserConnections is an integer or a string.
	UserConnections any `toml:"userConnections"`
	Tasks           struct {
		// MaxRunning is an integer and WarmStart a boolean, or each a string.
		MaxRunning   any    `toml:"maxRunning"`
		WarmStart    any    `toml:"warmStart"`
		SandboxIdle  string `toml:"sandboxIdle"`
		SetupTimeout string `toml:"setupTimeout"`
		OutageLimit  string `toml:"outageLimit"`
	} `toml:"tasks"`
	// Agent's limits are numbers or strings.
	Agent struct {
		MaxSteps any `toml:"maxSteps"`
		MaxCost  any `toml:"maxCost"`
	} `toml:"agent"`
	Agents map[string]agentValues `toml:"agents"`
	GitHub struct {
		URL   string `toml:"url"`
		Token string `toml:"token"`
		// AppID is an integer or a string.
		AppID         any    `toml:"appId"`
		AppKeyFile    string `toml:"appKeyFile"`
		ClientID      string `toml:"clientId"`
		ClientSecret  string `toml:"clientSecret"`
		WebhookSecret string `toml:"webhookSecret"`
		Poll          string `toml:"poll"`
		Handle        string `toml:"handle"`
	} `toml:"github"`
	Anthropic        ModelProvider             `toml:"anthropic"`
	OpenAI           ModelProvider             `toml:"openai"`
	ModelProviders   map[string]providerValues `toml:"modelProviders"`
	SandboxProviders sandboxValues             `toml:"sandboxProviders"`
	Network          networkValues             `toml:"network"`
	Announce         Announce                  `toml:"announce"`
	Cluster          clusterValues             `toml:"cluster"`
	TLS              TLS                       `toml:"tls"`
	Retention        retentionValues           `toml:"retention"`
	observeValues
	// The rate limits are integers or strings.
	RateLimit        any      `toml:"rateLimit"`
	AddressRateLimit any      `toml:"addressRateLimit"`
	TrustedProxies   []string `toml:"trustedProxies"`
}

// file is config.toml. One that does not exist has no values.
type file struct {
	path   string
	values fileValues
	// shared is set if users other than its owner may read it.
	shared bool
}

func readFile(path string) (file, error) {
	data, shared, err := readWithMode(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file{path: path}, nil
	} else if err != nil {
		return file{}, fmt.Errorf("read the settings: %w", err)
	}

	f := file{path: path, shared: shared}
	unknown, err := tomlfile.Decode(path, data, &f.values)
	if err != nil {
		return file{}, errors.Join(err, agentsHint(data))
	}
	// A misspelt key would silently leave its default in force.
	if len(unknown) > 0 {
		if slices.ContainsFunc(unknown, dottedModel.MatchString) {
			unknown = append(unknown, `a model's name with a dot in it goes in quotes, as in [modelProviders.ollama.models."qwen3.5"]`)
		}
		return file{}, errors.Join(errors.New(strings.Join(unknown, "\n")), agentsHint(data))
	}
	return f, nil
}

// folders checks the entries of the list under key, and stores them in field.
func (f file) folders(field *[]string, key string, entries []string, parse func(string) (string, error)) error {
	for i, entry := range entries {
		folder, err := parse(strings.TrimSpace(entry))
		if err != nil {
			return fmt.Errorf("entry %d of %s in %s is not valid: %w", i+1, key, f.path, err)
		}
		*field = append(*field, folder)
	}
	return nil
}

// asText returns a value of any TOML type as the environment would give it.
func asText(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// exposure is the warning about a file of credentials that is not private.
func exposure(path string) string {
	return fmt.Sprintf("%s holds a credential and other users can read it; run `chmod 600 %q`", path, path)
}
