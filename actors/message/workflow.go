package message

import (
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/workflow"
)

// StartRun creates a task's workflow, which waits for the task's setup before it reads its file.
type StartRun struct {
	TaskID       contracts.TaskID
	RepositoryID contracts.RepositoryID
	SessionID    contracts.SessionID
	Name         string
	Prompt       string
	// SessionSettings are the task's. A stage may have others, but no more permissions.
	SessionSettings
}

// Route implements [kernel.Command].
func (c StartRun) Route() kernel.Route { return route(Workflow, c.TaskID, "start") }

// TaskAtRest answers the Ticket of a [RunChanged]: nothing runs in the task, and its files are saved.
type TaskAtRest struct {
	TaskID     contracts.TaskID
	Ticket     int
	Checkpoint int
}

// Route implements [kernel.Command].
func (c TaskAtRest) Route() kernel.Route { return route(Workflow, c.TaskID, "task-at-rest") }

// WorkflowRead reports the workflow's definition, or why there is none.
type WorkflowRead struct {
	TaskID     contracts.TaskID
	Definition workflow.Definition
	Error      string
}

// Route implements [kernel.Command].
func (c WorkflowRead) Route() kernel.Route { return route(Workflow, c.TaskID, "read") }

// StageEnded answers a [BeginStage].
type StageEnded struct {
	TaskID contracts.TaskID
	Visit  int
	workflow.Outcome
	// Content is the result, if that has yet to be stored as a value. An agent's is its last message in the session Said.
	Content string
	Said    contracts.SessionID
}

// Route implements [kernel.Command].
func (c StageEnded) Route() kernel.Route { return route(Workflow, c.TaskID, "stage-ended") }

// StopRun ends a run where it is.
type StopRun struct {
	TaskID contracts.TaskID
	// Voided is the ticket whose [RunStage] the task will ignore, if any.
	Voided int
}

// Route implements [kernel.Command].
func (c StopRun) Route() kernel.Route { return route(Workflow, c.TaskID, "stop") }

// RetryRun takes up a run that has ended: at a stage, or else where it was.
type RetryRun struct {
	TaskID contracts.TaskID
	From   string
	// Undo says that the files are back as they were before that stage.
	Undo bool
	// Present is where the session's conversation stands.
	Present workflow.Conversation
}

// Route implements [kernel.Command].
func (c RetryRun) Route() kernel.Route { return route(Workflow, c.TaskID, "retry") }

// AdjustRun passes on what a person has changed of the session's settings, while that had Agent.
type AdjustRun struct {
	TaskID      contracts.TaskID
	Agent       contracts.AgentName
	Model       *string
	Permissions contracts.Permissions
}

// Route implements [kernel.Command].
func (c AdjustRun) Route() kernel.Route { return route(Workflow, c.TaskID, "adjust") }

// RunChanged is a workflow's summary.
type RunChanged struct {
	TaskID contracts.TaskID
	Run    contracts.WorkflowRun
	// Retries counts those that it knows of.
	Retries int
	// Ticket, if set, asks for a [TaskAtRest].
	Ticket int
	// Release is set in the summary that ends a run.
	Release *ReleaseSession
}

// Route implements [kernel.Command].
func (c RunChanged) Route() kernel.Route { return route(Task, c.TaskID, "run-changed") }

// RunStage has the task carry a stage out, unless the run has been stopped since it answered the Ticket.
type RunStage struct {
	TaskID contracts.TaskID
	Ticket int
	Order  workflow.Order
}

// Route implements [kernel.Command].
func (c RunStage) Route() kernel.Route { return route(Task, c.TaskID, "run-stage") }

// LeadSession has a session begin no turn but for a stage, until it is released.
type LeadSession struct {
	SessionID contracts.SessionID
}

// Route implements [kernel.Command].
func (c LeadSession) Route() kernel.Route { return route(Session, c.SessionID, "lead") }

// BeginStage asks a session that is being led for a turn, which is a prompt's, a command's or a gate's.
type BeginStage struct {
	SessionID contracts.SessionID
	Order     workflow.Order
	Spender   contracts.UserID
}

// Route implements [kernel.Command].
func (c BeginStage) Route() kernel.Route { return route(Session, c.SessionID, "begin-stage") }

// ReleaseSession gives a session back to people, with a conversation and settings to go on with.
type ReleaseSession struct {
	SessionID contracts.SessionID
	Resume    workflow.Conversation
	SessionSettings
	// Interrupted has the settings of a stage that has yet to report its stop. Its conversation, if it has one, comes before Resume.
	Interrupted *SessionSettings
	// Hold keeps the messages that wait from starting a turn, since they were meant for work that is not done.
	Hold bool
}

// Route implements [kernel.Command].
func (c ReleaseSession) Route() kernel.Route { return route(Session, c.SessionID, "release") }
