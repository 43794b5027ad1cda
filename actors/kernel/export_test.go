package kernel

import (
	"time"

	"github.com/asynkron/protoactor-go/cluster"
)

// SetSettleTimeout is for use before Start.
func (k *Kernel) SetSettleTimeout(d time.Duration) { k.settleFor = d }

// OnStop has f called whenever an activation has stopped.
func (k *Kernel) OnStop(f func(Address)) {
	k.cluster.ActorSystem.EventStream.Subscribe(func(event any) {
		if ended, ok := event.(*cluster.ActivationTerminating); ok {
			f(Kind(ended.ClusterIdentity.Kind).At(ended.ClusterIdentity.Identity))
		}
	})
}

// Wake does to one actor what a sweep does.
func (k *Kernel) Wake(address Address) { k.wake(k.ctx, address) }
