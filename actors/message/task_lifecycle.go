package message

import (
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
)

// SlotChanged is a task's place in the queue, which is 0 once it may run.
type SlotChanged struct {
	TaskID contracts.TaskID
	Ticket int
	Place  int
	// Snapshot is what a new sandbox is to start from, if anything.
	Snapshot string
}

// Route implements [kernel.Command].
func (c SlotChanged) Route() kernel.Route { return route(Task, c.TaskID, "slot-changed") }

// SuspendTask saves an idle task's work and ends its sandbox's processes.
type SuspendTask struct {
	kernel.Returns[contracts.Task]
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c SuspendTask) Route() kernel.Route { return route(Task, c.TaskID, "suspend") }

// CheckIdle has the sandbox of a task that is still idle suspended, unless somebody is using it.
type CheckIdle struct {
	TaskID contracts.TaskID
	For    time.Duration
}

// Route implements [kernel.Command].
func (c CheckIdle) Route() kernel.Route { return route(Task, c.TaskID, "check-idle") }

// SuspensionEnded answers a [SuspendSandbox].
type SuspensionEnded struct {
	TaskID contracts.TaskID
	Error  string
}

// Route implements [kernel.Command].
func (c SuspensionEnded) Route() kernel.Route { return route(Task, c.TaskID, "suspension-ended") }

// ReviveTask brings an archived task back, now that it holds its branch again.
type ReviveTask struct {
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c ReviveTask) Route() kernel.Route { return route(Task, c.TaskID, "revive") }

// DeleteTask destroys a task's sandbox, and then deletes all that is stored of it.
type DeleteTask struct {
	kernel.Returns[contracts.Task]
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c DeleteTask) Route() kernel.Route { return route(Task, c.TaskID, "delete") }

// RetireTask is [DeleteTask] for a task that has been archived since before a time.
type RetireTask struct {
	kernel.Repeatable
	TaskID         contracts.TaskID
	ArchivedBefore time.Time
}

// Route implements [kernel.Command].
func (c RetireTask) Route() kernel.Route { return route(Task, c.TaskID, "retire") }

// ExpireTask is [DeleteTask] for a task that only runs a setup, when its time is up or its repository has left.
type ExpireTask struct {
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c ExpireTask) Route() kernel.Route { return route(Task, c.TaskID, "expire") }

// AppendSetupLog is output of a setup.
type AppendSetupLog struct {
	kernel.Repeatable
	TaskID  contracts.TaskID
	Attempt int
	// Script names whose output it is, and Offset is where in that Data lies.
	Script string
	Offset int64
	Data   []byte
}

// Route implements [kernel.Command].
func (c AppendSetupLog) Route() kernel.Route { return route(Task, c.TaskID, "append-setup-log") }

// CheckoutClosed answers a [CloseCheckout].
type CheckoutClosed struct {
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c CheckoutClosed) Route() kernel.Route { return route(Task, c.TaskID, "checkout-closed") }

// FilesChanged has the diff stored if a turn is still running. After a turn it is stored in any case.
type FilesChanged struct {
	TaskID contracts.TaskID
}

// Route implements [kernel.Command].
func (c FilesChanged) Route() kernel.Route { return route(Task, c.TaskID, "files-changed") }
