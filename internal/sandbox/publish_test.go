package sandbox_test

import (
	"context"
	"testing"
)

// published returns a checkout that has pushed one commit, which adds the file work.
func published(t *testing.T) *checkout {
	t.Helper()
	c := cloned(t)
	c.Run("echo first >work")
	must(t, c.publish())
	return c
}

func TestPublishingPushesTheFilesAsTheyAre(t *testing.T) {
	t.Parallel()
	c := withOldFiles(t)
	c.Run(everyKindOfChange)
	snapshot := c.snapshot()

	must(t, c.publish())

	tip := c.remote.Tip(c.branch)
	wantEqual(t, "tree, author and message", c.git("log -1 --format='%T %an: %B' "+tip), snapshot.Tree+" Robin Example: Fix it\n\n#12 explains.")
	wantEqual(t, "what the checkout knows of GitHub", c.git("rev-parse origin/"+c.branch), tip)

	must(t, c.publish())
	wantEqual(t, "the tip after publishing nothing new", c.remote.Tip(c.branch), tip)
}

func TestAPushThatWasNotRecordedIsRefused(t *testing.T) {
	t.Parallel()
	c := cloned(t)

	wantError(t, c.Push(t.Context(), "push", remoteURL, c.branch, c.base.Commit), "foundry task publish")

	wantEqual(t, "tip", c.remote.Tip(c.branch), "")
}

func TestAFailingHookIsShownAndNotBypassed(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	c.installHook("pre-commit", "if grep -q TODO work; then echo 'lint: work has a TODO'; exit 1; fi")
	c.Run("echo TODO >work")

	wantError(t, c.publish(), "git commit failed", "lint: work has a TODO")

	wantEqual(t, "HEAD", c.git("rev-parse HEAD"), c.base.Commit)
	wantEqual(t, "work", c.Run("cat work"), "TODO\n")
	c.Run("echo done >work")
	must(t, c.publish())
	c.wantPublished("work", "done\n")
}

func TestATeammatesCommitIsMergedIn(t *testing.T) {
	t.Parallel()
	c := published(t)
	theirs := c.teammatePushes(c.branch, "theirs", "theirs\n")
	c.Run("echo second >work")

	must(t, c.publish())

	c.wantPublished("work", "second\n")
	c.wantPublished("theirs", "theirs\n")
	wantEqual(t, "the second parent", c.git("rev-parse HEAD^2"), theirs)
}

func TestAConflictIsNamedAndTheWorkKept(t *testing.T) {
	t.Parallel()
	c := published(t)
	theirs := c.teammatePushes(c.branch, "work", "theirs\n")
	c.Run("echo ours >work")

	wantError(t, c.publish(), "conflict with the task's work in work", "merge origin/foundry/fix")
	wantEqual(t, "the checkout", c.Run("test ! -e .git/MERGE_HEAD; git status --short; cat work"), "ours\n")
	wantEqual(t, "tip", c.remote.Tip(c.branch), theirs)

	c.Run("! git merge origin/foundry/fix")
	wantError(t, c.publish(), "unresolved conflict in work")

	// The agent settles it in favour of its own work, and leaves the commit to Foundry.
	c.Run("echo ours >work; git add work")
	must(t, c.publish())
	c.wantPublished("work", "ours\n")
	wantEqual(t, "the second parent", c.git("rev-parse HEAD^2"), theirs)
}

func TestAnAmendedCommitIsPublishedWithoutForce(t *testing.T) {
	t.Parallel()
	c := published(t)
	theirs := c.teammatePushes(c.branch, "theirs", "theirs\n")
	c.Run("git mv work renamed; echo amended >renamed; git commit -qa --amend --no-edit")

	must(t, c.publish())

	wantEqual(t, "commits that the branch has lost", c.git("rev-list "+theirs+" ^"+c.remote.Tip(c.branch)), "")
	wantEqual(t, "files", c.git("ls-tree --name-only "+c.remote.Tip(c.branch)), "README.md\nrenamed\ntheirs")
	c.wantPublished("renamed", "amended\n")
}

func TestAMergeThatAHookRefusesIsUndone(t *testing.T) {
	t.Parallel()
	c := published(t)
	c.Run("echo amended >work; git commit -qa --amend --no-edit")
	c.installHook("pre-merge-commit", "echo 'no merges here'; exit 1")

	wantError(t, c.publish(), "no merges here")

	wantEqual(t, "the checkout", c.Run("test ! -e .git/MERGE_HEAD; cat work"), "amended\n")
}

func TestARepeatedCommitPicksUpItsHook(t *testing.T) {
	t.Parallel()
	c := cloned(t)
	started, finish := c.NewSignal(), c.NewSignal()
	c.installHook("pre-commit", "echo ran >>/tmp/log; "+started.SendCommand()+"; "+finish.WaitCommand())
	c.Run("echo work >work")
	commit := func(ctx context.Context) (string, error) { return c.Commit(ctx, "commit", c.nextCommit()) }
	first := begin(t, commit)
	started.Wait()
	first.abandon(t)
	c.RestartServer()
	finish.Send()

	id, err := commit(t.Context())

	must(t, err)
	wantEqual(t, "new commits", c.git("rev-list origin/trunk..HEAD"), id)
	wantEqual(t, "runs of the hook", c.Run("cat /tmp/log"), "ran\n")
}
