package kernel

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/eventlog"
	"github.com/foundry-agents/foundry/internal/observe"
)

// databaseTimeout bounds each of a command's visits to the database.
const databaseTimeout = 30 * time.Second

// activation is an actor in memory. Only its mailbox touches it.
type activation struct {
	kernel     *Kernel
	definition Actor
	address    Address
	topic      contracts.Topic
	gauges     *gauges
	// task is the one that it belongs to, if its id does not say so.
	task contracts.TaskID

	// fence is the last that it has held.
	fence int64
	// These are valid while state is not nil.
	state instance
	saved tally
	seq   int64

	// claim is set once the actor has been taken over, and none of its jobs starts before notBefore.
	claim     *claim
	notBefore time.Time

	jobs     map[string]*child
	idle     *time.Timer
	lastUsed time.Time
	stopped  bool
}

// tally is what the kernel stores of an actor beside its fence.
type tally struct {
	// sent is the number of its last letter.
	sent int64
	// owed says that it has jobs.
	owed bool
}

// idleCheck is the message of the activation's own idle timer. The library's
// receive timeout has a data race.
type idleCheck struct{}

func (a *activation) Receive(c actor.Context) {
	switch message := c.Message().(type) {
	case *cluster.ClusterInit:
		a.address = Kind(message.Identity.Kind).At(message.Identity.Identity)
		a.topic = a.definition.topic(message.Identity.Identity)
		a.jobs = map[string]*child{}
		a.gauges.actors.Inc()
		root, self := c.ActorSystem().Root, c.Self()
		a.idle = time.AfterFunc(a.kernel.IdleAfter, func() { root.Send(self, idleCheck{}) })
	case *call:
		// From the stop on, the mailbox answers; see [doorman].
		if !a.stopped {
			a.receive(c, message)
		}
	case idleCheck:
		left := a.kernel.IdleAfter
		if len(a.jobs) == 0 {
			left -= time.Since(a.lastUsed)
		}
		if left <= 0 {
			c.Stop(c.Self())
		} else if a.kernel.ctx.Err() == nil {
			a.idle.Reset(left)
		}
	case *actor.Stopping:
		a.stopped = true
		a.idle.Stop()
		a.gauges.actors.Dec()
		if a.claim != nil {
			a.claim.ended.Store(true)
		}
		a.runJobs(c, nil, observe.Cause{})
	}
}

func (a *activation) receive(c actor.Context, call *call) {
	done, err := a.handleObserved(c, call)
	switch said := (answer{Reply: done.reply}); {
	case err != nil:
		call.respond(a.explain(c, &call.envelope, err))
	case call.Settle && len(done.letters) > 0:
		go func() {
			a.kernel.awaitDelivery(done.letters)
			call.respond(said)
		}()
	default:
		call.respond(said)
	}
}

// outcome is what came of a command that was handled.
type outcome struct {
	reply   []byte
	letters []*letter
}

func (a *activation) handle(c actor.Context, command *envelope, cause observe.Cause) (_ outcome, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()
	if a.state == nil || !command.First {
		if reply, done, err := a.catchUp(c, command); done || err != nil {
			return outcome{reply: reply}, err
		}
	}
	return a.apply(c, command, cause)
}

// catchUp loads the state if need be, and deals with a wake, or a command that has been handled before.
func (a *activation) catchUp(c actor.Context, command *envelope) (reply []byte, done bool, _ error) {
	ctx, cancel := context.WithTimeout(a.kernel.ctx, databaseTimeout)
	defer cancel()
	switch {
	case a.state == nil:
		if err := a.activate(ctx, c.Self()); err != nil {
			return nil, false, err
		}
		a.task = a.state.task()
		a.runJobs(c, a.state.owed(), observe.Cause{})
	case command.Name == wakeCommand:
		// A stale activation knows nothing of the work for which it is woken.
		if err := a.checkFence(); err != nil {
			return nil, false, err
		}
		if err := a.kernel.resend(ctx, a.address); err != nil {
			return nil, false, err
		}
	}
	switch {
	case command.Name == wakeCommand:
		return nil, true, nil
	case command.First:
		return nil, false, nil
	}
	return a.kernel.earlierAnswer(ctx, command)
}

