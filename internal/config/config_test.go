package config_test

import (
	"crypto/rsa"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/roster"
	"github.com/foundry-agents/foundry/internal/secret"
)

// sameKey stands in for the keys' own Equal, which panics on nil.
var sameKey = cmp.Comparer(func(a, b *rsa.PrivateKey) bool { return a == b })

// anySource leaves the sources to the tests of saved settings.
var anySource = cmpopts.IgnoreFields(config.Config{}, "Sources")

type env map[string]string

func (e env) get(name string) string { return e[name] }

// homeWith returns a data folder whose config.toml has this text and mode.
func homeWith(t *testing.T, text string, mode fs.FileMode) string {
	t.Helper()
	return filepath.Dir(fileWith(t, "config.toml", text, mode))
}

// fileWith returns the path of a new file in a folder of its own.
func fileWith(t *testing.T, name, text string, mode fs.FileMode) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(path, mode); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, flags config.Flags, variables env) config.Config {
	t.Helper()
	loaded, err := config.Load(flags, variables.get)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestDefaults(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "absent")
	want := config.Config{Home: home.Dir(dir), Listen: "127.0.0.1:7741", UserConnections: 500, GitHub: config.GitHub{Poll: time.Minute, Handle: "foundry"}}
	want.Agents = roster.BuiltIn()
	want.Observe.LogFormat, want.Retention.Snapshots = "text", 7*24*time.Hour
	want.Rates = config.Rates{Person: 30000, Address: 600}
	want.Cluster = config.Cluster{Capacity: 4 * runtime.GOMAXPROCS(0), Expiry: 5 * time.Second, LostAfter: 30 * time.Second}
	want.Tasks = config.Tasks{MaxRunning: 32, OutageLimit: time.Hour, SandboxIdle: 30 * time.Minute, SetupTimeout: 30 * time.Minute, WarmStart: true}
	want.SandboxProviders.Local.Limits = config.SandboxLimits{MemoryBytes: 8 << 30, Processes: 8192, CPUs: 8}
	want.SandboxProviders.Docker.Limits = want.SandboxProviders.Local.Limits
	if diff := cmp.Diff(want, load(t, config.Flags{}, env{"FOUNDRY_HOME": dir}), sameKey); diff != "" {
		t.Error(diff)
	}
}

