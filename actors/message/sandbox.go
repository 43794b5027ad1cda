package message

import (
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// CreateSandbox asks for a sandbox, or tries again after a failure.
type CreateSandbox struct {
	SandboxID         contracts.SandboxID
	TaskID            contracts.TaskID
	SandboxProviderID contracts.SandboxProviderID
}

// Route implements [kernel.Command].
func (c CreateSandbox) Route() kernel.Route { return route(Sandbox, c.SandboxID, "create") }

// SandboxCreated reports the provider's answer.
type SandboxCreated struct {
	SandboxID  contracts.SandboxID
	ExternalID string
	Error      string
}

// Route implements [kernel.Command].
func (c SandboxCreated) Route() kernel.Route { return route(Sandbox, c.SandboxID, "created") }

// AdmitLink takes the next epoch for a link to the guest.
type AdmitLink struct {
	kernel.Returns[sandbox.Admission]
	SandboxID contracts.SandboxID
}

// Route implements [kernel.Command].
func (c AdmitLink) Route() kernel.Route { return route(Sandbox, c.SandboxID, "admit-link") }

// DestroySandbox asks for the sandbox to be removed, with all that is in it.
type DestroySandbox struct {
	SandboxID contracts.SandboxID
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
