package config

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/foundry-agents/foundry/internal/observe"
)

// minTokenBytes keeps a token from being guessed.
const minTokenBytes = 16

// Observe says what the server tells its operator.
type Observe struct {
	LogFormat observe.LogFormat
	LogLevel  slog.Level
	// MetricsToken opens /metrics, and nothing else.
	MetricsToken string
	// Collector is the root of an OTLP receiver, and TracesEndpoint the whole address for traces, which outranks it.
	Collector, TracesEndpoint string
	// TraceHeaders go with each export, and may hold a credential.
	TraceHeaders map[string]string
	NoTraces     bool
}

// TracesURL returns where spans are sent. It is empty if nothing is traced.
func (o Observe) TracesURL() string {
	if o.NoTraces {
		return ""
	}
	if o.TracesEndpoint != "" || o.Collector == "" {
		return o.TracesEndpoint
	}
	return o.Collector + "/v1/traces"
}

type observeValues struct {
	Log struct {
		Format string `toml:"format"`
		Level  string `toml:"level"`
	} `toml:"log"`
	Metrics struct {
		Token string `toml:"token"`
	} `toml:"metrics"`
	Tracing struct {
		Endpoint string `toml:"endpoint"`
	} `toml:"tracing"`
}

func observeSettings(c *Observe, file observeValues) []setting {
	return []setting{
		{
			variable: "FOUNDRY_LOG_FORMAT", key: "log.format", inFile: file.Log.Format, fallback: "text", store: into(&c.LogFormat, parseLogFormat),
			meaning: "`text` or `json`, for the [log](operations.md#logs) on stderr",
		},
		{
			variable: "FOUNDRY_LOG_LEVEL", key: "log.level", inFile: file.Log.Level, fallback: "info", store: into(&c.LogLevel, parseLogLevel),
			meaning: "`error`, `warn`, `info`, or `debug`, which has a line for each request",
		},
		{
			variable: "FOUNDRY_METRICS_TOKEN", key: "metrics.token", inFile: file.Metrics.Token, credential: true, store: into(&c.MetricsToken, parseMetricsToken),
			meaning: "a bearer token of 16 characters or more that reads the [metrics](operations.md#metrics), and nothing else",
		},
		{
			variable: "OTEL_EXPORTER_OTLP_ENDPOINT", key: "tracing.endpoint", inFile: file.Tracing.Endpoint, store: into(&c.Collector, parseBaseURL),
			meaning: "a receiver of OTLP over HTTP for [traces](operations.md#traces), such as `http://localhost:4318`",
		},
		{
			variable: "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", store: into(&c.TracesEndpoint, parseBaseURL),
			meaning: "the same with its whole path, if that is not `/v1/traces`",
		},
		{
			variable: "OTEL_EXPORTER_OTLP_HEADERS", store: into(&c.TraceHeaders, parseHeaders),
			meaning: "a list of headers for that receiver, each as `NAME=VALUE` with the value percent-encoded",
		},
		{variable: "OTEL_SDK_DISABLED", store: into(&c.NoTraces, parseSwitch), meaning: "`true` sends no traces, though a receiver is named"},
	}
}

func parseLogFormat(value string) (observe.LogFormat, error) {
	if format := observe.LogFormat(value); format == observe.LogText || format == observe.LogJSON {
		return format, nil
	}
	return "", errors.New("write text or json")
}

func parseLogLevel(value string) (level slog.Level, _ error) {
	if level.UnmarshalText([]byte(value)) != nil {
		return 0, errors.New("write error, warn, info or debug")
	}
	return level, nil
}

func parseMetricsToken(value string) (string, error) {
	if len(value) < minTokenBytes {
		return "", errors.New("it has fewer than 16 characters; make one with `openssl rand -hex 16`")
	}
	return parseToken(value)
}

func parseHeaders(value string) (map[string]string, error) {
	headers := map[string]string{}
	for pair := range strings.SplitSeq(value, ",") {
		name, encoded, paired := strings.Cut(pair, "=")
		text, err := url.PathUnescape(strings.TrimSpace(encoded))
		if name = strings.TrimSpace(name); !paired || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			return nil, errors.New("write each as NAME=VALUE, such as Authorization=Bearer%20TOKEN, with commas between them")
		}
		headers[name] = text
	}
	return headers, nil
}
