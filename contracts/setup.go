package contracts

import "time"

// TrialLifetime is how long the task of a [TrySetupRequest] is kept.
const TrialLifetime = 2 * time.Hour

// MaxSetupLogBytes bounds the log of a task's setup. An error quotes the end of the output all the same.
const MaxSetupLogBytes = 2 << 20

// SetupOutput is a part of the log of a task's latest setup.
type SetupOutput struct {
	Attempt int    `json:"attempt" doc:"Rises whenever the task is set up again, which begins a new log."`
	Offset  int    `json:"offset" doc:"The bytes of the log that come before the text."`
	Text    string `json:"text"`
}

// TrySetupRequest tries settings on a repository, in a task that runs no agent and is in no list.
type TrySetupRequest struct {
	Config            string            `json:"config" maxLength:"262144" doc:"What .foundry/config.toml would hold."`
	BaseBranch        string            `json:"baseBranch,omitempty" doc:"By default the repository's default branch."`
	SandboxProviderID SandboxProviderID `json:"sandboxProviderId,omitempty" doc:"By default the repository's, or else the server's."`
}

// WarmSnapshotStatus is where a [WarmSnapshot] stands.
type WarmSnapshotStatus string

// The statuses of a warm snapshot.
const (
	WarmSnapshotQueued   WarmSnapshotStatus = "queued"
	WarmSnapshotBuilding WarmSnapshotStatus = "building"
	WarmSnapshotReady    WarmSnapshotStatus = "ready"
	WarmSnapshotFailed   WarmSnapshotStatus = "failed"
)

// WarmSnapshot is a provider's copy of a repository's clone and setup, from which its tasks start.
type WarmSnapshot struct {
	TaskID            TaskID             `json:"taskId" doc:"The task that builds it, which is in no list and is deleted afterwards."`
	SandboxProviderID SandboxProviderID  `json:"sandboxProviderId"`
	NodeID            NodeID             `json:"nodeId,omitempty" doc:"The node that has it, for a provider whose sandboxes live on one."`
	Status            WarmSnapshotStatus `json:"status" enum:"queued,building,ready,failed"`
	Commit            string             `json:"commit,omitempty"`
	Error             string             `json:"error,omitempty"`
	CreatedAt         time.Time          `json:"createdAt"`
}

// WarmSnapshotList is a repository's snapshots, newest first.
type WarmSnapshotList struct {
	Snapshots []WarmSnapshot `json:"snapshots"`
}
