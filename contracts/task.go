package contracts

import "time"

// Limits on what people write.
const (
	// MaxMessageBytes bounds a prompt or a message.
	MaxMessageBytes = 512 << 10
	// MaxTitleLength bounds a task's title, in characters, as GitHub bounds a pull request's.
	MaxTitleLength = 256
	// MaxQueuedMessages bounds the messages of one session that its agent has not yet read.
	MaxQueuedMessages = 100
	// MaxSessions bounds the sessions of one task, open or closed.
	MaxSessions = 100
)

// TaskStatus is where a task stands.
type TaskStatus string

// The statuses of a task.
const (
	TaskPending      TaskStatus = "pending"
	TaskProvisioning TaskStatus = "provisioning"
	TaskReady        TaskStatus = "ready"
	TaskRunning      TaskStatus = "running"
	TaskWaiting      TaskStatus = "waiting"
	TaskFailed       TaskStatus = "failed"
	TaskArchived     TaskStatus = "archived"
)

// Settled reports whether nothing runs or is queued in a task with this status.
func (s TaskStatus) Settled() bool {
	return s != TaskPending && s != TaskProvisioning && s != TaskRunning
}

// TaskStep is what a provisioning or running task is doing, or where a failed one stopped.
type TaskStep string

// The steps of a task. Sandbox, clone and setup are provisioning.
const (
	StepQueue   TaskStep = "queue"
	StepSandbox TaskStep = "sandbox"
	StepClone   TaskStep = "clone"
	StepSetup   TaskStep = "setup"
	StepAgent   TaskStep = "agent"
	StepDiff    TaskStep = "diff"
	StepPublish TaskStep = "publish"
	StepVerify  TaskStep = "verify"
	StepEdit    TaskStep = "edit"
	StepSuspend TaskStep = "suspend"
	StepArchive TaskStep = "archive"
	// StepWorkflow is between two stages, or where a workflow has failed.
	StepWorkflow TaskStep = "workflow"
	// StepUpkeep is where a task waits whose automatic work has stopped; see [Upkeep].
	StepUpkeep TaskStep = "upkeep"
)

// TaskSummary is what an organization's topic shows of a task.
type TaskSummary struct {
	ID                TaskID            `json:"id"`
	OrganizationID    OrganizationID    `json:"organizationId"`
	RepositoryID      RepositoryID      `json:"repositoryId"`
	Title             string            `json:"title"`
	Status            TaskStatus        `json:"status" enum:"pending,provisioning,ready,running,waiting,failed,archived"`
	Step              TaskStep          `json:"step,omitempty" doc:"queue, sandbox, clone, setup, agent, diff, publish, verify, edit, suspend, archive, workflow or upkeep."`
	QueuePlace        int               `json:"queuePlace,omitempty" doc:"At the step queue, its place from 1. Beyond the first 100 it may be better than it says."`
	Error             string            `json:"error" doc:"Why the task has failed; otherwise empty."`
	Branch            string            `json:"branch"`
	BaseBranch        string            `json:"baseBranch"`
	SandboxProviderID SandboxProviderID `json:"sandboxProviderId"`
	PullRequest       *PullRequest      `json:"pullRequest" doc:"The pull request of its branch, as GitHub has it now; null until there is one."`
	CreatedAt         time.Time         `json:"createdAt"`
	Attempt           int               `json:"attempt,omitempty" doc:"Its number from 1, if it is one of several attempts at a prompt."`
}

// Task is a piece of work with its own branch and sandbox.
type Task struct {
	TaskSummary
	Agent              AgentName         `json:"agent" doc:"That of a new session, unless it is given another."`
	SandboxID          SandboxID         `json:"sandboxId"`
	SandboxStatus      SandboxStatus     `json:"sandboxStatus,omitempty" doc:"Absent until the task has left the queue."`
	Sessions           []TaskSession     `json:"sessions"`
	AskSessionID       SessionID         `json:"askSessionId,omitempty" doc:"The conversation about the task, once it has had a question. It is not among the sessions, and has no bearing on the status."`
	Changes            Changes           `json:"changes"`
	Publication        *Publication      `json:"publication,omitempty" doc:"The latest request to publish."`
	Edit               *Edit             `json:"edit,omitempty" doc:"The latest request to rewind, revert, update, rename or catch up."`
	Checkpoints        Checkpoints       `json:"checkpoints"`
	Warnings           []string          `json:"warnings,omitempty"`
	Issue              int               `json:"issue,omitempty" doc:"The issue on GitHub that it was started from, if any."`
	Schedule           string            `json:"schedule,omitempty" doc:"The name of the schedule that has started it, if any."`
	Workflow           *WorkflowRun      `json:"workflow,omitempty" doc:"Absent for a task that follows none."`
	Delay              string            `json:"delay,omitempty" doc:"The outage of GitHub, a model or the sandbox that its step has met. It goes on by itself."`
	Upkeep             *Upkeep           `json:"upkeep,omitempty" doc:"Absent until something on GitHub has called for work."`
	Overlaps           []Overlap         `json:"overlaps,omitempty" doc:"Other tasks that change the same files; 20 at most."`
	Attempts           []TaskID          `json:"attempts,omitempty" doc:"The attempts that were created together, in order, with this one and any that have been deleted."`
	Verifiable         bool              `json:"verifiable,omitempty" doc:"Whether its repository has given it a verify command; known once it is set up."`
	Verification       *TaskVerification `json:"verification,omitempty" doc:"The latest request to run that outside a publication."`
	AutomationRevision int               `json:"automationRevision" doc:"Rises when its automation changes."`
}

