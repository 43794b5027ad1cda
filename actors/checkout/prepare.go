package checkout

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/tomlfile"
)

// configPath is read from GitHub at the base commit, so no task can change its own.
const configPath = ".foundry/config.toml"

// maxWarnings bounds what is said about keys that have no effect.
const maxWarnings = 20

// config is a repository's own settings.
type config struct {
	Setup string `toml:"setup"`
}

func (j *job) clone(ctx context.Context) (err error) {
	var (
		baseTip, ownTip string
		author          github.Identity
		asking          errgroup.Group
	)
	asking.Go(func() (err error) { baseTip, err = j.GitHub.BranchTip(ctx, j.name, j.BaseBranch); return err })
	asking.Go(func() (err error) { ownTip, err = j.GitHub.BranchTip(ctx, j.name, j.Branch); return err })
	asking.Go(func() (err error) { author, err = j.GitHub.Identity(ctx); return err })
	if err := asking.Wait(); err != nil {
		return err
	}
	if ownTip != "" {
		return fmt.Errorf("%s already has a branch %q; create the task with another --branch, or with --base to build on it", j.name, j.Branch)
	}
	clone := sandbox.Clone{URL: j.GitHub.GitURL(j.name), Branch: j.Branch, AuthorName: author.Name, AuthorEmail: author.Email}
	if baseTip != "" {
		clone.BaseBranch = j.BaseBranch
	}
	j.report.Commit, err = j.sandbox.Clone(ctx, j.operation.name(), clone)
	if errors.Is(err, sandbox.ErrNoBase) {
		return fmt.Errorf("%s has no branch %q to start from; push it and retry, or create the task with another --base", j.name, j.BaseBranch)
	}
	return err
}

func (j *job) setup(ctx context.Context) error {
	if j.BaseCommit == "" {
		return nil
	}
	data, found, err := j.GitHub.File(ctx, j.name, j.BaseCommit, configPath)
	if err != nil || !found {
		return err
	}
	var settings config
	unknown, err := tomlfile.Decode(configPath, data, &settings)
	if err != nil {
		return err
	}
	for _, sentence := range unknown[:min(len(unknown), maxWarnings)] {
		j.report.Warnings = append(j.report.Warnings, "Ignored: "+sentence)
	}
	if strings.TrimSpace(settings.Setup) == "" {
		return nil
	}
	return j.sandbox.Setup(ctx, j.operation.name(), settings.Setup)
}
