package sandbox_test

import (
	"bytes"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// restore fetches the checkout's bundle into a new clone at /tmp/copy, and returns the tree of its work.
func (c *checkout) restore() string {
	c.t.Helper()
	var bundle bytes.Buffer
	check.NoError(c.t, c.WriteBundle(c.t.Context(), c.base, c.snapshot(), &bundle))
	return c.feed(bundle.Bytes(), `
		cat >/tmp/bundle
		git clone -q `+remoteURL+` /tmp/copy 2>/dev/null
		cd /tmp/copy
		git fetch -q /tmp/bundle 'refs/*:refs/saved/*' `+sandbox.WorkRef+`:work
		git rev-parse work^{tree}`)
}

func TestABundleRestoresCommitsBranchesTheStashAndLooseFiles(t *testing.T) {
	t.Parallel()
	c := withOldFiles(t)
	c.Run(`
		git switch -qc side; git commit -q --allow-empty -m Side; git switch -q -
		echo 1 >committed; git add committed; git commit -qm Work
		echo 2 >committed; git stash -q`)
	c.Run(everyKindOfChange)

	check.Equal(t, "the restored tree", c.restore(), c.snapshot().Tree)

	check.Equal(t, "the restored commits",
		c.git("-C /tmp/copy rev-parse work^ saved/heads/foundry/fix saved/heads/side saved/stash"), c.git("rev-parse HEAD HEAD side stash"))
}

func TestABundleOfNoChangesIsStillABundle(t *testing.T) {
	t.Parallel()
	c := cloned(t)

	check.Equal(t, "the restored tree", c.restore(), c.git("rev-parse HEAD^{tree}"))
}

func TestABundleNeedsNoBaseCommit(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, nil)
	check.NoError(t, c.clone(""))
	c.Run("echo hello >first")

	check.Equal(t, "the restored tree", c.restore(), c.snapshot().Tree)
}
