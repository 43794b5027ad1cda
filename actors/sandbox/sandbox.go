// Package sandbox is the actor that owns a sandbox's life: its provider and
// the provider's id for it, its host, its status, and the epoch of its link. Commands in
// the sandbox never pass through here.
//
// Creating and destroying are owed work, and drivers make both safe to repeat,
// so a crash between making a sandbox and recording it finds the same one again.
package sandbox

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/table"
)

const (
	// providerTimeout bounds one request to a provider.
	providerTimeout = 10 * time.Minute
	// destroyAgainAfter is the pause after a sandbox could not be destroyed.
	destroyAgainAfter = 5 * time.Minute
)

type state struct {
	contracts.Sandbox
	ExternalID string
	Epoch      int64
	// NodeID is the host. Until Placed, it is that of the sandbox that this one replaces.
	NodeID contracts.NodeID
	Placed bool
	// Snapshot and Image are what it is created from. ImageKnown is only ever set with a provider that runs images.
	Snapshot   string
	Image      string
	ImageKnown bool
	// Suspending is not a status, since it comes to nothing if the sandbox has been used within IdleFor.
	Suspending bool
	IdleFor    time.Duration
	// Restored says that the row is from a backup, and a machine may be ahead of it; see restored.go.
	Restored bool
}

var sandboxes = table.New[state]("sandboxes", "id")

// Deps is what the actor's jobs and the sweep work with.
type Deps struct {
	DB     postgres.Querier
	Kernel *kernel.Kernel
	Pool   *sandbox.Pool
	// Image finds the one that a task's repository has chosen, if it has.
	Image func(context.Context, contracts.TaskID) (string, error)
	// SweepSoon hears of a creation that has failed, and may have left a machine. It does not block.
	SweepSoon func()
	// Choose picks the node for a sandbox, given how many are awake on each, unless one is wanted and can take it. It is nil on a server that is alone.
	Choose func(ctx context.Context, wanted contracts.NodeID, awake map[contracts.NodeID]int) (contracts.NodeID, error)
	Log    *slog.Logger
}

// New returns the actor.
func New(deps *Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Sandbox,
		Load: sandboxes.Get,
		Task: func(s *state) contracts.TaskID { return s.TaskID },
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).create).Creating(),
			kernel.On((*state).imageFound),
			kernel.On((*state).placed),
			kernel.On((*state).created),
			kernel.Answer((*state).admitLink),
			kernel.OnKnowing(reported, (*state).reportActivity),
			kernel.On((*state).caughtUp),
			kernel.On((*state).lost),
			kernel.On((*state).suspend),
			kernel.On((*state).suspended),
			kernel.On((*state).destroy).Creating(),
			kernel.On((*state).destroyAgain),
			kernel.On((*state).destroyed),
			kernel.On((*state).erase),
		},
		Finish: (*state).finish,
		Owed:   deps.owed,
	}
}

// admitLink is how a sandbox wakes: its driver starts whatever a link needs.
func (s *state) admitLink(_ *kernel.Step, c message.AdmitLink) (sandbox.Admission, error) {
	switch s.Status {
	case contracts.SandboxRunning, contracts.SandboxSuspended:
		if s.NodeID == c.NodeID || s.NodeID == c.From {
			s.NodeID, s.Status, s.Suspending = c.NodeID, contracts.SandboxRunning, false
			s.Epoch++
		}
		return sandbox.Admission{Task: s.TaskID, Provider: s.SandboxProviderID, ExternalID: s.ExternalID, Node: s.NodeID, Epoch: s.Epoch, Restart: s.Restored}, nil
	case contracts.SandboxLost, contracts.SandboxCreating:
		return sandbox.Admission{Gone: true}, nil
	default:
		return sandbox.Admission{}, contracts.Problemf(contracts.CodeConflict, "the task's sandbox is not running: it is %s", s.Status)
	}
}

func (s *state) lost(_ *kernel.Step, c message.SandboxLost) {
	if s.Status == contracts.SandboxRunning && c.Epoch == s.Epoch {
		s.Status = contracts.SandboxLost
	}
}

func (s *state) suspend(step *kernel.Step, c message.SuspendSandbox) {
	if s.Status != contracts.SandboxRunning {
		step.Send(message.SuspensionEnded{TaskID: s.TaskID})
		return
	}
	s.Suspending, s.IdleFor, s.Error = true, c.IdleFor, ""
}

