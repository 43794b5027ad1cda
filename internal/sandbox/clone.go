package sandbox

import (
	"context"
	"fmt"
	"time"
)

// setupTimeout bounds a repository's setup script.
const setupTimeout = 30 * time.Minute

// Clone describes the checkout that a task starts with.
type Clone struct {
	// URL is the repository's address on GitHub. Git reaches it through the gateway.
	URL string
	// BaseBranch is fetched with its history. It is empty if GitHub has no such branch.
	BaseBranch string
	Branch     string
	// The author of the commits that are made in the checkout.
	AuthorName, AuthorEmail string
}

// Clone fills the checkout and returns the base's commit, which is empty in a
// repository that has none. Repeating it with the same operation id resumes it.
func (s *Sandbox) Clone(ctx context.Context, operation string, clone Clone) (string, error) {
	g := &git{sandbox: s, operation: operation}
	for _, args := range [][]string{
		{"init", "--quiet"},
		{"symbolic-ref", "HEAD", headRef(clone.Branch)},
		{"config", "remote.origin.url", clone.URL},
		{"config", "remote.origin.fetch", "+" + headRef("*") + ":" + trackingRef("*")},
		{"config", "user.name", clone.AuthorName},
		{"config", "user.email", clone.AuthorEmail},
	} {
		if _, err := g.run(ctx, args...); err != nil {
			return "", err
		}
	}
	if clone.BaseBranch == "" {
		branches, err := g.run(ctx, "ls-remote", "--heads", clone.URL)
		if err == nil && branches != "" {
			err = ErrNoBase
		}
		return "", err
	}
	base, err := g.fetch(ctx, clone.URL, clone.BaseBranch)
	if err != nil {
		return "", err
	}
	_, err = g.run(ctx, "reset", "--quiet", "--hard", base)
	return base, err
}

// Setup runs a repository's setup script, once for each operation id.
func (s *Sandbox) Setup(ctx context.Context, operation, script string) error {
	result, err := s.Shell(ctx, Ticket{ID: operation}, script, setupTimeout)
	if err != nil {
		return fmt.Errorf("run the setup script: %w", err)
	}
	if !result.OK() {
		return result.failure("the setup script")
	}
	return nil
}
