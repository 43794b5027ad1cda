package contracts

import "time"

// SessionStatus is where a session stands.
type SessionStatus string

// The statuses of a session.
const (
	SessionPending SessionStatus = "pending"
	SessionIdle    SessionStatus = "idle"
	SessionRunning SessionStatus = "running"
	// SessionWaiting is in a turn that waits for a person: for an answer, or for whoever pairs.
	SessionWaiting SessionStatus = "waiting"
	SessionFailed  SessionStatus = "failed"
	SessionClosed  SessionStatus = "closed"
)

// Busy reports whether a session with this status has a turn running or yet to start.
func (s SessionStatus) Busy() bool { return s == SessionPending || s == SessionRunning }

// Permissions say what an agent is offered, and what it may run.
type Permissions string

// The levels of permission, from the least to the most.
const (
	// ReadOnly reads and searches files. It has no shell and no MCP.
	ReadOnly Permissions = "read-only"
	// ReadWrite also edits the checkout's files, and asks before each command and MCP call.
	ReadWrite Permissions = "read-write"
	// Full asks for nothing.
	Full Permissions = "full"
)

// PermissionLevels returns them all, from the least to the most.
func PermissionLevels() []Permissions { return []Permissions{ReadOnly, ReadWrite, Full} }

// Session is one conversation with an agent in a task's sandbox.
type Session struct {
	ID          SessionID     `json:"id"`
	TaskID      TaskID        `json:"taskId"`
	Title       string        `json:"title"`
	Status      SessionStatus `json:"status" enum:"pending,idle,running,waiting,failed,closed"`
	Error       string        `json:"error,omitempty" doc:"Why the last turn failed."`
	Agent       AgentName     `json:"agent" doc:"It changes only between the stages of a workflow. foundry is the built-in one."`
	Model       string        `json:"model" doc:"Routes in failover order; empty for the server's."`
	Permissions Permissions   `json:"permissions,omitempty" enum:"read-only,read-write,full" doc:"Absent only in the moment after its creation."`
	Question    *Question     `json:"question,omitempty" doc:"What the agent waits to have answered."`
	Pairing     *Pairing      `json:"pairing,omitempty"`
	Usage       Usage         `json:"usage" doc:"Of all its turns."`
}

// SessionSnapshot is a session with the end of its transcript.
type SessionSnapshot struct {
	Session
	TranscriptPage
	Queue []QueuedMessage `json:"queue" doc:"The messages that the agent has not read, oldest first."`
	Plan  *Plan           `json:"plan,omitempty" doc:"The agent's latest."`
}

// SessionList is a task's sessions, oldest first.
type SessionList struct {
	Sessions []Session `json:"sessions"`
}

// CreateSessionRequest adds a session to a task.
type CreateSessionRequest struct {
	Title       string         `json:"title,omitempty" doc:"By default Session and its number."`
	Prompt      string         `json:"prompt,omitempty" doc:"The first message; 512 KiB at most. Without one the session is idle."`
	Attachments []Attachment   `json:"attachments,omitempty" doc:"20 at most."`
	Agent       AgentName      `json:"agent,omitempty" doc:"By default the task's."`
	Model       string         `json:"model,omitempty" doc:"Routes in failover order; by default the task's, if the agent can use them."`
	Permissions Permissions    `json:"permissions,omitempty" enum:"read-only,read-write,full" doc:"By default those that the task was created with."`
	Record      *SessionRecord `json:"record,omitempty" doc:"An exported conversation to go on from, of 64 MiB at most. Its model is then the default."`
}

// UpdateSessionRequest changes what it names. A running turn goes on with the new settings.
type UpdateSessionRequest struct {
	Title       *string     `json:"title,omitempty"`
	Model       *string     `json:"model,omitempty" doc:"Routes in failover order; empty for the server's."`
	Permissions Permissions `json:"permissions,omitempty" enum:"read-only,read-write,full"`
}

// SendMode says when the agent is to read a message that comes during a turn. With none running, any starts one.
type SendMode string

// The modes of a message.
const (
	// SendSteer joins the turn at its next step.
	SendSteer SendMode = "steer"
	// SendNow first ends the reply, the command or the question that is under way.
	SendNow SendMode = "now"
	// SendFollowUp waits for the turn to complete, and then has a turn of its own.
	SendFollowUp SendMode = "follow-up"
)

// SendMessageRequest steers a running turn, or else starts one.
type SendMessageRequest struct {
	Text        string       `json:"text" doc:"512 KiB at most."`
	Attachments []Attachment `json:"attachments,omitempty" doc:"20 at most."`
	Mode        SendMode     `json:"mode,omitempty" enum:"steer,now,follow-up" doc:"steer by default."`
}

// SentMessage is a message that has been stored.
type SentMessage struct {
	ID        MessageID `json:"id" doc:"As in its message.user event."`
	SessionID SessionID `json:"sessionId"`
	TaskID    TaskID    `json:"taskId"`
}

// QueuedMessage is a message that the agent has yet to read.
type QueuedMessage struct {
	ID     MessageID `json:"id"`
	Text   string    `json:"text" doc:"Its first 1,000 characters."`
	Mode   SendMode  `json:"mode" enum:"steer,now,follow-up"`
	By     Author    `json:"by"`
	SentAt time.Time `json:"sentAt"`
}

// MessageQueue is the messages that a session's agent has yet to read, oldest first.
type MessageQueue struct {
	Messages []QueuedMessage `json:"messages"`
}

// Pairing is a person's lease on a session. While it lasts, a turn waits for their next message in place of completing.
type Pairing struct {
	By    Author    `json:"by"`
	Until time.Time `json:"until"`
}

// The lengths of a lease.
const (
	DefaultPairing = 5 * time.Minute
	MaxPairing     = time.Hour
)

// PairRequest takes or renews the lease.
type PairRequest struct {
	Seconds int `json:"seconds,omitempty" minimum:"1" maximum:"3600" doc:"300 by default."`
}

// AskRequest is a question about a task, for an agent that can change nothing.
type AskRequest struct {
	Text        string       `json:"text" doc:"512 KiB at most."`
	Attachments []Attachment `json:"attachments,omitempty" doc:"20 at most."`
}
