package fanout

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

const (
	redialPause = 250 * time.Millisecond
	// lookEvery bounds how late an event can be whose node has died or stalled between committing and publishing it.
	lookEvery = 2 * time.Second
	// complainAfter is above the time for which a node that has died still counts as a member, by default.
	complainAfter = 30 * time.Second
)

// source is another node whose events this one follows. Its fields are under the fanout's lock.
type source struct {
	node contracts.NodeID
	// untold has the topics about which the node has yet to hear, and telling a value while there are any.
	untold  map[contracts.Topic]struct{}
	telling chan struct{}
	// failure is why there has been no connection since failingSince.
	failure      error
	failingSince time.Time
}

// Run follows the other nodes until ctx ends.
func (f *Fanout) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { f.keepLooking(ctx) })
	for before := map[string]context.CancelFunc{}; ctx.Err() == nil; {
		view, now := f.Peers.View(), map[string]context.CancelFunc{}
		for _, peer := range view.Members() {
			if now[peer.Term] = before[peer.Term]; now[peer.Term] == nil && peer.ID != f.Node {
				term, end := context.WithCancel(ctx)
				now[peer.Term] = end
				running.Go(func() { f.keepFollowing(term, peer.ID) })
			}
		}
		for term, end := range before {
			if now[term] == nil && end != nil {
				end()
			}
		}
		before = now
		select {
		case <-view.Changed():
		case <-ctx.Done():
		}
	}
}

func (f *Fanout) keepFollowing(ctx context.Context, node contracts.NodeID) {
	s := &source{node: node, untold: map[contracts.Topic]struct{}{}, telling: make(chan struct{}, 1)}
	f.change(func() { f.sources[s] = struct{}{} })
	defer f.change(func() { delete(f.sources, s) })
	for ctx.Err() == nil {
		conn, err := f.Peers.Dial(ctx, node, Service)
		f.change(func() {
			if s.failure == nil {
				s.failingSince = time.Now()
			}
			s.failure = err
		})
		if err == nil {
			f.follow(ctx, s, conn)
		}
		select {
		case <-time.After(redialPause):
		case <-ctx.Done():
		}
	}
}

func (f *Fanout) change(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// follow returns when the connection has broken.
func (f *Fanout) follow(ctx context.Context, s *source, conn net.Conn) {
	f.change(func() {
		for topic := range f.followed {
			s.untold[topic] = struct{}{}
		}
	})
	ctx, hangUp := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var telling sync.WaitGroup
	defer telling.Wait()
	defer hangUp()
	telling.Go(func() {
		defer hangUp()
		f.tellWishes(ctx, s, json.NewEncoder(conn))
	})
	for in := json.NewDecoder(conn); ; {
		var n news
		switch {
		case in.Decode(&n) != nil:
			return
		case n.Head == 0:
			f.doubt(n.Topic)
		default:
			f.pass(n)
		}
	}
}

func (f *Fanout) tellWishes(ctx context.Context, s *source, out *json.Encoder) {
	for {
		var wishes []wish
		f.change(func() {
			for topic := range s.untold {
				wishes = append(wishes, wish{Topic: topic, Follow: f.followed[topic] != nil})
			}
			clear(s.untold)
		})
		for _, w := range wishes {
			if out.Encode(w) != nil {
				return
			}
		}
		select {
		case <-s.telling:
		case <-ctx.Done():
			return
		}
	}
}

// keepLooking reads the heads of the topics that are in doubt, and from time to time of all.
func (f *Fanout) keepLooking(ctx context.Context) {
	for ticks := time.Tick(lookEvery); ; {
		var topics []contracts.Topic
		select {
		case <-ticks:
			topics = f.topics()
		case <-f.doubting:
			f.change(func() {
				topics = slices.Collect(maps.Keys(f.doubted))
				clear(f.doubted)
			})
		case <-ctx.Done():
			return
		}
		heads, err := eventlog.Heads(ctx, f.DB, topics)
		if err != nil {
			f.Log.DebugContext(ctx, "the followed topics could not be looked up", "error", err)
		}
		for topic, head := range heads {
			f.pass(news{Topic: topic, Head: head})
		}
	}
}

// Problems names the nodes that report to the database, but cannot be reached from this one.
func (f *Fanout) Problems() (problems []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range f.sources {
		if s.failure != nil && time.Since(s.failingSince) > complainAfter {
			problems = append(problems, fmt.Sprintf("The node %s cannot be reached from %s, so part of the work waits (%v); "+
				"open that port between them, correct its FOUNDRY_CLUSTER_ADDRESS, or stop it", f.Peers.Describe(s.node), f.Peers.Describe(f.Node), s.failure))
		}
	}
	slices.Sort(problems)
	return problems
}
