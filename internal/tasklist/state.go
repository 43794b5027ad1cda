package tasklist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// State is a task's status at a glance.
type State string

// The states.
const (
	Waiting State = "waiting"
	Failed  State = "failed"
	Running State = "running"
	Queued  State = "queued"
	Done    State = "done"
)

// byUrgency is the order of the list.
var byUrgency = []contracts.TaskStatus{
	contracts.TaskWaiting, contracts.TaskFailed, contracts.TaskRunning, contracts.TaskProvisioning, contracts.TaskPending, contracts.TaskReady,
}

// StateOf returns the state that a status counts as.
func StateOf(status contracts.TaskStatus) State {
	switch status {
	case contracts.TaskWaiting:
		return Waiting
	case contracts.TaskFailed:
		return Failed
	case contracts.TaskPending:
		return Queued
	case contracts.TaskReady, contracts.TaskArchived:
		return Done
	}
	return Running
}

// Symbol is one column wide, and needs no colour.
func (s State) Symbol() string {
	switch s {
	case Waiting:
		return "?"
	case Failed:
		return "✗"
	case Running:
		return "●"
	case Queued:
		return "○"
	}
	return "✓"
}

// Line words counts as "2 running · 1 waiting", or as "idle".
func Line(counts contracts.TaskCounts) string {
	var parts []string
	add := func(n int, state State) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, state))
		}
	}
	add(counts.Running+counts.Provisioning, Running)
	add(counts.Pending, Queued)
	add(counts.Waiting, Waiting)
	add(counts.Failed, Failed)
	return cmp.Or(strings.Join(parts, " · "), "idle")
}

// compare puts the more urgent task first, or else the newer. A task keeps its place when it goes from provisioning to running.
func compare(a, b Task) int {
	rank := func(status contracts.TaskStatus) int {
		if StateOf(status) == Running {
			status = contracts.TaskRunning
		}
		return slices.Index(byUrgency, status)
	}
	if a.Status != b.Status {
		if order := cmp.Compare(rank(a.Status), rank(b.Status)); order != 0 {
			return order
		}
	}
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(a.ID, b.ID))
}
