package kernel

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// commandBuckets reach from a command that touches no database to one that waits for it in vain.
var commandBuckets = []float64{.001, .005, .025, .1, .5, 2.5, 10, 30}

type metrics struct {
	actors, queued, jobs *prometheus.GaugeVec
	waits, handling      *prometheus.HistogramVec
	faults               *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	with, byKind := promauto.With(registry), []string{"kind"}
	return metrics{
		actors: with.NewGaugeVec(prometheus.GaugeOpts{Name: "foundry_actors", Help: "Actors that are in this node's memory."}, byKind),
		queued: with.NewGaugeVec(prometheus.GaugeOpts{Name: "foundry_mailbox_commands", Help: "Commands that are in mailboxes, or being handled."}, byKind),
		jobs:   with.NewGaugeVec(prometheus.GaugeOpts{Name: "foundry_jobs", Help: "Slow work that is under way beside actors."}, byKind),
		waits: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "foundry_mailbox_wait_seconds", Help: "How long commands have waited in a mailbox.", Buckets: commandBuckets,
		}, byKind),
		handling: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "foundry_command_seconds", Help: "How long commands have taken to handle, with their commit.", Buckets: commandBuckets,
		}, byKind),
		faults: with.NewCounterVec(prometheus.CounterOpts{Name: "foundry_command_faults_total", Help: "Commands that have met a fault in Foundry."}, byKind),
	}
}

// gauges are the metrics of one kind of actor.
type gauges struct {
	actors, queued, jobs prometheus.Gauge
	waits, handling      prometheus.Observer
	faults               prometheus.Counter
}

func (m metrics) of(kind Kind) *gauges {
	k := string(kind)
	return &gauges{
		actors: m.actors.WithLabelValues(k), queued: m.queued.WithLabelValues(k), jobs: m.jobs.WithLabelValues(k),
		waits: m.waits.WithLabelValues(k), handling: m.handling.WithLabelValues(k), faults: m.faults.WithLabelValues(k),
	}
}

// Backlog is what the outbox holds, on all nodes together.
type Backlog struct {
	// Due counts the commands that should have been handled, and Age is how long the oldest has been due.
	Due int
	Age time.Duration
	// SetAside counts those that their receivers could not handle.
	SetAside int
}

// Backlog reads the outbox.
func (k *Kernel) Backlog(ctx context.Context) (b Backlog, _ error) {
	err := k.DB.QueryRow(ctx, `
		SELECT count(*), coalesce($1 - min(due_at), '0'), (SELECT count(*) FROM outbox WHERE failure IS NOT NULL)
		FROM outbox WHERE failure IS NULL AND due_at <= $1`, time.Now()).Scan(&b.Due, &b.Age, &b.SetAside)
	if err != nil {
		return b, fmt.Errorf("read the outbox's backlog: %w", err)
	}
	return b, nil
}
