package checkout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// delivery is what a checkout keeps for its commits and pushes.
type delivery struct {
	CreatorUser  contracts.UserID
	CreatorToken contracts.TokenID
	// Asker and ForkTarget are those of the latest delivery.
	message.Asker
	message.ForkTarget
	// FirstPublished is what the first commit took for published: on an adopted branch, where that was at the clone.
	FirstPublished string
	// Theirs is what others have pushed to the branch; see [sandbox.Commit].
	Theirs []string
	// Unasked is that of the latest delivery; see [sandbox.Commit].
	Unasked bool
	// LeftTree is the files as the last publication left them.
	LeftTree string
	// Verification is the latest.
	Verification contracts.Verification
}

// committed notes what a commit has found on GitHub. An earlier finding after the same published commit is out of date.
func (d *delivery) committed(c message.OperationEnded) {
	d.ForkTarget, d.FirstPublished = c.ForkTarget, cmp.Or(d.FirstPublished, c.Published)
	since := c.Published + ".."
	d.Theirs = slices.DeleteFunc(slices.Clone(d.Theirs), func(span string) bool { return strings.HasPrefix(span, since) })
	if c.RemoteTip != "" && c.RemoteTip != c.Published {
		d.Theirs = append(d.Theirs, since+c.RemoteTip)
	}
}

func (s *state) deliver(_ *kernel.Step, c message.DeliverCommits) {
	s.Asker, s.Unasked = c.Asker, c.Unasked
	s.enqueue(operation{Stage: stageCommit, Message: c.Message, Verify: c.Verify})
}

func (s *state) abandonDelivery(*kernel.Step, message.AbandonDelivery) {
	s.Pushing = false
	s.abandon(stageCommit, stageVerify, stagePush)
}

func (s *state) delivered(step *kernel.Step, o operation, c message.OperationEnded) {
	switch {
	case o.Stage == stagePush, c.Error != "":
		s.endDelivery(step, o, c)
		return
	case o.Stage == stageVerify:
		s.Verification = *c.Verification
	default:
		s.Published, s.PushOld, s.PushNew, o.Commit = c.Published, c.RemoteTip, c.Commit, c.Commit
		if s.committed(c); s.verifies(o) && !s.hasPassed(o.Commit) {
			s.goOn(o, stageVerify)
			return
		}
	}
	s.Pushing = true
	s.goOn(o, stagePush)
}

func (s *state) endDelivery(step *kernel.Step, o operation, c message.OperationEnded) {
	report := message.CommitsDelivered{TaskID: s.TaskID, Error: c.Error}
	if o.Stage == stagePush && s.verifies(o) {
		report.Verification = new(s.Verification)
	}
	if c.Error == "" {
		s.Published, s.LeftTree, report.Commit = s.PushNew, c.Tree, s.PushNew
	}
	s.Pushing = false
	step.Send(report)
}

func (j *job) commit(ctx context.Context) error {
	repository, err := j.Locate(ctx, j.RepositoryID)
	if err != nil {
		return err
	}
	if err := j.checkPushable(repository); err != nil {
		return err
	}
	name := repository.Name
	if j.Fork {
		if j.report.ForkTarget, err = j.findFork(ctx, repository); err != nil {
			return err
		}
	}
	commit, err := j.nextCommit(ctx, name)
	if err != nil {
		return err
	}
	tip := commit.RemoteTip
	if tip != "" && commit.Published == "" {
		return fmt.Errorf("somebody else has created the branch %q since the task began; "+
			"give the task's branch another name with `foundry task rename`, and publish again. "+
			"If the task has itself, after a backup that was restored, archive it and go on with `foundry task create --on`", j.Branch)
	}
	if err := j.checkBase(ctx, name, tip); err != nil {
		return err
	}
	author, err := j.identity(ctx, j.Asker, name)
	if err != nil {
		return err
	}
	commit.AuthorName, commit.AuthorEmail = author.Name, author.Email
	j.report.RemoteTip, j.report.Published = tip, commit.Published
	if j.report.Commit, err = j.sandbox.Commit(ctx, j.operation.id(), commit); err != nil || !j.verifies(j.operation) {
		return err
	}
	return j.commitLeftovers(ctx, commit)
}

// nextCommit describes the branch as GitHub has it now, and what the task has put there.
func (j *job) nextCommit(ctx context.Context, name github.Name) (sandbox.Commit, error) {
	commit := sandbox.Commit{
		URL: j.GitHub.GitURL(name), Branch: j.Branch, Base: j.base(), Message: j.operation.Message, Published: j.Published, Theirs: j.Theirs, Unasked: j.Unasked,
	}
	if j.Adopted {
		commit.Adopted = cmp.Or(j.FirstPublished, j.Published)
	}
	if j.Fork {
		commit.Pull = j.AdoptedPull
	}
	tip, landed, err := j.lookForPush(ctx, name)
	if commit.RemoteTip = tip; landed {
		commit.Published = j.PushNew
	}
	return commit, err
}

// checkPushable looks at what may have changed on GitHub since the task began.
func (j *job) checkPushable(repository github.Repository) error {
	switch {
	case repository.Archived:
		return fmt.Errorf("%s is archived on GitHub, and so takes no pushes; unarchive it there and publish again", repository.Name)
	case repository.DefaultBranch == j.Branch:
		return fmt.Errorf("%q has become the default branch of %s, which no task pushes to; take `foundry task diff` to a new task", j.Branch, repository.Name)
	}
	return nil
}
