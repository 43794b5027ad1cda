package message

import "github.com/foundry-agents/foundry/contracts"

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
