// Package hub streams topics to websockets.
//
// The event log in PostgreSQL is the truth, and a subscription is only a cursor
// into it. For topics that somebody follows, the hub also keeps the latest
// events in memory, encoded once. A subscriber that keeps up is served from
// there, and one that does not catches up from the log. So each sees every
// event once and in order, and publishing never waits for any of them.
package hub

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// tailBytes bounds what is kept in memory of one topic.
const tailBytes = 256 << 10

// Viewer is the holder of one connection. A [*contracts.Problem] from either
// method is shown to it; any other error closes the connection, for it to come back.
type Viewer interface {
	Authorize(ctx context.Context, topic contracts.Topic) error
	// Snapshot returns a topic's state as JSON, and the seq of the last event that is part of it.
	Snapshot(ctx context.Context, topic contracts.Topic) (json.RawMessage, int64, error)
}

// Hub is the [eventlog.Publisher] of one node.
type Hub struct {
	db  postgres.Querier
	log *slog.Logger

	closing context.Context
	close   context.CancelFunc

	mu          sync.RWMutex
	topics      map[contracts.Topic]*topic
	connections sync.WaitGroup
}

// New returns a hub that reads the event log from db.
func New(db postgres.Querier, log *slog.Logger) *Hub {
	h := &Hub{db: db, log: log, topics: map[contracts.Topic]*topic{}}
	h.closing, h.close = context.WithCancel(context.Background())
	return h
}

// Close tells every subscriber to come back later, and waits for the connections to end.
func (h *Hub) Close() {
	h.mu.Lock()
	h.close()
	h.mu.Unlock()
	h.connections.Wait()
}

// Publish implements [eventlog.Publisher].
func (h *Hub) Publish(name contracts.Topic, head int64, events []contracts.Event) {
	h.mu.RLock()
	t := h.topics[name]
	h.mu.RUnlock()
	if t != nil {
		t.advance(head, encode(events...))
	}
}

// encode cannot fail: an event's data is JSON that Foundry has encoded before.
func encode(events ...contracts.Event) [][]byte {
	encoded := make([][]byte, len(events))
	for i, event := range events {
		encoded[i], _ = json.Marshal(event)
	}
	return encoded
}

// join has a connection woken whenever the topic advances.
func (h *Hub) join(name contracts.Topic, wake chan<- struct{}) *topic {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.topics[name]
	if t == nil {
		t = &topic{name: name, followers: map[chan<- struct{}]struct{}{}}
		h.topics[name] = t
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.followers[wake] = struct{}{}
	return t
}

func (h *Hub) leave(t *topic, wake chan<- struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	if delete(t.followers, wake); len(t.followers) == 0 {
		delete(h.topics, t.name)
	}
}

// topic is a topic that has subscribers.
type topic struct {
	name contracts.Topic

	mu sync.Mutex
	// head is the highest seq that is known to be in the log.
	head int64
	// tail is the events up to head, without a gap. Its elements never change.
	tail      [][]byte
	size      int
	followers map[chan<- struct{}]struct{}
}

// advance takes the events that end at head. If they do not join the tail, they replace it.
func (t *topic) advance(head int64, events [][]byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if head <= t.head {
		return
	}
	if head-int64(len(events)) != t.head {
		t.tail, t.size = nil, 0
	}
	t.head, t.tail = head, append(t.tail, events...)
	for _, event := range events {
		t.size += len(event)
	}
	for t.size > tailBytes {
		t.size -= len(t.tail[0])
		t.tail = t.tail[1:]
	}
	for wake := range t.followers {
		signal(wake)
	}
}

// after returns the events that follow seq, if they are in memory, and whether there are any at all.
func (t *topic) after(seq int64) (events [][]byte, behind bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	missing := t.head - seq
	if missing <= 0 || missing > int64(len(t.tail)) {
		return nil, missing > 0
	}
	return slices.Clip(t.tail[len(t.tail)-int(missing):]), true
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
