package sandbox

import (
	"cmp"
	"context"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// imageTimeout takes the place of providerTimeout where an image may have to be pulled or built.
const imageTimeout = time.Hour

// create also serves a retry and a rebuild. A sandbox that exists is found again by its driver.
func (s *state) create(step *kernel.Step, c message.CreateSandbox) {
	step.Write(`INSERT INTO sandbox_providers_used (sandbox_provider_id) VALUES ($1) ON CONFLICT DO NOTHING`, c.SandboxProviderID)
	s.Sandbox = contracts.Sandbox{ID: c.SandboxID, TaskID: c.TaskID, SandboxProviderID: c.SandboxProviderID, Status: contracts.SandboxCreating}
	s.Snapshot, s.Image, s.ImageKnown, s.Placed = c.Snapshot, "", false, false
}

// imageFound records the image before it is used, so that a creation which is repeated after a crash asks for the same.
func (s *state) imageFound(_ *kernel.Step, c message.SandboxImageFound) {
	if s.Status == contracts.SandboxCreating {
		s.Image, s.ImageKnown = c.Image, true
	}
}

func (s *state) created(_ *kernel.Step, c message.SandboxCreated) {
	switch {
	case s.Status != contracts.SandboxCreating:
	case c.Error != "":
		s.Status, s.Error = contracts.SandboxFailed, c.Error
	default:
		s.Status, s.ExternalID, s.NodeID, s.Placed = contracts.SandboxRunning, c.ExternalID, c.NodeID, true
	}
}

// creation is the next job on the way to a sandbox.
func (d *Deps) creation(s state) kernel.Job {
	job := kernel.Job{
		Name: "create", Doing: "creating the sandbox", Timeout: providerTimeout,
		Run:     func(ctx context.Context) (kernel.Command, error) { return d.create(ctx, s) },
		Waiting: func(cause string) kernel.Command { return message.TaskDelayed{TaskID: s.TaskID, Cause: cause} },
		Failed:  func(cause string) kernel.Command { return message.SandboxCreated{SandboxID: s.ID, Error: cause} },
	}
	switch {
	case s.Restored:
		job.Name, job.Run = "look", func(ctx context.Context) (kernel.Command, error) { return d.lookForLaterWork(ctx, s) }
	case !s.Placed && d.Choose != nil:
		job.Name, job.Run = "place", func(ctx context.Context) (kernel.Command, error) { return d.place(ctx, s) }
	case s.ImageKnown:
		job.Timeout = imageTimeout
	case d.Pool.RunsImages(s.SandboxProviderID):
		job.Name, job.Run = "find-image", func(ctx context.Context) (kernel.Command, error) {
			image, err := d.Image(ctx, s.TaskID)
			return message.SandboxImageFound{SandboxID: s.ID, Image: image}, err
		}
	}
	return job
}

func (d *Deps) create(ctx context.Context, s state) (kernel.Command, error) {
	snapshot, err := d.snapshotAt(ctx, cmp.Or(s.NodeID, d.Pool.Node()), s.Snapshot)
	if err != nil {
		return nil, err
	}
	node, externalID, err := d.host(s).Create(ctx, sandbox.Spec{ID: s.ID, Snapshot: snapshot, Image: s.Image, Progress: func(line string) {
		// A line that cannot be stored is no reason to give up the sandbox.
		_ = d.Kernel.Tell(ctx, kernel.Origin{}, message.NoteSandboxProgress{TaskID: s.TaskID, Line: line})
	}})
	if err != nil {
		d.SweepSoon()
	}
	return message.SandboxCreated{SandboxID: s.ID, NodeID: node, ExternalID: externalID}, err
}
