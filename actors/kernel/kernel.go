package kernel

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/foundry-agents/foundry/internal/eventlog"
)

// Mailboxes are unbounded, so what enters them is bounded here. The outbox has
// its own allowance, because a request may be waiting for it.
const (
	maxRequests   = 1024
	maxDeliveries = 256
)

// Config is what a [Kernel] runs on.
type Config struct {
	DB        *pgxpool.Pool
	Publisher eventlog.Publisher
	Log       *slog.Logger
	// Metrics and Tracer may be nil.
	Metrics prometheus.Registerer
	Tracer  trace.Tracer
	// IdleAfter is how long an actor with no jobs stays in memory. The default is two minutes.
	IdleAfter time.Duration
	// SweepEvery is how often the outbox is searched for what is due, and so
	// how late a timer may be. The default is a second.
	SweepEvery time.Duration
	// OutageLimit is how long a job waits for an outside service; see [Job.Waiting]. With zero it does not.
	OutageLimit time.Duration
}

// Kernel runs the actors of one node.
type Kernel struct {
	Config

	ctx    context.Context // ends with Stop
	cancel context.CancelFunc

	cluster *cluster.Cluster
	// member is nil on a node that is alone.
	member *member
	// orphaned tells the sweep that some work may have no activation.
	orphaned   chan struct{}
	requests   chan struct{}
	deliveries chan struct{}
	commits    queue
	outbox     outbox
	settleFor  time.Duration

	mu      sync.Mutex // orders the start of goroutines with Stop
	running sync.WaitGroup
}

// New returns a kernel that takes commands once it has been started. The two
// are apart so that what actors are built from can hold the kernel.
func New(config Config) *Kernel {
	config.IdleAfter = cmp.Or(config.IdleAfter, 2*time.Minute)
	config.SweepEvery = cmp.Or(config.SweepEvery, time.Second)
	k := &Kernel{
		Config:     config,
		orphaned:   make(chan struct{}, 1),
		requests:   make(chan struct{}, maxRequests),
		deliveries: make(chan struct{}, maxDeliveries),
		commits:    queue{filled: make(chan struct{}, 1)},
		outbox:     outbox{lanes: map[laneKey]*lane{}, held: map[letterKey]*letter{}},
		settleFor:  settleTimeout,
	}
	k.ctx, k.cancel = context.WithCancel(context.Background())
	return k
}

// Start begins to serve the given kinds of actor and to recover their unfinished work.
func (k *Kernel) Start(actors ...Actor) {
	k.serve(singleNode(k.kindsOf(actors)))
	k.spawn(k.sweepLoop)
}

func (k *Kernel) kindsOf(actors []Actor) []*cluster.Kind {
	kinds, shared := make([]*cluster.Kind, len(actors)), &dispatcher{work: make(chan func()), stopped: k.ctx.Done()}
	metrics := newMetrics(k.Metrics)
	for i, definition := range actors {
		gauges := metrics.of(definition.kind())
		props := actor.PropsFromProducer(
			func() actor.Actor { return &activation{kernel: k, definition: definition, gauges: gauges} },
			actor.WithMailbox(func() actor.Mailbox { return actor.Unbounded(&doorman{queued: gauges.queued})() }),
			actor.WithDispatcher(shared),
			actor.WithSupervisor(actor.NewExponentialBackoffStrategy(time.Minute, 250*time.Millisecond)),
		)
		kinds[i] = cluster.NewKind(string(definition.kind()), props)
	}
	return kinds
}

func (k *Kernel) serve(actors *cluster.Cluster) {
	k.cluster = actors
	k.cluster.ActorSystem.EventStream.Subscribe(func(event any) {
		if lost, ok := event.(*actor.DeadLetterEvent); ok {
			turnBack(lost.Message)
		}
	})
	k.spawn(k.commitLoop)
}

// Stop cancels the jobs and the commands in hand, and waits for them. Whatever
// is unfinished is in the database, and goes on after the next start, or on another node.
func (k *Kernel) Stop() {
	k.mu.Lock()
	k.cancel()
	k.mu.Unlock()
	if k.member == nil {
		k.running.Wait()
		return
	}
	k.member.porter.close()
	k.running.Wait()
	if k.member.leave != nil {
		k.member.leave()
	}
}

// enter counts something that Stop waits for, and that ends with k.running.Done. After Stop it returns false.
func (k *Kernel) enter() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.ctx.Err() != nil {
		return false
	}
	k.running.Add(1)
	return true
}

// spawn runs f in a goroutine that Stop waits for. After Stop it does nothing.
func (k *Kernel) spawn(f func()) {
	if k.enter() {
		go func() {
			defer k.running.Done()
			f()
		}()
	}
}
