package hub

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	connections, subscriptions prometheus.Gauge
	frames, bytes              prometheus.Counter
	catchUps, tooSlow          prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) metrics {
	with := promauto.With(registry)
	gauge := func(name, help string) prometheus.Gauge {
		return with.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		connections:   gauge("foundry_hub_connections", "Websockets that are open."),
		subscriptions: gauge("foundry_hub_subscriptions", "Topics that they follow, each once for each websocket."),
		frames:        counter("foundry_hub_frames_total", "Frames of events that have been sent."),
		bytes:         counter("foundry_hub_sent_bytes_total", "The size of those frames."),
		catchUps:      counter("foundry_hub_catch_ups_total", "Pages of events that were read from the database, for subscribers that were behind."),
		tooSlow:       counter("foundry_hub_dropped_connections_total", "Websockets that were closed because they took nothing, or answered no ping."),
	}
}
