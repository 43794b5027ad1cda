package message

import (
	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
)

// PublishSource is what a pull request is made from.
type PublishSource struct {
	OrganizationID contracts.OrganizationID
	RepositoryID   contracts.RepositoryID
	SandboxID      contracts.SandboxID
	SessionID      contracts.SessionID
	Branch         string
	BaseBranch     string
	BaseCommit     string
	Model          string
	TaskTitle      string
	TitleGiven     bool
}

// Description is the text of a pull request.
type Description struct {
	// Tree is the state of the files that it describes.
	Tree  string
	Title string
	// Summary is the prose, which also goes into the commit message.
	Summary string
	// Body is the summary with the list of files and the task's prompt.
	Body string
}

// Publish describes the change, has it pushed, and opens or updates the pull request.
type Publish struct {
	TaskID contracts.TaskID
	Source PublishSource
}

// Route implements [kernel.Command].
func (c Publish) Route() kernel.Route { return route(PullRequest, c.TaskID, "publish") }

// ChangeDescribed reports the title and body for the files as they are.
type ChangeDescribed struct {
	TaskID      contracts.TaskID
	Description Description
	Error       string
}

// Route implements [kernel.Command].
func (c ChangeDescribed) Route() kernel.Route { return route(PullRequest, c.TaskID, "described") }

// CommitsDelivered answers a [DeliverCommits].
type CommitsDelivered struct {
	TaskID contracts.TaskID
	Commit string
	Error  string
}

// Route implements [kernel.Command].
func (c CommitsDelivered) Route() kernel.Route { return route(PullRequest, c.TaskID, "delivered") }

// PullRequestWritten reports GitHub's answer.
type PullRequestWritten struct {
	TaskID      contracts.TaskID
	PullRequest contracts.PullRequest
	Error       string
}

// Route implements [kernel.Command].
func (c PullRequestWritten) Route() kernel.Route { return route(PullRequest, c.TaskID, "written") }

// PullColumns is a pull request as the columns of a task's row. The zero value is none.
type PullColumns struct {
	PullNumber int
	PullTitle  string
	PullURL    string
	PullState  contracts.PullRequestState
}

// ColumnsOf returns the columns for a pull request, which may be nil.
func ColumnsOf(pull *contracts.PullRequest) PullColumns {
	if pull == nil {
		return PullColumns{}
	}
	return PullColumns{PullNumber: pull.Number, PullTitle: pull.Title, PullURL: pull.URL, PullState: pull.State}
}

// PullRequest is the reverse of [ColumnsOf].
func (c PullColumns) PullRequest() *contracts.PullRequest {
	if c.PullNumber == 0 {
		return nil
	}
	return &contracts.PullRequest{Number: c.PullNumber, Title: c.PullTitle, URL: c.PullURL, State: c.PullState}
}
