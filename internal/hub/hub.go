// Package hub streams topics to websockets.
//
// The event log in PostgreSQL is the truth, and a subscription is only a cursor
// into it. For topics that somebody follows, the hub also keeps the latest
// events in memory, encoded once. A subscriber that keeps up is served from
// there, one that does not catches up from the log, and one whose place the log
// no longer has gets a snapshot. So each sees every event once and in order.
//
// Publishing only moves a topic's head and wakes its followers. Nothing is
// queued for a subscriber: however slow, it costs one frame and one page of the log.
//
// The hub also hears when rights have changed, and then has all that is open authorized again; see [Era].
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

const (
	// concurrentReads keeps a crowd that comes back at once from taking all of the database's connections from the actors.
	concurrentReads = 6
	// concurrentChecks are for those who are connected already, so that they do not wait behind that crowd.
	concurrentChecks = 4
	readTimeout      = 30 * time.Second
	// An event stays in memory for one to two of these.
	tailLifetime = 10 * time.Second
)

// Viewer is the holder of one connection. A [*contracts.Problem] from a method
// is shown to it, and closes the connection if it says that the token is no longer
// valid. Any other error, or a panic, closes the connection for it to come back.
type Viewer interface {
	// Holder says whose connection this is. It never changes.
	Holder() Holder
	// Authorize returns which of a topic's events the viewer may see, if it may follow the
	// topic. It is asked again before events are sent, if its last answer is older than [Config.Trust],
	// and in any case when an [Era] has ended.
	Authorize(ctx context.Context, topic contracts.Topic) (Filter, error)
	// Snapshot returns a topic's state as JSON, and the seq of the last event that is part of it.
	Snapshot(ctx context.Context, topic contracts.Topic) (json.RawMessage, int64, error)
}

// Filter reports whether an event may be seen. Nil passes all. One that may not
// is sent as [contracts.EventWithheld], so that the seq still rises by one.
type Filter func(contracts.Event) bool

// Config is what a [Hub] works with.
type Config struct {
	// DB has the event log.
	DB  postgres.Querier
	Log *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// UserConnections is the size of each allowance of connections; see [Holder]. Zero means no bound.
	UserConnections int
	// Nodes, if set, says how many hubs share each allowance, in even parts.
	Nodes func() int
	// Revoked returns those of some tokens that are no longer valid.
	Revoked func(context.Context, []contracts.TokenID) ([]contracts.TokenID, error)
	// Trust is how long a subscription goes on without being authorized again. The default is five seconds.
	Trust time.Duration
	// Count, if set, is told 1 when a subscription begins and -1 when it ends. It must not block.
	Count func(topic contracts.Topic, token contracts.TokenID, change int)
}

// Hub is the [eventlog.Publisher] of one node.
type Hub struct {
	Config
	metrics       metrics
	reads, checks *semaphore.Weighted
	// era changes under mu.
	era atomic.Pointer[Era]

	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup

	mu     sync.RWMutex
	topics map[contracts.Topic]*topic
	// taken counts the connections of each allowance, and tokens has those of each token.
	taken  map[allowance]int
	tokens map[contracts.TokenID]map[*connection]struct{}
}

// New returns a hub, which must be closed.
func New(config Config) *Hub {
	config.Trust = cmp.Or(config.Trust, 5*time.Second)
	h := &Hub{
		Config: config, metrics: newMetrics(config.Metrics), reads: semaphore.NewWeighted(concurrentReads), checks: semaphore.NewWeighted(concurrentChecks),
		topics: map[contracts.Topic]*topic{}, taken: map[allowance]int{}, tokens: map[contracts.TokenID]map[*connection]struct{}{},
	}
	h.closing, h.close = context.WithCancel(context.Background())
	first := &Era{over: make(chan struct{})}
	h.era.Store(first)
	h.running.Go(func() { h.doubtAfterEras(first) })
	h.running.Go(func() { h.every(tailLifetime, h.ageTails) })
	h.running.Go(func() { h.every(tokenCheck, h.dismissRevoked) })
	return h
}

// Close tells every subscriber to come back later, and waits for the connections to end.
func (h *Hub) Close() {
	h.mu.Lock()
	h.close()
	h.mu.Unlock()
	h.running.Wait()
}

// Publish implements [eventlog.Publisher].
func (h *Hub) Publish(name contracts.Topic, head int64, events []contracts.Event) {
	if name == contracts.AppTopic && changesAccess(events) {
		h.endEra()
	}
	h.mu.RLock()
	t := h.topics[name]
	h.mu.RUnlock()
	if t != nil {
		t.advance(head, encode(events...))
	}
}

// every repeats a chore until the hub closes.
func (h *Hub) every(interval time.Duration, chore func()) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			chore()
		case <-h.closing.Done():
			return
		}
	}
}

func (h *Hub) ageTails() {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, t := range h.topics {
		t.age()
	}
}

// join has a connection woken whenever the topic advances.
func (h *Hub) join(name contracts.Topic, c *connection) *topic {
	h.count(name, c, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[name]
	if t == nil {
		t = &topic{name: name, followers: map[*connection]struct{}{}}
		h.topics[name] = t
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.followers[c] = struct{}{}
	return t
}

func (h *Hub) count(name contracts.Topic, c *connection, change int) {
	if h.metrics.subscriptions.Add(float64(change)); h.Count != nil {
		h.Count(name, c.viewer.Holder().Token, change)
	}
}

func (h *Hub) leave(t *topic, c *connection) {
	h.count(t.name, c, -1)
	h.mu.Lock()
	defer h.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.followers, c); len(t.followers) == 0 {
		delete(h.topics, t.name)
	}
}

// inTurn runs a query once one of some slots at the database is free.
func inTurn(ctx context.Context, slots *semaphore.Weighted, query func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer slots.Release(1)
	return query(ctx)
}
