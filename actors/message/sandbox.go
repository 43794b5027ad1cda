package message

import (
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// CreateSandbox asks for a sandbox, or tries again after a failure.
type CreateSandbox struct {
	SandboxID         contracts.SandboxID
	TaskID            contracts.TaskID
	SandboxProviderID contracts.SandboxProviderID
	// Snapshot, if set, is what it starts from.
	Snapshot string
}

// Route implements [kernel.Command].
func (c CreateSandbox) Route() kernel.Route { return route(Sandbox, c.SandboxID, "create") }

// SandboxImageFound says which image the sandbox is to run. It is empty for the provider's own.
type SandboxImageFound struct {
	SandboxID contracts.SandboxID
	Image     string
}

// Route implements [kernel.Command].
func (c SandboxImageFound) Route() kernel.Route { return route(Sandbox, c.SandboxID, "image-found") }

// SandboxPlaced says which node is to make the sandbox.
type SandboxPlaced struct {
	SandboxID contracts.SandboxID
	NodeID    contracts.NodeID
}

// Route implements [kernel.Command].
func (c SandboxPlaced) Route() kernel.Route { return route(Sandbox, c.SandboxID, "placed") }

// SandboxCaughtUp says that no guest of the sandbox is ahead of a database that has been restored.
type SandboxCaughtUp struct {
	SandboxID contracts.SandboxID
}

// Route implements [kernel.Command].
func (c SandboxCaughtUp) Route() kernel.Route { return route(Sandbox, c.SandboxID, "caught-up") }

// MoveSandbox has a task that is at rest save its work, and go on in a new sandbox, if it still has one on a node.
type MoveSandbox struct {
	kernel.Repeatable
	TaskID contracts.TaskID
	From   contracts.NodeID
}

// Route implements [kernel.Command].
func (c MoveSandbox) Route() kernel.Route { return route(Task, c.TaskID, "move-sandbox") }

// NoteSandboxProgress adds a line about the creation of its sandbox to a task's setup log.
type NoteSandboxProgress struct {
	kernel.Repeatable
	TaskID contracts.TaskID
	Line   string
}

// Route implements [kernel.Command].
func (c NoteSandboxProgress) Route() kernel.Route {
	return route(Task, c.TaskID, "note-sandbox-progress")
}

// SandboxCreated reports the provider's answer.
type SandboxCreated struct {
	SandboxID  contracts.SandboxID
	NodeID     contracts.NodeID
	ExternalID string
	Error      string
}

// Route implements [kernel.Command].
func (c SandboxCreated) Route() kernel.Route { return route(Sandbox, c.SandboxID, "created") }

// AdmitLink takes the next epoch for a node's link to the guest, if that node is the sandbox's host.
type AdmitLink struct {
	kernel.Returns[sandbox.Admission]
	SandboxID contracts.SandboxID
	NodeID    contracts.NodeID
	// From, if set, is a host whose place the node takes.
	From contracts.NodeID
}

// Route implements [kernel.Command].
func (c AdmitLink) Route() kernel.Route { return route(Sandbox, c.SandboxID, "admit-link") }

// DestroySandbox asks for the sandbox to be removed, with all that is in it.
type DestroySandbox struct {
	SandboxID contracts.SandboxID
	// TaskID is for a sandbox that was never created.
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c DestroySandbox) Route() kernel.Route { return route(Sandbox, c.SandboxID, "destroy") }

// SandboxDestroyed reports the provider's answer.
type SandboxDestroyed struct {
	SandboxID contracts.SandboxID
	Error     string
}

// Route implements [kernel.Command].
func (c SandboxDestroyed) Route() kernel.Route { return route(Sandbox, c.SandboxID, "destroyed") }

// DestroyAgain follows an attempt to destroy the sandbox that has failed.
type DestroyAgain struct {
	SandboxID contracts.SandboxID
}

// Route implements [kernel.Command].
func (c DestroyAgain) Route() kernel.Route { return route(Sandbox, c.SandboxID, "destroy-again") }

// SuspendSandbox ends the sandbox's processes, if nobody has used it for a while. A [SuspensionEnded] follows.
type SuspendSandbox struct {
	SandboxID contracts.SandboxID
	// IdleFor is zero if it is to be suspended even while it is in use.
	IdleFor time.Duration
}

// Route implements [kernel.Command].
func (c SuspendSandbox) Route() kernel.Route { return route(Sandbox, c.SandboxID, "suspend") }

// SandboxSuspended reports the provider's answer.
type SandboxSuspended struct {
	SandboxID contracts.SandboxID
	Epoch     int64
	InUse     bool
	Error     string
}

// Route implements [kernel.Command].
func (c SandboxSuspended) Route() kernel.Route { return route(Sandbox, c.SandboxID, "suspended") }

// SandboxLost says that the link of an epoch has found the sandbox gone.
type SandboxLost struct {
	SandboxID contracts.SandboxID
	Epoch     int64
}

// Route implements [kernel.Command].
func (c SandboxLost) Route() kernel.Route { return route(Sandbox, c.SandboxID, "lost") }
