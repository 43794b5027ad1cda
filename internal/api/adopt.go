package api

import (
	"context"
	"fmt"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/access"
)

// reserve answers a repeated request for an existing branch or a workflow as it did the first, whatever has become of those on GitHub.
func (a *api) reserve(ctx context.Context, c call, request contracts.CreateTaskRequest, reserve message.ReserveTask) (message.Reservation, error) {
	origin, adopts := c.origin(), request.On != "" || request.PullRequest != 0
	if adopts || request.Workflow != "" {
		origin.Asked = access.Hash(fmt.Sprintf("%#v", request))
		if earlier, found, err := kernel.Recall(ctx, a.Kernel, origin, reserve); found || err != nil {
			return earlier, err
		}
	}
	if adopts {
		if err := a.adopt(ctx, request, &reserve); err != nil {
			return message.Reservation{}, err
		}
	}
	if request.Workflow != "" {
		if err := a.checkWorkflow(ctx, &reserve); err != nil {
			return message.Reservation{}, err
		}
	}
	return askWithinBudget(ctx, a, c.scope, reserve.Prompt, origin, reserve)
}

// adopt completes the reservation of a task that is to work on an existing branch
// or pull request. It asks GitHub, since that may be newer than the mirror.
func (a *api) adopt(ctx context.Context, request contracts.CreateTaskRequest, reserve *message.ReserveTask) error {
	if request.On != "" && request.PullRequest != 0 || request.Branch != "" {
		return invalid("a task works on a new branch, on an existing one, or on a pull request; name only one of those")
	}
	repository, err := a.Locate(ctx, reserve.RepositoryID)
	if err != nil {
		return err
	}
	var pull github.PullRequest
	if request.On != "" {
		pull, err = a.pullOfBranch(ctx, repository.Name, request.On, request.BaseBranch)
	} else {
		pull, err = a.openPull(ctx, repository.Name, request.PullRequest)
	}
	if err != nil {
		return err
	}
	if pull.Number != 0 && request.BaseBranch != "" && request.BaseBranch != pull.BaseBranch {
		return invalid("pull request #%d goes into %q, and so does a task on it; leave the base out, or change it on GitHub", pull.Number, pull.BaseBranch)
	}
	if reserve.Adopted, reserve.Branch = true, request.On; pull.Number != 0 {
		reserve.Adopt(pull)
	}
	if reserve.Branch == repository.DefaultBranch {
		return invalid("%q is the default branch, which no task holds; without --on and --pr a task gets a new branch that starts from there", reserve.Branch)
	}
	return nil
}

// pullOfBranch returns a branch's open pull request, which is zero if it has none.
func (a *api) pullOfBranch(ctx context.Context, name github.Name, branch, base string) (github.PullRequest, error) {
	if tip, err := a.GitHub.BranchTip(ctx, name, branch); err != nil {
		return github.PullRequest{}, err
	} else if tip == "" {
		return github.PullRequest{}, contracts.Problemf(contracts.CodeNotFound,
			"%s has no branch %.300q; push it first, or have the task create it with --branch", name, branch)
	}
	pull, _, err := a.GitHub.FindPullRequest(ctx, name, branch, base)
	return pull.PullRequest, err
}

func (a *api) openPull(ctx context.Context, name github.Name, number int) (github.PullRequest, error) {
	pull, found, err := a.GitHub.PullRequest(ctx, name, number)
	switch {
	case err != nil:
	case !found:
		err = contracts.Problemf(contracts.CodeNotFound, "%s has no pull request #%d; `foundry repo view %[1]s` lists the open ones", name, number)
	case pull.State != contracts.PullRequestOpen:
		err = conflict("pull request #%d is %s; a task starts from an open one, or from a branch with --on", number, pull.State)
	}
	return pull, err
}