func TestEverySettingFromEverySource(t *testing.T) {
	fileKey, envKey := secret.NewKey().Encode(), secret.NewKey().Encode()
	dir := homeWith(t, `
listen = "file:1"
databaseUrl = "postgres://file/db"
secretKey = "`+fileKey+`"
model = "openai/file"
userConnections = 7
rateLimit = "none"
addressRateLimit = 5
[cluster]
listen = "file:03"
capacity = 6
expiry = "4s"
lostAfter = "1m"
[tasks]
maxRunning = 3
sandboxIdle = "1m"
setupTimeout = "2m"
warmStart = false
[github]
url = "https://file.example"
token = " file-github "
webhookSecret = "file sécret"
poll = "5m"
[anthropic]
apiKey = "file-anthropic"
baseUrl = "https://file.example/a"
[openai]
apiKey = "file-openai"
baseUrl = "https://file.example/v1/"
[sandboxProviders.local]
mounts = ["/opt/node/", " /opt/go"]
path = ["/opt/node/bin"]
copySnapshots = true
memory = "1.5 GiB"
processes = "none"
cpus = 0.5
`, 0o600)
	want := config.Config{
		Home: home.Dir(dir), Listen: "file:1", DatabaseURL: "postgres://file/db", SecretKey: fileKey, Model: "openai/file", UserConnections: 7,
		Agents:    roster.BuiltIn(),
		Rates:     config.Rates{Address: 5},
		Observe:   config.Observe{LogFormat: "text"},
		Retention: config.Retention{Snapshots: 7 * 24 * time.Hour},
		Cluster:   config.Cluster{Listen: "file:3", Address: "file:3", Capacity: 6, Expiry: 4 * time.Second, LostAfter: time.Minute},
		Tasks:     config.Tasks{MaxRunning: 3, OutageLimit: time.Hour, SandboxIdle: time.Minute, SetupTimeout: 2 * time.Minute},
		GitHub:    config.GitHub{URL: "https://file.example", Token: "file-github", WebhookSecret: "file sécret", Poll: 5 * time.Minute, Handle: "foundry"},
		Anthropic: config.ModelProvider{APIKey: "file-anthropic", BaseURL: "https://file.example/a"},
		OpenAI:    config.ModelProvider{APIKey: "file-openai", BaseURL: "https://file.example/v1"},
		SandboxProviders: config.SandboxProviders{
			Configured: []contracts.SandboxProviderID{contracts.SandboxProviderLocal},
			Docker:     config.DockerSandbox{Limits: config.SandboxLimits{MemoryBytes: 8 << 30, Processes: 8192, CPUs: 8}},
			Local: config.LocalSandbox{
				Mounts: []string{"/opt/node", "/opt/go"}, Path: []string{"/opt/node/bin"},
				CopySnapshots: true, Limits: config.SandboxLimits{MemoryBytes: 3 << 29, CPUs: 0.5},
			},
		},
	}
	if diff := cmp.Diff(want, load(t, config.Flags{Home: dir}, env{"GITHUB_TOKEN": " "}), sameKey, anySource); diff != "" {
		t.Errorf("from the file:\n%s", diff)
	}

	variables := env{
		"FOUNDRY_LISTEN": "env:2", "FOUNDRY_DATABASE_URL": "postgresql://env/db", "FOUNDRY_SECRET_KEY": envKey,
		"FOUNDRY_USER_CONNECTIONS": "9",
		"FOUNDRY_CLUSTER_LISTEN":   ":4", "FOUNDRY_CLUSTER_ADDRESS": "[::1]:5", "FOUNDRY_CLUSTER_CAPACITY": "7", "FOUNDRY_CLUSTER_EXPIRY": "2s", "FOUNDRY_CLUSTER_LOST_AFTER": "1h",
		"FOUNDRY_MAX_RUNNING_TASKS": "4", "FOUNDRY_SANDBOX_IDLE": "1h", "FOUNDRY_SETUP_TIMEOUT": "2h", "FOUNDRY_WARM_START": "1",
		"FOUNDRY_MODEL":      "openai/env, anthropic/env",
		"FOUNDRY_GITHUB_URL": "http://env.example", "GITHUB_TOKEN": "env-github\r\n", "FOUNDRY_GITHUB_POLL": "2h",
		"FOUNDRY_GITHUB_WEBHOOK_SECRET": `"It's a secret"`,
		"ANTHROPIC_API_KEY":             "env-anthropic", "ANTHROPIC_BASE_URL": "http://env.example/a",
		"OPENAI_API_KEY": "env-openai", "OPENAI_BASE_URL": "http://env.example/v1",
	}
	want.Listen, want.DatabaseURL, want.SecretKey, want.Model = "env:2", "postgresql://env/db", envKey, "openai/env,anthropic/env"
	want.UserConnections = 9
	want.Cluster = config.Cluster{Listen: ":4", Address: "[::1]:5", Capacity: 7, Expiry: 2 * time.Second, LostAfter: time.Hour}
	want.Tasks = config.Tasks{MaxRunning: 4, OutageLimit: time.Hour, SandboxIdle: time.Hour, SetupTimeout: 2 * time.Hour, WarmStart: true}
	want.GitHub = config.GitHub{URL: "http://env.example", Token: "env-github", WebhookSecret: `"It's a secret"`, Poll: 2 * time.Hour, Handle: "foundry"}
	want.Anthropic = config.ModelProvider{APIKey: "env-anthropic", BaseURL: "http://env.example/a"}
	want.OpenAI = config.ModelProvider{APIKey: "env-openai", BaseURL: "http://env.example/v1"}
	if diff := cmp.Diff(want, load(t, config.Flags{Home: dir}, variables), sameKey, anySource); diff != "" {
		t.Errorf("from the environment:\n%s", diff)
	}

	flags := config.Flags{Home: dir, Listen: "[::1]:0", DatabaseURL: "postgres://flag/db", Model: "openai/vendor/flag"}
	want.Listen, want.DatabaseURL, want.Model = flags.Listen, flags.DatabaseURL, flags.Model
	if diff := cmp.Diff(want, load(t, flags, variables), sameKey, anySource); diff != "" {
		t.Errorf("from flags:\n%s", diff)
	}
}