// AwaitsCheckout reports whether the task is on its way to a checkout. One that only queues for its next turn has one.
func (t Task) AwaitsCheckout() bool {
	hasSandbox := t.SandboxStatus == SandboxRunning || t.SandboxStatus == SandboxSuspended
	return t.Status == TaskProvisioning || t.Status == TaskPending && !hasSandbox
}

// TaskSession is what a task shows of one of its sessions.
type TaskSession struct {
	ID     SessionID     `json:"id"`
	Title  string        `json:"title"`
	Agent  AgentName     `json:"agent"`
	Status SessionStatus `json:"status" enum:"pending,idle,running,waiting,failed,closed"`
}

// Changes sums up a task's stored diff.
type Changes struct {
	DiffStat
	Git       GitStatus `json:"git"`
	Requested int       `json:"requested" doc:"Rises with each request to read the diff from the sandbox."`
	Revision  int       `json:"revision" doc:"The latest of those requests that has been answered."`
	Error     string    `json:"error,omitempty" doc:"Why that answer left the stored diff as it was."`
}

// PublicationStatus is where a request to publish stands.
type PublicationStatus string

// The statuses of a publication.
const (
	PublicationRunning PublicationStatus = "running"
	PublicationDone    PublicationStatus = "done"
	PublicationFailed  PublicationStatus = "failed"
)

// Publication is one request to commit, push and open or update the pull request.
type Publication struct {
	Number       int               `json:"number" doc:"Counts the task's publications from 1."`
	Status       PublicationStatus `json:"status" enum:"running,done,failed"`
	Commit       string            `json:"commit,omitempty" doc:"The commit that GitHub has, once it is done."`
	Error        string            `json:"error,omitempty"`
	Verification *Verification     `json:"verification,omitempty" doc:"Absent if the repository has no verify command, or it has not run."`
}

// TaskPage is one page of tasks, newest first.
type TaskPage struct {
	Tasks []Task `json:"tasks"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// TaskCounts counts the tasks that are at work or need a person, by status.
type TaskCounts struct {
	Pending      int `json:"pending"`
	Provisioning int `json:"provisioning"`
	Running      int `json:"running"`
	Waiting      int `json:"waiting"`
	Failed       int `json:"failed"`
}

// Add counts n more tasks, unless they are ready or archived.
func (c *TaskCounts) Add(status TaskStatus, n int) {
	switch status {
	case TaskPending:
		c.Pending += n
	case TaskProvisioning:
		c.Provisioning += n
	case TaskRunning:
		c.Running += n
	case TaskWaiting:
		c.Waiting += n
	case TaskFailed:
		c.Failed += n
	}
}

// CreateTaskRequest starts a task.
type CreateTaskRequest struct {
	Repository        string               `json:"repository" doc:"An id, OWNER/NAME, or any URL that GitHub shows for it."`
	Prompt            string               `json:"prompt" doc:"The first message; 512 KiB at most."`
	Attachments       []Attachment         `json:"attachments,omitempty" doc:"20 at most."`
	Title             string               `json:"title,omitempty" doc:"By default the start of the prompt."`
	Branch            string               `json:"branch,omitempty" doc:"A new branch; by default named after the title."`
	On                string               `json:"on,omitempty" doc:"An existing branch to work on, in place of a new one."`
	PullRequest       int                  `json:"pullRequest,omitempty" minimum:"1" maximum:"2147483647" doc:"The number of an open pull request to work on, in place of a new branch."`
	BaseBranch        string               `json:"baseBranch,omitempty" doc:"By default that of the branch's open pull request, or else the repository's default branch."`
	Agent             AgentName            `json:"agent,omitempty" doc:"That of the first session, and the default of the others. By default foundry, the built-in one."`
	Model             string               `json:"model,omitempty" doc:"Routes in failover order; by default the server's."`
	Permissions       Permissions          `json:"permissions,omitempty" enum:"read-only,read-write,full" doc:"Those of the first session; full by default."`
	SandboxProviderID SandboxProviderID    `json:"sandboxProviderId,omitempty" doc:"By default the repository's, or else the server's."`
	Workflow          string               `json:"workflow,omitempty" maxLength:"256" doc:"One of the repository's, or a built-in one. The prompt is then its task."`
	Automation        map[Behaviour]Switch `json:"automation,omitempty" doc:"The task's own switches: on or off, by the behaviour's name."`
}

// ArchiveTaskRequest ends a task and destroys its sandbox.
type ArchiveTaskRequest struct {
	Discard bool `json:"discard,omitempty" doc:"Destroy the sandbox even if its unpublished work cannot be saved."`
}
