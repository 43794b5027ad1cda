package kernel

import (
	"context"
	"sync/atomic"
	"time"
)

// attemptTimeout is how long one delivery may go unanswered before it is
// repeated. It outlasts a command's reads and its commit: copies of a command
// that is only slow would fill the mailbox faster than it empties.
const attemptTimeout = 3 * databaseTimeout

// attempt sends a command once. The command keeps its slot until the mailbox
// has answered, even if the caller has left by then.
func (k *Kernel) attempt(ctx context.Context, slots chan struct{}, command envelope) answer {
	if err := ctx.Err(); err != nil {
		return answer{Retry: err.Error()}
	}
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return answer{Retry: "too many commands are in flight"}
	}
	if !k.enter() {
		<-slots
		return answer{Retry: "the kernel has stopped"}
	}
	c := &call{envelope: command, kernel: k, slots: slots, answered: make(chan answer, 1)}
	c.limit()
	kind, id := command.To.split()
	switch own := claimOn(ctx, command.To); {
	case own != nil:
		k.cluster.ActorSystem.Root.Send(own.pid, c)
	case k.member != nil:
		k.member.porter.route(c)
	case k.cluster.Config.Kinds[kind] == nil:
		c.respond(answer{Fault: "no actor is of this kind"})
	default:
		k.cluster.ActorSystem.Root.Send(k.cluster.Get(id, kind), c)
	}
	select {
	case said := <-c.answered:
		return said
	case <-ctx.Done():
		return answer{Retry: ctx.Err().Error()}
	}
}

// call is a command in a mailbox, and takes its answer. The library's own
// requests cannot be cancelled, and so would take a goroutine each.
type call struct {
	envelope
	kernel *Kernel
	timer  *time.Timer
	ended  atomic.Bool
	// postedAt is when it has entered the mailbox.
	postedAt time.Time

	// A call of this node's has a slot and takes its answer in answered. One from another node has reply instead.
	slots    chan struct{}
	answered chan answer
	reply    func(answer)

	// These are the porter's, under its lock: what it knows the call by, and where it has sent it.
	parcel, node string
}

func (c *call) limit() {
	c.timer = time.AfterFunc(attemptTimeout, func() { c.end(answer{Retry: "the mailbox is silent"}) })
}

// respond counts only the first time.
func (c *call) respond(said answer) {
	c.timer.Stop()
	c.end(said)
}

func (c *call) end(said answer) {
	if c.ended.Swap(true) {
		return
	}
	defer c.kernel.running.Done()
	if c.reply != nil {
		c.reply(said)
		return
	}
	if m := c.kernel.member; m != nil {
		m.porter.ended(c, said)
	}
	<-c.slots
	c.answered <- said
}

// turnBack answers a message that no activation will handle, if it is a call.
func turnBack(message any) {
	if c, ok := message.(*call); ok {
		c.respond(answer{Retry: "the activation has ended"})
	}
}
