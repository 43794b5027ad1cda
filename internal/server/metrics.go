package server

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/foundry-agents/foundry/actors/githubdata"
	sandboxactor "github.com/foundry-agents/foundry/actors/sandbox"
	"github.com/foundry-agents/foundry/actors/task"
)

// scrapeTimeout is below Prometheus's own, so that a slow database costs only the metrics that are read from it.
const scrapeTimeout = 5 * time.Second

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// A gauge is a metric that is read when it is scraped.
type gauge struct{ desc *prometheus.Desc }

func newGauge(name, help string, labels ...string) gauge {
	return gauge{prometheus.NewDesc(name, help, labels, nil)}
}

func (g gauge) at(value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, value, labels...)
}

var (
	buildInfo      = newGauge("foundry_build_info", "Always 1.", "version")
	databaseUp     = newGauge("foundry_database_up", "Whether the database has answered this scrape. If not, the metrics that are read from it are left out.")
	connections    = newGauge("foundry_database_connections", "This node's connections to the database.", "state")
	outboxDue      = newGauge("foundry_outbox_commands", "Commands between actors that are due and not yet handled.")
	outboxAge      = newGauge("foundry_outbox_age_seconds", "How long the oldest of them has been due.")
	outboxSetAside = newGauge("foundry_outbox_set_aside", "Commands that their receivers could not handle.")
	taskCount      = newGauge("foundry_tasks", "Tasks that are not archived.", "status")
	sandboxCount   = newGauge("foundry_sandboxes", "Sandboxes that are not destroyed.", "provider", "status")
	quotaLimit     = newGauge("foundry_github_quota_limit", "Requests an hour that GitHub allows the credential for an organization.", "organization")
	quotaRemaining = newGauge("foundry_github_quota_remaining", "What GitHub has last told this node is left of them.", "organization")
	quotaReset     = newGauge("foundry_github_quota_reset_timestamp_seconds", "When the quota is renewed.", "organization")
)

// collect reads the metrics that nobody counts as they change.
func (n *node) collect(out chan<- prometheus.Metric) {
	out <- buildInfo.at(1, n.Version)
	pool := n.db.Stat()
	out <- connections.at(float64(pool.AcquiredConns()), "used")
	out <- connections.at(float64(pool.IdleConns()), "idle")

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if err := errors.Join(n.collectOutbox(ctx, out), n.collectTasks(ctx, out), n.collectQuotas(ctx, out)); err != nil {
		n.Log.DebugContext(ctx, "some metrics cannot be read", "error", err)
		out <- databaseUp.at(0)
	} else {
		out <- databaseUp.at(1)
	}
}

func (n *node) collectOutbox(ctx context.Context, out chan<- prometheus.Metric) error {
	backlog, err := n.kernel.Backlog(ctx)
	if err == nil {
		out <- outboxDue.at(float64(backlog.Due))
		out <- outboxAge.at(backlog.Age.Seconds())
		out <- outboxSetAside.at(float64(backlog.SetAside))
	}
	return err
}

func (n *node) collectTasks(ctx context.Context, out chan<- prometheus.Metric) error {
	tasks, err := task.Census(ctx, n.db)
	if err != nil {
		return err
	}
	for status, count := range tasks {
		out <- taskCount.at(float64(count), string(status))
	}
	sandboxes, err := sandboxactor.Census(ctx, n.db)
	for _, group := range sandboxes {
		out <- sandboxCount.at(float64(group.Count), string(group.SandboxProviderID), string(group.Status))
	}
	return err
}

func (n *node) collectQuotas(ctx context.Context, out chan<- prometheus.Metric) error {
	organizations, err := githubdata.List(ctx, n.db, "")
	for _, o := range organizations {
		if quota, known := n.github.Quota(o.Login); known {
			out <- quotaLimit.at(float64(quota.Limit), o.Login)
			out <- quotaRemaining.at(float64(quota.Remaining), o.Login)
			out <- quotaReset.at(float64(quota.ResetsAt.Unix()), o.Login)
		}
	}
	return err
}

// scraped is a collector that describes nothing beforehand, since that would take the database.
type scraped func(chan<- prometheus.Metric)

func (scraped) Describe(chan<- *prometheus.Desc)       {}
func (s scraped) Collect(out chan<- prometheus.Metric) { s(out) }
