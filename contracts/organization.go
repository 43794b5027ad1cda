package contracts

import "time"

// Organization is a GitHub account. It appears with its first repository.
type Organization struct {
	ID    OrganizationID `json:"id"`
	Login string         `json:"login"`
}

// OrganizationSnapshot is an organization with its repositories and its newest live tasks.
type OrganizationSnapshot struct {
	Organization
	Repositories []RepositorySummary `json:"repositories"`
	Tasks        []TaskSummary       `json:"tasks"`
}

// RepositorySummary is what an organization's topic shows of a repository.
type RepositorySummary struct {
	ID       RepositoryID `json:"id"`
	FullName string       `json:"fullName"`
}

// Author is who asked for something. It is empty for what Foundry does by itself.
type Author struct {
	UserID  UserID  `json:"userId,omitempty"`
	TokenID TokenID `json:"tokenId,omitempty"`
}

// Action is what somebody asked for.
type Action string

// The actions of the history.
const (
	ActionAddRepository Action = "repository.add"
	ActionCreateTask    Action = "task.create"
	ActionRetryTask     Action = "task.retry"
	ActionExec          Action = "task.exec"
	ActionPublish       Action = "task.publish"
	ActionCancelPublish Action = "task.cancel-publish"
	ActionArchive       Action = "task.archive"
	ActionSendMessage   Action = "session.send"
	ActionStop          Action = "session.stop"
	ActionCreateToken   Action = "token.create"
)

// HistoryEntry says who asked for what, and when.
type HistoryEntry struct {
	Time         time.Time    `json:"time"`
	By           Author       `json:"by"`
	Action       Action       `json:"action"`
	RepositoryID RepositoryID `json:"repositoryId,omitempty"`
	TaskID       TaskID       `json:"taskId,omitempty"`
	Branch       string       `json:"branch,omitempty"`
	Detail       string       `json:"detail,omitempty"`
}

// HistorySnapshot is the end of an organization's history, oldest first.
type HistorySnapshot struct {
	Entries []HistoryEntry `json:"entries"`
}
