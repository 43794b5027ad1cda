package sandbox

import (
	"context"
	"fmt"
	"io"
)

// WorkRef is where a bundle holds the files as they were, on top of the last commit.
const WorkRef = "refs/foundry/work"

// nestedScript lists the changed paths that are repositories, of which a tree holds only a commit's id.
const nestedScript = `
git diff-tree -r -z --name-only --diff-filter=AMT "$1" "$2" | while IFS= read -r -d '' path; do
	[ -L "$path" ] || [ ! -e "$path/.git" ] || printf '%s\n' "$path"
done
`

// WriteBundle writes a git bundle of all that the base commit lacks: local
// branches, the latest stash, and the snapshot's files as [WorkRef].
func (s *Sandbox) WriteBundle(ctx context.Context, base Base, snapshot Snapshot, w io.Writer) error {
	if err := snapshot.Whole(); err != nil {
		return err
	}
	g := &git{sandbox: s}
	nested, err := g.script(ctx, "looking for nested repositories", nestedScript, snapshot.from, snapshot.Tree)
	if err != nil {
		return err
	}
	if nested != "" {
		return fmt.Errorf("git holds these folders as submodules, without their files; "+
			"take each out with `git rm --cached`, and its files will count:\n%s", nested)
	}
	head, err := g.commitOf(ctx, "HEAD")
	if err != nil {
		return err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Uncommitted work", snapshot.Tree}
	if head != "" {
		args = append(args, "-p", head)
	}
	work, err := checkedID(g.run(ctx, args...))
	if err != nil {
		return err
	}
	if _, err := g.run(ctx, "update-ref", WorkRef, work); err != nil {
		return err
	}
	args = []string{"bundle", "create", "--quiet", "-", "--exclude=refs/remotes/*", "--all"}
	if base.Commit != "" {
		args = append(args, "^"+base.Commit)
	}
	return s.stream(ctx, w, gitCommand(args...).Args)
}
