package kernel_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	// patience turns a hang into a failure. No passing test waits for it.
	patience = 25 * time.Second
	// never is longer than any test.
	never = 24 * time.Hour
)

// world is a database, which outlives the nodes that run on it.
type world struct {
	t   *testing.T
	url string
	db  *pgxpool.Pool
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, url: pgtest.URL(t)}
	w.db = open(t, w.url)
	w.exec(notebookSchema)
	return w
}

func (w *world) exec(sql string) {
	w.t.Helper()
	_, err := w.db.Exec(w.t.Context(), sql)
	check.NoError(w.t, err)
}

func (w *world) count(sql string) (n int) {
	w.t.Helper()
	check.NoError(w.t, w.db.QueryRow(w.t.Context(), sql).Scan(&n))
	return n
}

func (w *world) notes(book string) []string {
	w.t.Helper()
	stored, err := loadNotebook(w.t.Context(), w.db, book)
	check.NoError(w.t, err)
	return stored.notes
}

func (w *world) wantNotes(book string, want ...string) {
	w.t.Helper()
	if got := w.notes(book); !slices.Equal(got, want) {
		w.t.Errorf("notebook %s holds %q, want %q", book, got, want)
	}
}

// wantEvents compares a notebook's log with lines such as `1 noted "a"`.
func (w *world) wantEvents(book string, want ...string) {
	w.t.Helper()
	events, err := eventlog.After(w.t.Context(), w.db, topicOf(book), 0, eventlog.Limit{Events: 2000, Bytes: eventlog.PageBytes})
	check.NoError(w.t, err)
	var got []string
	for _, event := range events {
		got = append(got, fmt.Sprintf("%d %s %s", event.Seq, event.Type, event.Data))
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("the log of %s is %q, want %q", book, got, want)
	}
}

func (w *world) wantEmptyOutbox() {
	w.t.Helper()
	if n := w.count(`SELECT count(*) FROM outbox`); n != 0 {
		w.t.Errorf("the outbox holds %d letters, want none", n)
	}
}

// setup is how a node differs from the default, which sweeps only as it starts.
// So nothing arrives by a sweep's grace unless a test asks for that.
type setup struct {
	hooks
	idleAfter, sweepEvery, settleFor time.Duration
}

// node is a running kernel, with its own wire to the database.
type node struct {
	*kernel.Kernel
	*world
	wire      *wire
	published *heads
}

func (w *world) start(s setup) *node {
	w.t.Helper()
	wire := newWire(w.t, w.url)
	n := w.startAt(wire.url, s)
	n.wire = wire
	return n
}

func (w *world) startAt(url string, s setup) *node {
	w.t.Helper()
	n := &node{world: w, published: &heads{of: map[contracts.Topic]int64{}, changed: make(chan struct{})}}
	n.Kernel = kernel.New(kernel.Config{
		DB: open(w.t, url), Publisher: n.published, Log: slog.New(slog.NewTextHandler(w.t.Output(), nil)),
		IdleAfter: s.idleAfter, SweepEvery: cmp.Or(s.sweepEvery, never),
	})
	n.SetSettleTimeout(cmp.Or(s.settleFor, never))
	n.Start(s.actor())
	w.t.Cleanup(n.Stop)
	return n
}

func (n *node) create(books ...string) {
	n.t.Helper()
	for _, book := range books {
		n.tell(create{book})
	}
}

func (n *node) tell(command kernel.Command) {
	n.t.Helper()
	check.NoError(n.t, n.try(command))
}

func (n *node) try(command kernel.Command) error {
	return n.Tell(patient(n.t), kernel.Origin{}, command)
}

// begin sends a command and does not wait for the outcome.
func (n *node) begin(ctx context.Context, origin kernel.Origin, command kernel.Command) <-chan error {
	done := make(chan error, 1)
	go func() { done <- n.Tell(ctx, origin, command) }()
	return done
}

func (n *node) wantAnswer(id string, command write, want int) {
	n.t.Helper()
	got, err := kernel.Ask(patient(n.t), n.Kernel, kernel.Origin{ID: id}, command)
	if err != nil || got != want {
		n.t.Fatalf("writing %q = %d, %v; want %d", command.Note, got, err, want)
	}
}

func (n *node) wantSetAside(want int) {
	n.t.Helper()
	if got, err := n.Backlog(n.t.Context()); err != nil || got.SetAside != want {
		n.t.Errorf("SetAside = %d, %v; want %d", got.SetAside, err, want)
	}
}

// awaitEvents waits until the node has published that a notebook has so many events.
func (n *node) awaitEvents(book string, count int) {
	n.t.Helper()
	for {
		head, changed := n.published.read(topicOf(book))
		if head >= int64(count) {
			return
		}
		receive(n.t, changed, fmt.Sprintf("event %d of %s", head+1, book))
	}
}

// awaitNotes is for a notebook whose events are all notes.
func (n *node) awaitNotes(book string, want ...string) {
	n.t.Helper()
	n.awaitEvents(book, len(want))
	n.wantNotes(book, want...)
}

// heads is a publisher that remembers where each topic ends.
type heads struct {
	mu      sync.Mutex
	of      map[contracts.Topic]int64
	changed chan struct{}
}

func (h *heads) Publish(topic contracts.Topic, head int64, _ []contracts.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.of[topic] = head
	close(h.changed)
	h.changed = make(chan struct{})
}

func (h *heads) read(topic contracts.Topic) (head int64, changed <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.of[topic], h.changed
}

// gate stops something at a known point until the test lets it go on.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

func newGate() *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach = sync.OnceFunc(func() { close(g.reached) })
	g.open = sync.OnceFunc(func() { close(g.opened) })
	return g
}

func (g *gate) pass(ctx context.Context) error {
	g.reach()
	select {
	case <-g.opened:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) await(t *testing.T) {
	t.Helper()
	receive(t, g.reached, "something to reach the gate")
}

// before returns a setup in which the write of a note waits at the gate.
func (g *gate) before(note string) (s setup) {
	s.beforeWrite = func(ctx context.Context, _ postgres.Querier, written string) error {
		if written != note {
			return nil
		}
		return g.pass(ctx)
	}
	return s
}

func topicOf(book string) contracts.Topic { return contracts.Topic(notebookKind.At(book)) }

func numbered(prefix string, count int) []string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprint(prefix, i)
	}
	return list
}

func open(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := postgres.Open(t.Context(), url+"&pool_max_conns=4")
	check.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func receive[T any](t *testing.T, from <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}
