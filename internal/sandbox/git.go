package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// gitTimeout leaves room for a large clone, and for a repository's hooks.
	gitTimeout = 30 * time.Minute
	gitKeep    = 64 << 10
)

// gitEnv has git speak English, in which its messages are matched, and see history as GitHub will: with nothing replaced or grafted.
// It leaves LFS objects to [git.pushLFS].
var gitEnv = []string{"LANGUAGE=en", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=/dev/null/none", "GIT_LFS_SKIP_PUSH=1"}

// objectID matches a SHA-1 or a SHA-256.
var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// git runs the commands of one operation on the checkout.
//
// If the operation has an id, each command's ticket follows from that id and
// from the command. An operation that is repeated after a crash then gets the
// results of the commands that had ended, and picks up the one that was running.
type git struct {
	sandbox   *Sandbox
	operation string
	count     int
}

// call runs a command. Only a fault of the sandbox is an error.
func (g *git) call(ctx context.Context, spec guestapi.Spec) (Result, error) {
	spec.Timeout, spec.Keep = gitTimeout, gitKeep
	spec.Env = append(spec.Env, gitEnv...)
	if g.operation != "" {
		g.count++
		id := fmt.Sprintf("%s/%d/%.8x", g.operation, g.count, sha256.Sum256(fmt.Append(nil, spec.Args)))
		return g.sandbox.collect(ctx, guestapi.RouteRun, Ticket{ID: id}, spec)
	}
	ticket, err := g.sandbox.NewTicket(ctx, rand.Text())
	if err != nil {
		return Result{}, err
	}
	defer g.sandbox.Release(ctx, ticket)
	return g.sandbox.collect(ctx, guestapi.RouteRun, ticket, spec)
}

// must runs a command that has to succeed, and returns its trimmed output.
func (g *git) must(ctx context.Context, what string, spec guestapi.Spec) (string, error) {
	result, err := g.call(ctx, spec)
	if err != nil {
		return "", err
	}
	if !result.OK() {
		return "", scriptFailure(what, result)
	}
	return strings.TrimSpace(result.Stdout.String()), nil
}

func gitCommand(args ...string) guestapi.Spec {
	return guestapi.Spec{Args: append([]string{"git"}, args...)}
}

func (g *git) run(ctx context.Context, args ...string) (string, error) {
	return g.must(ctx, "git "+args[0], gitCommand(args...))
}

// script runs one of this package's scripts. Whatever varies is among the arguments.
func (g *git) script(ctx context.Context, what, script string, args ...string) (string, error) {
	return g.must(ctx, what, guestapi.Spec{Args: bash(script, args...)})
}

// ask runs a git command that says "no" with exit code 1.
func (g *git) ask(ctx context.Context, args ...string) (output string, yes bool, err error) {
	result, err := g.call(ctx, gitCommand(args...))
	if err != nil {
		return "", false, err
	}
	if result.Ending != guestapi.Exited || result.Code > 1 {
		return "", false, result.failure("git " + args[0])
	}
	return strings.TrimSpace(result.Stdout.String()), result.OK(), nil
}

// commitOf resolves a revision, to "" if there is no such commit.
func (g *git) commitOf(ctx context.Context, revision string) (string, error) {
	id, found, err := g.ask(ctx, "rev-parse", "--quiet", "--verify", revision+"^{commit}")
	if !found {
		return "", err
	}
	return checkedID(id, nil)
}

// checkedID passes on an object id that came from the sandbox only if it is one.
func checkedID(id string, err error) (string, error) {
	if err == nil && !objectID.MatchString(id) {
		return "", fmt.Errorf("git in the sandbox gave %.80q for an object id", id)
	}
	return id, err
}

func headRef(branch string) string     { return "refs/heads/" + branch }
func trackingRef(branch string) string { return "refs/remotes/origin/" + branch }
