package task

import (
	"cmp"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// phase is how far a task's sandbox and checkout have come.
type phase string

const (
	phasePending      phase = "pending"
	phaseProvisioning phase = "provisioning"
	phaseBroken       phase = "broken"
	phaseLive         phase = "live"
	phaseArchived     phase = "archived"
)

const maxWarnings = 50

// state shares its slices with the state before the step, so they are copied before they are changed.
type state struct {
	row
	sessions []session
	// analyst answers questions about the task. It has no id before the first.
	analyst session
}

type row struct {
	message.Reservation
	TitleGiven bool
	// Model and Permissions are those of a new session, unless it is given others.
	Model       string
	Permissions contracts.Permissions
	// LastSessionID is the session whose turn or rewind has left the files as they are. Checkpoints are noted with its conversation.
	LastSessionID contracts.SessionID
	// Version counts the summaries that have been sent up.
	Version int64
	// ListedAs follows from the rest. It is stored for lists to select by.
	ListedAs contracts.TaskStatus

	Phase phase
	// Step is where provisioning is, or where it broke, with Failure.
	Step       contracts.TaskStep
	Failure    string
	Cloned     bool
	BaseCommit string
	Warnings   []string
	// Attempt counts the times that provisioning has been taken up, and Losses the sandboxes lost since a turn last ended.
	Attempt int
	Losses  int
	// Closing says that the checkout has yet to confirm that it is done with the old sandbox.
	Closing bool
	// Rebuilding says that the agent has yet to hear that its sandbox is a new one.
	Rebuilding    bool
	SandboxStatus contracts.SandboxStatus
	setupLog

	Slot slot
	// Ticket tells the scheduler's answers to the latest request from earlier ones.
	Ticket     int
	QueuePlace int
	Snapshot   string

	Suspension suspension
	IdleFor    time.Duration

	EditNumber int
	EditKind   contracts.EditKind
	Editing    bool
	EditError  string

	contracts.DiffStat
	ChangesRequested int
	// ChangesAwaited is the request for the diff of the last turn or publication. The task runs until it is answered.
	ChangesAwaited  int
	ChangesRevision int
	ChangesError    string
	// ChangesSaving is the last request that also saves a checkpoint. No turn starts until it is answered.
	ChangesSaving   int
	Git             contracts.GitStatus
	Checkpoint      int
	CheckpointError string
	overlapping

	PublicationNumber int
	PublicationStatus contracts.PublicationStatus
	PublicationCommit string
	PublicationError  string
	// PublishAgain says that it was asked for again meanwhile, perhaps for newer files.
	PublishAgain bool
	message.PublishOrder
	evidence
	// PullRequest is replaced, and never changed.
	PullRequest *contracts.PullRequest

	Archiving    archiving
	Discard      bool
	ArchiveError string
	Sequel       sequel
	// ArchivedAt is zero unless the task is archived.
	ArchivedAt time.Time
	announcing

	attempting
	verifications
	following
	delay
	choices
	errands
	inspection
	conversations
}

// reserved is the state of a task of which only its reservation is known.
func reserved(r message.Reservation) state {
	first := session{SessionSummary: message.SessionSummary{Title: sessionTitle(0), Queued: 1}, SessionID: r.SessionID, Agent: r.Agent}
	s := state{row: row{Reservation: r, Phase: phasePending}, sessions: []session{first}}
	if r.Workflow != "" {
		s.Run = &contracts.WorkflowRun{Name: r.Workflow, Status: contracts.RunRunning, Stages: []contracts.RunStage{}}
	}
	return s
}

// Reserved returns a task as it is at the moment of its reservation.
func Reserved(r message.Reservation) contracts.Task {
	s := reserved(r)
	return s.view()
}

func (s *state) view() contracts.Task {
	task := contracts.Task{
		TaskSummary: contracts.TaskSummary{
			ID: s.TaskID, OrganizationID: s.OrganizationID, RepositoryID: s.RepositoryID, Title: s.Title,
			Branch: s.Branch, BaseBranch: s.BaseBranch, SandboxProviderID: s.SandboxProviderID,
			PullRequest: s.PullRequest, CreatedAt: s.CreatedAt, QueuePlace: s.QueuePlace, Attempt: s.attemptNumber(),
		},
		Agent: s.Agent, SandboxID: s.SandboxID, SandboxStatus: s.SandboxStatus, AskSessionID: s.analyst.SessionID, Schedule: s.Schedule,
		Overlaps: s.overlaps(), Attempts: s.AttemptGroup, Verifiable: s.Verifiable, Verification: s.verification(),
		Changes:     contracts.Changes{DiffStat: s.DiffStat, Git: s.Git, Requested: s.ChangesRequested, Revision: s.ChangesRevision, Error: s.ChangesError},
		Checkpoints: contracts.Checkpoints{Latest: s.Checkpoint, Error: s.CheckpointError},
		Warnings:    s.Warnings, Issue: s.Issue, Delay: s.delayCause(), Upkeep: s.upkeep(), Workflow: s.runView(), AutomationRevision: s.ChoicesRevision,
	}
	if s.EditNumber > 0 {
		task.Edit = &contracts.Edit{Number: s.EditNumber, Kind: s.EditKind, Running: s.Editing, Error: s.EditError}
	}
	task.Status, task.Step, task.Error = s.status()
	if s.PublicationNumber > 0 {
		task.Publication = &contracts.Publication{
			Number: s.PublicationNumber, Status: s.PublicationStatus, Commit: s.PublicationCommit, Error: s.PublicationError, Verification: s.Verification,
		}
	}
	for _, session := range s.sessions {
		task.Sessions = append(task.Sessions, contracts.TaskSession{ID: session.SessionID, Title: session.Title, Agent: session.Agent, Status: s.sessionStatus(session)})
	}
	return task
}

// summary leaves out the lists of reviews and checks, which would weigh on a topic that carries every task.
func (s *state) summary() contracts.TaskSummary {
	summary := s.view().TaskSummary
	if s.PullRequest != nil {
		pull := *s.PullRequest
		if pull.Reviews = nil; pull.Checks != nil {
			pull.Checks = &contracts.Checks{State: pull.Checks.State, Total: pull.Checks.Total, Failed: pull.Checks.Failed, Pending: pull.Checks.Pending}
		}
		summary.PullRequest = &pull
	}
	return summary
}

func (s *state) status() (_ contracts.TaskStatus, _ contracts.TaskStep, cause string) {
	for _, session := range s.sessions {
		if session.hasFailed() {
			cause = cmp.Or(cause, session.Error)
		}
	}
	switch {
	case s.Phase == phaseArchived:
		return contracts.TaskArchived, "", ""
	case s.Archiving != notArchiving:
		return contracts.TaskRunning, contracts.StepArchive, ""
	case s.ArchiveError != "":
		return contracts.TaskFailed, contracts.StepArchive, s.ArchiveError
	case s.QueuePlace > 0:
		return contracts.TaskPending, contracts.StepQueue, ""
	case s.Phase == phasePending:
		return contracts.TaskPending, "", ""
	case s.Phase == phaseProvisioning:
		return contracts.TaskProvisioning, s.Step, ""
	case s.publishing():
		return contracts.TaskRunning, contracts.StepPublish, ""
	case s.Verifying:
		return contracts.TaskRunning, contracts.StepVerify, ""
	case s.Editing:
		return contracts.TaskRunning, contracts.StepEdit, ""
	case s.suspendingOnRequest():
		return contracts.TaskRunning, contracts.StepSuspend, ""
	case s.Phase == phaseBroken:
		return contracts.TaskFailed, s.Step, s.Failure
	case slices.ContainsFunc(s.sessions, session.working):
		return contracts.TaskRunning, contracts.StepAgent, ""
	case s.ChangesRevision < s.ChangesAwaited:
		return contracts.TaskRunning, contracts.StepDiff, ""
	case s.inTurn():
		return contracts.TaskWaiting, contracts.StepAgent, ""
	case s.inRun():
		return contracts.TaskRunning, contracts.StepWorkflow, ""
	case s.RunFailure != "":
		return contracts.TaskFailed, contracts.StepWorkflow, s.RunFailure
	case cause != "":
		return contracts.TaskFailed, contracts.StepAgent, cause
	case s.Needs != "":
		return contracts.TaskWaiting, contracts.StepUpkeep, ""
	}
	return contracts.TaskReady, "", ""
}

// warn keeps the latest warnings, each once.
func (s *state) warn(text string) {
	if !slices.Contains(s.Warnings, text) {
		s.Warnings = append(slices.Clip(s.Warnings[max(0, len(s.Warnings)-maxWarnings+1):]), text)
	}
}
