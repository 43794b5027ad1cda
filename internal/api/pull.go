package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/actors/task"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/grant"
)

type pullBody = body[contracts.PullRequest]

// taskPull is a task's pull request as GitHub has it now, which may be newer than what the task shows.
type taskPull struct {
	github.Mergeability
	task contracts.Task
	name github.Name
	// caller is who the request's user is on GitHub, if anybody.
	caller grant.Holder
}

func (a *api) readPull(ctx context.Context, c call, client *github.Client) (p taskPull, err error) {
	if p.task, err = read(ctx, a, task.Get, c.scope.Task); err != nil {
		return p, err
	}
	if p.task.PullRequest == nil {
		return p, conflict("the task has no pull request; `foundry task publish %s` opens one", p.task.ID)
	}
	if p.caller, err = grant.HolderOf(ctx, a.DB, &a.Key, c.UserID); err != nil {
		return p, err
	}
	repository, err := a.Locate(ctx, p.task.RepositoryID)
	if err != nil {
		return p, err
	}
	p.name = repository.Name
	p.Mergeability, err = client.Mergeability(ctx, p.name, p.task.PullRequest.Number)
	return p, err
}

// reread keeps what is known if GitHub does not answer.
func (a *api) reread(ctx context.Context, p *taskPull) {
	if now, err := a.GitHub.Mergeability(ctx, p.name, p.Number); err == nil {
		p.Mergeability = now
	}
}

// public adds the reviews and the checks that the task shows.
func (p taskPull) public() contracts.PullRequest {
	pull, shown := p.Public(), p.task.PullRequest
	if pull.Review, pull.Reviews = shown.Review, shown.Reviews; pull.HeadSHA == shown.HeadSHA {
		pull.Checks = shown.Checks
	}
	return pull
}

// tellMirror has the task show what has been read, without waiting for a delivery. If it fails, reconciliation does that.
func (a *api) tellMirror(ctx context.Context, p *taskPull) {
	news := []github.News{{Pull: &p.PullRequest}}
	if p.State == contracts.PullRequestMerged {
		news = append(news, github.News{Branch: p.BaseBranch})
	}
	if err := a.tell(ctx, kernel.Origin{Settle: true}, message.TellNews{RepositoryID: p.task.RepositoryID, News: news}); err != nil {
		a.Log.WarnContext(ctx, "the mirror could not be told of a pull request", "task", p.task.ID, "error", err)
	}
}

func (a *api) draftPullRoute() {
	route(a, contracts.RoleMember, answering(http.StatusOK,
		operation(http.MethodPut, "/v1/tasks/{task}/draft", "setPullRequestDraft", "Turn the pull request into a draft, or mark it ready for review"),
		"It waits for GitHub, and answers with the pull request as it is there. The task shows that a moment later."), a.setPullDraft)
}

func (a *api) setPullDraft(ctx context.Context, c call, in *taskInput[contracts.SetDraftRequest]) (*pullBody, error) {
	p, err := a.readPull(ctx, c, a.GitHub)
	if err != nil {
		return nil, err
	}
	// A caller who leaves must not part a change from its record. Each step has a deadline of its own.
	ctx = context.WithoutCancel(ctx)
	defer a.tellMirror(ctx, &p)
	draft, action := in.Body.Draft, contracts.ActionMarkReady
	switch {
	case p.State != contracts.PullRequestOpen:
		return nil, conflict("pull request #%d is %s, and only an open one is a draft or ready", p.Number, p.State)
	case p.Draft == draft:
		return respond(p.public(), nil)
	case draft:
		action = contracts.ActionMarkDraft
	}
	err = a.GitHub.SetDraft(ctx, p.caller.Grant, p.name, p.Mergeability, draft)
	// Only the answer may have been lost.
	if a.reread(ctx, &p); err != nil && (github.IsRefused(err) || p.Draft != draft) {
		return nil, err
	}
	p.Draft = draft
	return respond(p.public(), a.tell(ctx, c.settled(), message.RecordInTask{TaskID: in.Task, Action: action, Detail: fmt.Sprintf("#%d", p.Number)}))
}
