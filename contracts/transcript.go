package contracts

import "encoding/json"

// TranscriptPage is a part of a session's transcript: at most 200 items, and about 1 MiB.
type TranscriptPage struct {
	Items []Event `json:"items" doc:"The transcript's events, oldest first, without the pieces of replies. A reply that is in progress, or was cut off, is one message.delta with its text so far."`
	Older int64   `json:"older,omitempty" doc:"The cursor of the page before; absent on the first."`
}

// UserMessage is the data of [EventMessageUser].
type UserMessage struct {
	ID    MessageID `json:"id"`
	Text  string    `json:"text"`
	Blob  BlobRef   `json:"blob,omitempty" doc:"The whole of a message that is so long that the text is a preview."`
	Mode  SendMode  `json:"mode" enum:"steer,now,follow-up"`
	By    Author    `json:"by"`
	Stage string    `json:"stage,omitempty" doc:"Set if it is the prompt of this stage of a workflow. It then has no author."`
	Cause *Cause    `json:"cause,omitempty" doc:"Set if Foundry has written it, from something on GitHub. Its author then has no token."`
}

// MessagesRead is the data of [EventMessagesRead].
type MessagesRead struct {
	IDs []MessageID `json:"ids"`
}

// MessageWithdrawn is the data of [EventMessageWithdrawn].
type MessageWithdrawn struct {
	ID MessageID `json:"id"`
	By Author    `json:"by"`
}

// AssistantText is the data of [EventMessageDelta], [EventMessageAssistant] and [EventMessageReasoning].
type AssistantText struct {
	Text string `json:"text"`
}

// MessageReset is the data of [EventMessageReset].
type MessageReset struct {
	Reason string `json:"reason"`
}

// Subagent marks what a subagent does. It is zero for the session's own agent.
type Subagent struct {
	ParentCallID string `json:"parentCallId,omitempty" doc:"The call that started the subagent."`
	Subagent     int    `json:"subagent,omitempty" doc:"Which of that call's subagents, from 1."`
}

// ToolStarted is the data of [EventToolStarted].
type ToolStarted struct {
	CallID string          `json:"callId"`
	Name   string          `json:"name"`
	Input  json.RawMessage `json:"input" doc:"What the model wrote: an object, or a string if that was not valid JSON."`
	Subagent
}

// ToolFinished is the data of [EventToolFinished].
type ToolFinished struct {
	CallID string    `json:"callId"`
	Output string    `json:"output"`
	Failed bool      `json:"failed,omitempty"`
	Blob   BlobRef   `json:"blob,omitempty" doc:"The bytes of an output that is so long that only a preview is here."`
	Images []BlobRef `json:"images,omitempty" doc:"The images that the model was shown."`
	Subagent
}

// Plan is the data of [EventPlanUpdated]. It replaces the one before.
type Plan struct {
	Steps []PlanStep `json:"steps"`
}

// PlanStep is one thing that an agent means to do.
type PlanStep struct {
	Text   string     `json:"text"`
	Status PlanStatus `json:"status" enum:"pending,in_progress,completed"`
}

// PlanStatus is where a [PlanStep] stands.
type PlanStatus string

// The statuses of a plan's step.
const (
	PlanPending    PlanStatus = "pending"
	PlanInProgress PlanStatus = "in_progress"
	PlanCompleted  PlanStatus = "completed"
)

// TurnStarted is the data of [EventTurnStarted].
type TurnStarted struct {
	Turn  int    `json:"turn"`
	Stage string `json:"stage,omitempty" doc:"The stage of a workflow that the turn is."`
}

// TurnOutcome says how a turn ended.
type TurnOutcome string

// The outcomes of a turn.
const (
	TurnCompleted TurnOutcome = "completed"
	TurnStopped   TurnOutcome = "stopped"
	TurnFailed    TurnOutcome = "failed"
)

// TurnFinished is the data of [EventTurnFinished].
type TurnFinished struct {
	Turn    int         `json:"turn"`
	Outcome TurnOutcome `json:"outcome"`
	Error   string      `json:"error,omitempty"`
	Usage   Usage       `json:"usage"`
}

// Notice is the data of [EventNotice].
type Notice struct {
	Kind NoticeKind `json:"kind"`
	Text string     `json:"text"`
	Turn int        `json:"turn,omitempty" doc:"That of the checkpoint to which the conversation has gone back, or from which it was forked."`
	Host string     `json:"host,omitempty" doc:"The one that was blocked."`
}

// NoticeKind says what a [Notice] is about.
type NoticeKind string

// The kinds of notice.
const (
	NoticeRewound     NoticeKind = "rewound"
	NoticeForked      NoticeKind = "forked"
	NoticeRebuilt     NoticeKind = "rebuilt"
	NoticeEdited      NoticeKind = "edited"
	NoticeHostBlocked NoticeKind = "host-blocked"
	// NoticeFailover says that another model has taken over.
	NoticeFailover NoticeKind = "failover"
	// NoticeCompacted says that the model now reads a summary in place of the conversation's start.
	NoticeCompacted NoticeKind = "compacted"
	// NoticeLoop says that the agent has been told that it repeats itself.
	NoticeLoop NoticeKind = "loop"
	// NoticeHook gives what a hook has objected to at the end of a turn.
	NoticeHook NoticeKind = "hook"
	// NoticeSkipped names something that the agent goes without, such as an MCP server that fails.
	NoticeSkipped NoticeKind = "skipped"
	// NoticeSettings says that the session's model or permissions have been changed.
	NoticeSettings NoticeKind = "settings"
	// NoticeResumed says that the conversation goes on from an exported record.
	NoticeResumed NoticeKind = "resumed"
	// NoticeAgent tells of an agent in the sandbox: that it is being installed, or what is done in the place of something that it cannot do.
	NoticeAgent NoticeKind = "agent"
	// NoticeUpkeep says what Foundry does by itself about the pull request, or leaves undone, and why.
	NoticeUpkeep NoticeKind = "upkeep"
	// NoticeWorkflow says that a workflow goes back to a stage, or has ended.
	NoticeWorkflow NoticeKind = "workflow"
	// NoticeDelayed says that the turn waits for a model or a sandbox that is out.
	NoticeDelayed NoticeKind = "delayed"
	// NoticeOverlap names another task that changes the same files.
	NoticeOverlap NoticeKind = "overlap"
)
