package kernel

import (
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/prometheus/client_golang/prometheus"
)

// maxSpare bounds the goroutines that wait for a mailbox to run.
const maxSpare = 256

// dispatcher runs mailboxes on goroutines that have run one before. The library's
// starts one for each burst of commands, and growing its stack costs more than a simple command.
type dispatcher struct {
	work    chan func()
	stopped <-chan struct{}
	spare   atomic.Int32
}

func (d *dispatcher) Schedule(run func()) {
	select {
	case d.work <- run:
	default:
		go d.serve(run)
	}
}

func (d *dispatcher) serve(run func()) {
	for run != nil {
		run()
		run = d.next()
	}
}

// next returns nil to a goroutine that is not needed.
func (d *dispatcher) next() (run func()) {
	defer d.spare.Add(-1)
	if d.spare.Add(1) <= maxSpare {
		select {
		case run = <-d.work:
		case <-d.stopped:
		}
	}
	return run
}

// Throughput is how many commands a mailbox handles before it yields.
func (*dispatcher) Throughput() int { return 300 }

// doorman answers the commands that are in a mailbox when its activation stops,
// or get there later. The library drops them, and leaves their senders to time out.
// It also counts those that are inside.
type doorman struct {
	queued  prometheus.Gauge
	stopped bool
}

func (d *doorman) MessagePosted(message any) {
	if c, ok := message.(*call); ok {
		c.postedAt = time.Now()
		d.queued.Inc()
	}
}

func (d *doorman) MessageReceived(message any) {
	if _, ok := message.(*call); ok {
		d.queued.Dec()
	}
	if _, ok := message.(*actor.Stop); ok {
		d.stopped = true
	} else if d.stopped {
		turnBack(message)
	}
}

func (*doorman) MailboxStarted() {}
func (*doorman) MailboxEmpty()   {}