func TestGitHubURLIsReducedToItsRoot(t *testing.T) {
	for given, want := range map[string]string{
		"https://ghe.example/":        "https://ghe.example",
		"HTTPS://ghe.example/api/v3/": "https://ghe.example",
		"https://github.com":          "",
		"https://api.github.com/":     "",
		"https://github.com.example":  "https://github.com.example",
	} {
		if got := load(t, config.Flags{Home: t.TempDir()}, env{"FOUNDRY_GITHUB_URL": given}).GitHub.URL; got != want {
			t.Errorf("%s became %q, want %q", given, got, want)
		}
	}
}

func TestBadValuesNameTheirSourceAndAreNotQuoted(t *testing.T) {
	for _, test := range []struct {
		flags config.Flags
		env   env
		file  string
		want  string
	}{
		{flags: config.Flags{Listen: "hunter2"}, want: "--listen is not valid: write it as HOST:PORT"},
		{flags: config.Flags{Model: "hunter2"}, want: "--model is not valid"},
		{env: env{"FOUNDRY_LISTEN": "localhost:99999"}, want: "FOUNDRY_LISTEN is not valid"},
		{env: env{"FOUNDRY_DATABASE_URL": "mysql://u:hunter2@h"}, want: "FOUNDRY_DATABASE_URL is not valid"},
		{env: env{"FOUNDRY_SECRET_KEY": "hunter2"}, want: "FOUNDRY_SECRET_KEY is not valid"},
		{env: env{"GITHUB_TOKEN": "Bearer hunter2"}, want: "GITHUB_TOKEN is not valid: it has a space"},
		{env: env{"OPENAI_API_KEY": `"hunter2"`}, want: "OPENAI_API_KEY is not valid: it has quotes"},
		{env: env{"OPENAI_BASE_URL": "hunter2.example"}, want: "OPENAI_BASE_URL is not valid"},
		{env: env{"FOUNDRY_GITHUB_URL": "https://u:hunter2@h"}, want: "must not have a user name"},
		{env: env{"FOUNDRY_GITHUB_POLL": "0s", "FOUNDRY_LISTEN": "x"}, want: "7741\nFOUNDRY_GITHUB_POLL is not valid"},
		{env: env{"FOUNDRY_CLUSTER_LISTEN": "10.0.0.5:7743"}, want: "set FOUNDRY_DATABASE_URL"},
		{env: env{"FOUNDRY_CLUSTER_LISTEN": ":7743", "FOUNDRY_DATABASE_URL": "postgres://db/f"}, want: "set FOUNDRY_CLUSTER_ADDRESS"},
		{env: env{"FOUNDRY_CLUSTER_LISTEN": "[::]:7743", "FOUNDRY_DATABASE_URL": "postgres://db/f"}, want: "set FOUNDRY_CLUSTER_ADDRESS"},
		{env: env{"FOUNDRY_CLUSTER_LISTEN": "10.0.0.5:0"}, want: "a port other than 0"},
		{env: env{"FOUNDRY_CLUSTER_ADDRESS": "10.0.0.5:7743"}, want: "needs FOUNDRY_CLUSTER_LISTEN"},
		{env: env{"FOUNDRY_CLUSTER_EXPIRY": "1s"}, want: "from 2s to 1h"},
		{file: "cluster.capacity = 0", want: "cluster.capacity in $FILE is not valid"},
		{env: env{"FOUNDRY_GITHUB_APP_ID": "Iv1.hunter2"}, want: "FOUNDRY_GITHUB_APP_ID is not valid: write the number"},
		{env: env{"FOUNDRY_GITHUB_APP_ID": "7"}, want: "set FOUNDRY_GITHUB_APP_KEY_FILE"},
		{env: env{"FOUNDRY_GITHUB_APP_KEY_FILE": "hunter2"}, want: "FOUNDRY_GITHUB_APP_KEY_FILE is not valid: the file cannot be read (no such file"},
		{file: "github.appKeyFile = '-----BEGIN RSA PRIVATE KEY----- hunter2'", want: "give the file's path"},
		{file: "github.appId = 0", want: "github.appId in $FILE is not valid"},
		{file: "github.appId = ['hunter2']", want: "github.appId in $FILE is not valid"},
		{env: env{"HTTPS_PROXY": "http://u:hunter2#@h"}, want: "HTTPS_PROXY is not valid: write it as http://HOST:PORT"},
		{env: env{"http_proxy": "ftp://u:hunter2@h"}, want: "http_proxy is not valid"},
		{env: env{"FOUNDRY_CA_FILE": "hunter2"}, want: "FOUNDRY_CA_FILE is not valid: the file cannot be read"},
		{file: "caFile = 'config.toml' # hunter2", want: "caFile in $FILE is not valid: the file holds no certificate"},
		{file: "[github]\npoll = '10'", want: "github.poll in $FILE is not valid"},
		{file: "[github]\ntoken = hunter2", want: "$FILE, line 2: "},
		{file: "[openai]\napi_key = 'hunter2'", want: `$FILE, line 2: unknown key "openai.api_key"; the nearest known key is "openai.apiKey"`},
		{file: "agent.maxSteps = -1", want: "agent.maxSteps in $FILE is not valid"},
		{file: "agent.maxCost = nan", want: "agent.maxCost in $FILE is not valid"},
		{file: "[agent]\nmax_cost = 5", want: `the nearest known key is "agent.maxCost"`},
		{file: "[sandboxProviders.local]\nmounts = ['/a', '~/b']", want: "entry 2 of sandboxProviders.local.mounts in $FILE is not valid"},
		{file: "[sandboxProviders.local]\npath = ['/a:/b']", want: "give each its own entry"},
		{file: "[sandboxProviders.local]\nmemory = 4096", want: "sandboxProviders.local.memory in $FILE is not valid: write a size"},
		{file: "[sandboxProviders.local]\nmemory = '1MiB'", want: `64MiB or more, such as "8GiB", or "none"`},
		{file: "[sandboxProviders.local]\nprocesses = 3", want: "sandboxProviders.local.processes in $FILE is not valid"},
		{file: "[sandboxProviders.local]\ncpus = nan", want: "sandboxProviders.local.cpus in $FILE is not valid"},
	} {
		test.flags.Home = homeWith(t, test.file, 0o600)
		want := strings.ReplaceAll(test.want, "$FILE", filepath.Join(test.flags.Home, "config.toml"))
		_, err := config.Load(test.flags, test.env.get)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no value", err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for name, test := range map[string]struct {
		env  env
		file string
		mode fs.FileMode
		want string
	}{
		"a readable secret":      {file: "github.webhookSecret = 's'", mode: 0o644, want: "chmod 600"},
		"a provider's key":       {file: "modelProviders.a = { baseUrl = 'http://a.test', apiKey = 'k' }", mode: 0o644, want: "chmod 600"},
		"a key that is not set":  {file: "modelProviders.a = { baseUrl = 'http://a.test', apiKeyEnv = 'A_KEY' }", mode: 0o600, want: "provider a cannot be used"},
		"a private token":        {file: "github.token = 't'", mode: 0o600},
		"a readable token":       {file: "github.token = 't'", mode: 0o644, want: "chmod 600"},
		"an overridden token":    {env: env{"GITHUB_TOKEN": "u"}, file: "github.token = 't'", mode: 0o640, want: "chmod 600"},
		"a readable password":    {file: "databaseUrl = 'postgres://u:p@h/d'", mode: 0o644, want: "chmod 600"},
		"a readable, plain file": {file: "databaseUrl = 'postgres://u@h:5432/d'", mode: 0o644},
	} {
		t.Run(name, func(t *testing.T) {
			got := strings.Join(load(t, config.Flags{Home: homeWith(t, test.file, test.mode)}, test.env).Warnings, "\n")
			if !strings.Contains(got, test.want) || (test.want == "" && got != "") {
				t.Errorf("warnings are %q, want %q", got, test.want)
			}
		})
	}
}