// activate takes the actor over and loads it. Raising the fence waits for any
// commit in flight and defeats any that is yet to arrive, so what is read next
// is the whole truth, also after a commit of unknown outcome.
// An activation that has been replaced cannot take the actor back, since its jobs are out of date.
func (a *activation) activate(ctx context.Context, self *actor.PID) error {
	if err := a.kernel.checkHosts(a.address); err != nil {
		return err
	}
	db, erased := a.kernel.DB, false
	err := db.QueryRow(ctx, `
		INSERT INTO actors (address, fence) VALUES ($1, 1)
		ON CONFLICT (address) DO UPDATE SET fence = actors.fence + 1 WHERE $2::bigint IN (0, actors.fence)
		RETURNING fence, sent, owed, erased`, a.address, a.fence).Scan(&a.fence, &a.saved.sent, &a.saved.owed, &erased)
	if errors.Is(err, pgx.ErrNoRows) {
		return errFenced
	} else if err != nil {
		return fmt.Errorf("raise the fence: %w", err)
	}
	if a.claim == nil {
		a.claim = &claim{address: a.address, pid: self, fence: a.fence}
		if a.kernel.member != nil && a.saved.owed {
			a.notBefore = time.Now().Add(handover)
		}
	}
	if a.seq, err = eventlog.Head(ctx, db, a.topic); err != nil {
		return err
	}
	// An earlier activation may have committed these and told nobody. The
	// letters must be on their way before any new one is.
	a.kernel.Publisher.Publish(a.topic, a.seq, nil)
	if err := a.kernel.resend(ctx, a.address); err != nil {
		return err
	}
	if erased {
		a.state = tombstone{}
		return nil
	}
	_, id := a.address.split()
	a.state, err = a.definition.load(ctx, db, id)
	return err
}

// checkFence stands in for a commit's guard when there is nothing to commit.
func (a *activation) checkFence() error {
	ctx, cancel := context.WithTimeout(a.kernel.ctx, databaseTimeout)
	defer cancel()
	var fence int64
	if err := a.kernel.DB.QueryRow(ctx, `SELECT fence FROM actors WHERE address = $1`, a.address).Scan(&fence); err != nil {
		return fmt.Errorf("check the fence: %w", err)
	}
	if fence != a.fence {
		return errFenced
	}
	return nil
}

// explain turns an error into an answer, and drops state that it may have spoiled.
func (a *activation) explain(c actor.Context, command *envelope, err error) answer {
	if errors.Is(err, errNotCreated) {
		return answer{Retry: err.Error()}
	}
	// During an upgrade a command may be newer than this node, and waits for the actor to move or the node to follow.
	if errors.Is(err, errNoHandler) && a.kernel.member != nil {
		if _, told := a.kernel.member.unknown.LoadOrStore(command.Name, nil); !told {
			a.kernel.Log.Warn("a command waits until this node has been upgraded", "actor", a.address, "command", command.Name)
		}
		return answer{Retry: err.Error()}
	}
	a.state = nil
	if refusal, ok := errors.AsType[*contracts.Problem](err); ok {
		return answer{Refusal: refusal}
	}
	switch {
	case errors.Is(err, errFenced), errors.Is(err, errElsewhere):
		c.Stop(c.Self())
		// The command may be a job's, which ends with this activation and does not try again.
		if len(a.jobs) > 0 {
			a.kernel.recoverSoon()
		}
	case errors.Is(err, errOutcomeUnknown):
		// If the step was saved, its events and jobs must follow even though no caller tries again.
		a.kernel.spawn(func() { a.kernel.wake(a.kernel.ctx, a.address) })
	case errors.Is(err, errDuplicate), errors.Is(err, errOutOfTouch), postgres.IsOutage(err):
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
	default:
		a.gauges.faults.Inc()
		a.kernel.Log.ErrorContext(a.contextOf(command.Cause), "a command failed", "actor", a.address, "command", command.Name, "error", err)
		return answer{Fault: firstLine(err.Error())}
	}
	return answer{Retry: err.Error()}
}
