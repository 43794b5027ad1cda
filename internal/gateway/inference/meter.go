package inference

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/foundry-agents/foundry/integrations/model"
)

const (
	bytesPerToken = 4
	chargeTimeout = 30 * time.Second
)

// A meter gathers what one request has cost, and charges it once.
type meter struct {
	api          model.API
	charge       func(context.Context, model.Usage) error
	requestBytes int
	log          *slog.Logger

	// said holds the provider's latest totals, and compaction what they leave out.
	said, compaction counts
	// unsaid is the bytes of output that have come since.
	unsaid int
	// begun is set once the model is known to work, and failed once the provider has reported a failure.
	begun, failed bool
	settled       bool
	charged       model.Usage
}

// counts are tokens as an API reports them. Only the Messages API leaves those of the cache out of input.
type counts struct{ input, cached, cacheWrite, output int64 }

func (c counts) plus(d counts) counts {
	return counts{c.input + d.input, c.cached + d.cached, c.cacheWrite + d.cacheWrite, c.output + d.output}
}

// report takes totals, each of which may be left out unless it has changed.
func (m *meter) report(c counts) {
	m.said = counts{
		cmp.Or(c.input, m.said.input), cmp.Or(c.cached, m.said.cached),
		cmp.Or(c.cacheWrite, m.said.cacheWrite), cmp.Or(c.output, m.said.output),
	}
	if c.output > 0 {
		m.unsaid = 0
	}
	m.begun = m.begun || c != counts{}
}

func (m *meter) streamed(size int) {
	m.unsaid += size
	m.begun = m.begun || size > 0
}

// usage returns what the provider has said, and an estimate of the rest.
func (m *meter) usage() model.Usage {
	total := m.said.plus(m.compaction)
	if m.api == model.APIMessages {
		total.input += total.cached + total.cacheWrite
	}
	return model.Usage{
		InputTokens:  cmp.Or(total.input, estimate(m.requestBytes)),
		CachedTokens: total.cached, CacheWriteTokens: total.cacheWrite,
		OutputTokens: total.output + estimate(m.unsaid),
	}
}

func estimate(size int) int64 { return int64(size+bytesPerToken-1) / bytesPerToken }

// settle charges the request unless that has been tried, and reports whether it met no error.
func (m *meter) settle(ctx context.Context) bool {
	// A failure before any work is a refusal that came with status 200, as a full window or a rate limit can.
	owed := !m.settled && (m.begun || !m.failed)
	m.settled = true
	if !owed {
		return true
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), chargeTimeout)
	defer cancel()
	m.charged = m.usage()
	err := m.charge(ctx, m.charged)
	if err != nil {
		m.log.ErrorContext(ctx, "gateway cannot charge a request to a model", "usage", m.charged, "error", err)
	}
	return err == nil
}
