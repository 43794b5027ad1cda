package message

import (
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
)

// Record returns the command that enters the step in hand in an organization's history.
func Record(step *kernel.Step, organization contracts.OrganizationID, entry contracts.HistoryEntry) RecordHistory {
	entry.Time, entry.By = step.Now, step.By
	return RecordHistory{OrganizationID: organization, Entry: entry}
}

// RecordHistory appends an entry.
type RecordHistory struct {
	OrganizationID contracts.OrganizationID
	Entry          contracts.HistoryEntry
}

// Route implements [kernel.Command].
func (c RecordHistory) Route() kernel.Route { return route(History, c.OrganizationID, "record") }
