package checkout

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func (j *job) clone(ctx context.Context) error {
	name, err := j.Name(ctx, j.RepositoryID)
	if err != nil {
		return err
	}
	j.report.ClonedAs = name.String()
	var (
		baseTip, ownTip string
		author          github.Identity
		asking          errgroup.Group
	)
	asking.Go(func() (err error) { baseTip, err = j.GitHub.BranchTip(ctx, name, j.BaseBranch); return err })
	asking.Go(func() (err error) { ownTip, err = j.GitHub.BranchTip(ctx, name, j.Branch); return err })
	asking.Go(func() (err error) { author, err = j.GitHub.Identity(ctx); return err })
	if err := asking.Wait(); err != nil {
		return err
	}
	if ownTip != "" {
		return fmt.Errorf("%s already has a branch %q; create the task with another --branch, or with --base to build on it", name, j.Branch)
	}
	clone := sandbox.Clone{URL: j.GitHub.GitURL(name), Branch: j.Branch, AuthorName: author.Name, AuthorEmail: author.Email}
	if baseTip != "" {
		clone.BaseBranch = j.BaseBranch
	}
	j.report.Commit, err = j.sandbox.Clone(ctx, j.operation.id(), clone)
	if errors.Is(err, sandbox.ErrNoBase) {
		return fmt.Errorf("%s has no branch %q to start from; push it and retry, or create the task with another --base", name, j.BaseBranch)
	}
	return err
}
