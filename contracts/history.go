package contracts

import "time"

// Author is who asked for something. It is empty for what Foundry does by itself, or sees happen on GitHub.
type Author struct {
	UserID  UserID  `json:"userId,omitempty"`
	TokenID TokenID `json:"tokenId,omitempty"`
}

// OnGitHub reports whether the author has asked there, and so with no token. Such a user may never have signed in.
func (a Author) OnGitHub() bool { return a.UserID != "" && a.TokenID == "" }

// Action is what an entry of the history records.
type Action string

// What somebody asked for.
const (
	ActionAddRepository      Action = "repository.add"
	ActionRemoveRepository   Action = "repository.remove"
	ActionSyncRepository     Action = "repository.sync"
	ActionGrant              Action = "repository.grant"
	ActionRevoke             Action = "repository.revoke"
	ActionAllowHost          Action = "repository.allow"
	ActionDisallowHost       Action = "repository.disallow"
	ActionSetSandboxProvider Action = "repository.sandbox-provider"
	ActionAutomateRepository Action = "repository.automation"
	ActionAutomateTask       Action = "task.automation"
	ActionSetSecret          Action = "secret.set"
	ActionRemoveSecret       Action = "secret.remove"
	ActionAddAll             Action = "organization.add-all"
	ActionAdmit              Action = "organization.admit"
	ActionDismiss            Action = "organization.dismiss"
	ActionCreateTask         Action = "task.create"
	ActionRetryTask          Action = "task.retry"
	ActionExec               Action = "task.exec"
	ActionPublish            Action = "task.publish"
	ActionPush               Action = "task.push"
	ActionMerge              Action = "task.merge"
	ActionMarkDraft          Action = "task.draft"
	ActionMarkReady          Action = "task.ready"
	ActionCancelPublish      Action = "task.cancel-publish"
	ActionVerify             Action = "task.verify"
	ActionCancelVerify       Action = "task.cancel-verify"
	ActionKeepAttempt        Action = "task.keep"
	ActionArchive            Action = "task.archive"
	ActionUnarchive          Action = "task.unarchive"
	ActionDeleteTask         Action = "task.delete"
	ActionSuspend            Action = "task.suspend"
	ActionRewind             Action = "task.rewind"
	ActionRevert             Action = "task.revert"
	ActionUpdate             Action = "task.update"
	ActionRenameBranch       Action = "task.rename-branch"
	ActionTrySetup           Action = "repository.try-setup"
	ActionSendMessage        Action = "session.send"
	ActionStop               Action = "session.stop"
	ActionAddSession         Action = "session.add"
	ActionCloseSession       Action = "session.close"
	ActionReopenSession      Action = "session.reopen"
	ActionAsk                Action = "task.ask"
	ActionSetBudget          Action = "budget.set"
	ActionClearBudget        Action = "budget.clear"
	ActionSetRole            Action = "member.set-role"
	ActionCreateToken        Action = "token.create"
	ActionRevokeToken        Action = "token.revoke"
	ActionReplayDelivery     Action = "delivery.replay"
	ActionDrainNode          Action = "node.drain"
	ActionCancelDrain        Action = "node.cancel-drain"
	ActionSaveSettings       Action = "settings.save"
	ActionTestAnnouncement   Action = "announcement.test"
	ActionFork               Action = "task.fork"
	ActionRefreshDiff        Action = "task.refresh-diff"
)

// What somebody said to a session, beside messages.
const (
	ActionAnswer        Action = "session.answer"
	ActionApprove       Action = "session.approve"
	ActionDeny          Action = "session.deny"
	ActionWithdraw      Action = "session.withdraw"
	ActionPair          Action = "session.pair"
	ActionEndPairing    Action = "session.unpair"
	ActionUpdateSession Action = "session.update"
)

// How somebody came and went.
const (
	ActionCreateSignInLink  Action = "sign-in.link"
	ActionSignInBrowser     Action = "sign-in.browser"
	ActionSignInWithGitHub  Action = "sign-in.github"
	ActionSignInCommandLine Action = "sign-in.cli"
	ActionSignOut           Action = "sign-in.end"
)

// What somebody did in a sandbox, beside [ActionExec].
const (
	ActionOpenTerminal   Action = "terminal.open"
	ActionAttachTerminal Action = "terminal.attach"
	ActionCloseTerminal  Action = "terminal.close"
	ActionEndProcess     Action = "process.end"
	ActionForwardPort    Action = "port.forward"
	ActionPreviewPort    Action = "port.preview"
)

// What somebody did with a schedule, and what came of its times.
const (
	ActionAddSchedule     Action = "schedule.add"
	ActionRemoveSchedule  Action = "schedule.remove"
	ActionStartScheduled  Action = "schedule.start"
	ActionSkipScheduled   Action = "schedule.skip"
	ActionRefuseScheduled Action = "schedule.refuse"
)

// What happened on GitHub.
const (
	// ActionUpkeep is work that a [Cause] has called for.
	ActionUpkeep Action = "task.upkeep"
	// ActionRefuseSummons is a mention or a label for which no task could be started or brought back.
	ActionRefuseSummons      Action = "task.refuse"
	ActionRenameRepository   Action = "repository.rename"
	ActionTransferRepository Action = "repository.transfer"
	ActionLoseAccess         Action = "repository.unreachable"
	ActionRegainAccess       Action = "repository.reachable"
	ActionChangeInstallation Action = "installation.change"
	ActionOpenPullRequest    Action = "pull-request.open"
	ActionMergePullRequest   Action = "pull-request.merge"
	ActionClosePullRequest   Action = "pull-request.close"
)

// ServerHistory stands for the organization in entries that belong to none. Only the server's owner sees them.
const ServerHistory OrganizationID = "server"

// HistoryEntry says who did what, and when.
type HistoryEntry struct {
	OrganizationID OrganizationID `json:"organizationId" doc:"The word server for what belongs to none."`
	Number         int64          `json:"number" doc:"Counts the organization's entries from 1. It is also the seq of the entry's event."`
	Time           time.Time      `json:"time"`
	By             Author         `json:"by"`
	Action         Action         `json:"action"`
	RepositoryID   RepositoryID   `json:"repositoryId,omitempty"`
	TaskID         TaskID         `json:"taskId,omitempty"`
	Branch         string         `json:"branch,omitempty"`
	Detail         string         `json:"detail,omitempty"`
}

// HistorySnapshot is the end of an organization's history, oldest first.
type HistorySnapshot struct {
	Entries []HistoryEntry `json:"entries"`
}

// HistoryPage is one page of history, newest first.
type HistoryPage struct {
	Entries []HistoryEntry `json:"entries"`
	Next    string         `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// ExportFormat is the format of an export of the history.
type ExportFormat string

// The formats.
const (
	ExportJSONLines ExportFormat = "jsonl"
	ExportCSV       ExportFormat = "csv"
)

// HistoryRecord is an entry in an export, with today's names for its ids.
type HistoryRecord struct {
	HistoryEntry
	Name         string `json:"name,omitempty" doc:"Its author's."`
	Organization string `json:"organization,omitempty"`
	Repository   string `json:"repository,omitempty" doc:"Absent once it has moved to another organization."`
}
