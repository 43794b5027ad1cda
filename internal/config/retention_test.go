package config_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
)

func TestRetentionAndObservation(t *testing.T) {
	dir := homeWith(t, `
[retention]
archivedTasks = "90d"
blobs = "36h"
snapshots = "forever"
[log]
format = "json"
level = "DEBUG"
[metrics]
token = "0123456789abcdef"
[tracing]
endpoint = "http://collector:4318/"
`, 0o600)
	loaded := load(t, config.Flags{Home: dir}, nil)
	check.Equal(t, "the retention", loaded.Retention, config.Retention{ArchivedTasks: 90 * 24 * time.Hour, Blobs: 36 * time.Hour})
	check.Equal(t, "the rest", loaded.Observe, config.Observe{LogFormat: "json", LogLevel: slog.LevelDebug, MetricsToken: "0123456789abcdef", Collector: "http://collector:4318"})
	check.Equal(t, "the address for traces", loaded.Observe.TracesURL(), "http://collector:4318/v1/traces")
	whole := load(t, config.Flags{Home: dir}, env{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "https://other/spans"})
	check.Equal(t, "a whole address", whole.Observe.TracesURL(), "https://other/spans")
}

func TestARetentionThatMayBeASlipIsRefused(t *testing.T) {
	for _, value := range []string{"0", "0d", "-1d", "6m", "90", "1.5d", "999999999d", "never", "none"} {
		_, err := config.Load(config.Flags{Home: t.TempDir()}, env{"FOUNDRY_RETENTION_ARCHIVED_TASKS": value}.get)
		check.Error(t, err, "FOUNDRY_RETENTION_ARCHIVED_TASKS", "90d", "forever")
	}
}