func (s *state) suspended(_ *kernel.Step, c message.SandboxSuspended) {
	if !s.Suspending || c.Epoch != s.Epoch {
		return
	}
	if s.Suspending, s.Error = false, c.Error; !c.InUse && c.Error == "" {
		s.Status = contracts.SandboxSuspended
	}
}

func (s *state) destroy(step *kernel.Step, c message.DestroySandbox) {
	switch s.Status {
	case "":
		s.Sandbox = contracts.Sandbox{ID: c.SandboxID, TaskID: c.TaskID, Status: contracts.SandboxDestroyed}
	case contracts.SandboxDestroyed:
		step.Send(message.SandboxChanged{TaskID: s.TaskID, Status: s.Status})
	default:
		s.Status, s.Error = contracts.SandboxDestroying, ""
	}
}

func (s *state) destroyAgain(*kernel.Step, message.DestroyAgain) {
	if s.Status == contracts.SandboxDestroying {
		s.Error = ""
	}
}

func (s *state) erase(step *kernel.Step, c message.Erase) {
	// The row is what keeps the sweep from a machine with later work.
	if !s.Restored {
		step.Write(`DELETE FROM sandboxes WHERE id = $1`, c.ID)
	}
	step.Erase()
}

func (s *state) destroyed(step *kernel.Step, c message.SandboxDestroyed) {
	switch {
	case s.Status != contracts.SandboxDestroying:
	case c.Error != "":
		s.Error = c.Error
		step.SetTimer("destroy", destroyAgainAfter, message.DestroyAgain{SandboxID: s.ID})
	default:
		s.Status, s.Error, s.Restored = contracts.SandboxDestroyed, "", false
	}
}

func (s *state) finish(step *kernel.Step, before state) {
	s.endActivity(step, before)
	s.Suspending = s.Suspending && s.Status == contracts.SandboxRunning
	if *s != before {
		step.Save(sandboxes.Put(*s))
	}
	if s.Sandbox != before.Sandbox {
		step.Emit(contracts.EventSandboxUpdated, s.Sandbox)
		step.Send(message.SandboxChanged{TaskID: s.TaskID, Status: s.Status, Error: s.Error})
	}
	if before.Suspending && !s.Suspending {
		step.Send(message.SuspensionEnded{TaskID: s.TaskID, Error: s.Error})
	}
}

func (d *Deps) owed(s state) []kernel.Job {
	switch {
	case s.Status == contracts.SandboxCreating:
		return []kernel.Job{d.creation(s)}
	case s.Suspending:
		return []kernel.Job{{
			Name: fmt.Sprint("suspend-", s.IdleFor), Doing: "suspending the sandbox", Timeout: providerTimeout,
			Run: func(ctx context.Context) (kernel.Command, error) {
				// Another node may have taken a hosted machine over, and this one's pool would not know.
				if err := d.Kernel.Confirm(ctx); err != nil {
					return nil, err
				}
				done, err := d.host(s).Suspend(ctx, sandbox.Handle{ID: s.ID, ExternalID: s.ExternalID}, s.IdleFor)
				return message.SandboxSuspended{SandboxID: s.ID, Epoch: s.Epoch, InUse: !done}, err
			},
			Failed: func(cause string) kernel.Command {
				return message.SandboxSuspended{SandboxID: s.ID, Epoch: s.Epoch, Error: cause}
			},
		}}
	case s.Status == contracts.SandboxDestroying && s.Error == "":
		return []kernel.Job{{
			Name: "destroy", Doing: "destroying the sandbox", Timeout: providerTimeout,
			Run: func(ctx context.Context) (kernel.Command, error) {
				return message.SandboxDestroyed{SandboxID: s.ID}, d.destroy(ctx, s)
			},
			Failed: func(cause string) kernel.Command { return message.SandboxDestroyed{SandboxID: s.ID, Error: cause} },
		}}
	}
	return nil
}

func (d *Deps) host(s state) sandbox.Host { return d.Pool.Host(s.SandboxProviderID, s.NodeID) }

// Get reads a sandbox. One that has only been reserved is being created.
func Get(ctx context.Context, q postgres.Querier, id contracts.SandboxID) (contracts.Sandbox, error) {
	s := contracts.Sandbox{ID: id}
	err := q.QueryRow(ctx, `
		SELECT i.task_id, i.sandbox_provider_id, coalesce(s.status, $2), coalesce(s.error, '')
		FROM task_index i LEFT JOIN sandboxes s ON s.id = i.sandbox_id WHERE i.sandbox_id = $1`,
		id, contracts.SandboxCreating).Scan(&s.TaskID, &s.SandboxProviderID, &s.Status, &s.Error)
	return s, err
}
