package kernel

import "github.com/asynkron/protoactor-go/actor"

func (k *Kernel) newMailbox() actor.Mailbox {
	return actor.Unbounded(&doorman{root: k.cluster.ActorSystem.Root})()
}

// doorman answers the commands that are in a mailbox when its activation stops,
// or get there later. The library drops them, and leaves their senders to time out.
type doorman struct {
	root    *actor.RootContext
	stopped bool
}

func (d *doorman) MessageReceived(message any) {
	if _, ok := message.(*actor.Stop); ok {
		d.stopped = true
	} else if sender := actor.UnwrapEnvelopeSender(message); d.stopped && sender != nil {
		d.root.Send(sender, pack(answer{Retry: "the activation has ended"}))
	}
}

func (*doorman) MailboxStarted()   {}
func (*doorman) MessagePosted(any) {}
func (*doorman) MailboxEmpty()     {}
