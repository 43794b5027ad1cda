// Package gateway serves git and Git LFS to a sandbox over HTTP, and adds the credential that the
// sandbox never sees. With its packages webproxy and inference, it is a sandbox's whole outside world.
//
// The sandbox is not trusted. Its task is known by the handler that a request
// came to, never by what the request says, and only listed routes, headers and
// query values pass in either direction. A fetch passes if the [Policy] grants
// the repository. A push passes only if it is the one update that the policy
// has recorded.
//
// The gateway stores nothing and fails closed: if the policy cannot answer,
// nothing reaches GitHub. It refuses in words that git shows to the agent. When
// GitHub breaks off an answer, the gateway breaks off its own, so a push that
// ends in an error may still have arrived.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/gateway/lograte"
	"github.com/foundry-agents/foundry/internal/outbound"
)

// GitPrefix is where a handler serves git: a sandbox asks for
// /git/OWNER/NAME.git in place of https://github.com/OWNER/NAME.git.
const GitPrefix = "/git/"

// Policy says what a task may do. It is asked for every request. An error that
// is a [*contracts.Problem] is a refusal whose text git shows to the agent; any
// other is logged and not shown.
type Policy interface {
	// Repository returns where a repository is served, if the task may read it.
	// The name is OWNER/NAME as the sandbox wrote it, without ".git". Write is
	// set for both requests of a push, so that a fetch can be given a credential
	// that only reads. It says what the sandbox wants, not what it may do.
	Repository(ctx context.Context, task contracts.TaskID, name string, write bool) (Upstream, error)
	// Push returns the one update that the task may push just now, if any.
	Push(ctx context.Context, task contracts.TaskID) (Push, bool, error)
}

// Upstream is a repository on GitHub.
type Upstream struct {
	// URL is the remote, ending in ".git".
	URL string
	// Authorization is the header that is sent to it.
	Authorization string
	// NewUntil is set for a credential that was just made, which GitHub may
	// answer with a 404 or a 401 for a while. Until then the gateway asks again.
	NewUntil time.Time
	// Renew, if set, replaces a credential that GitHub turns away.
	Renew func(context.Context) (authorization string, newUntil time.Time, err error)
	// IfPrivate is set in place of Authorization for a repository that the task
	// may read only if anyone can. It is the refusal if GitHub does not show it.
	IfPrivate string
	// Own marks the task's own repository, the only one that it can push to.
	Own bool
}

// Push is the move of one branch from one commit to another.
type Push struct {
	// Branch is the name without "refs/heads/".
	Branch string
	// Old is empty for a new branch.
	Old string
	New string
}

// Gateway serves every sandbox of a node. It is safe for concurrent use.
type Gateway struct {
	policy    Policy
	log       *slog.Logger
	transport http.RoundTripper
	uploads   uploads
}

// New returns a gateway that enforces the policy. It reaches GitHub by the
// transport, or directly if that is nil, and follows no redirect. It is for the
// transport to give up on a silent server, as those of package outbound do.
func New(policy Policy, transport http.RoundTripper, log *slog.Logger) *Gateway {
	return &Gateway{policy: policy, log: lograte.Limit(log), transport: outbound.OrDirect(transport)}
}

// Handler returns the git server of one task's sandbox. It expects whole
// paths, with [GitPrefix] still on them.
func (g *Gateway) Handler(task contracts.TaskID) http.Handler {
	return &handler{policy: g.policy, transport: g.transport, uploads: &g.uploads, task: task, log: g.log.With("task", task)}
}

type handler struct {
	policy    Policy
	transport http.RoundTripper
	uploads   *uploads
	task      contracts.TaskID
	log       *slog.Logger
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h.serveGit(w, r); err != nil {
		h.explain(r.Context(), err).write(w)
	}
}

// explain returns what the sandbox may know of an error.
func (h *handler) explain(ctx context.Context, err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		return refusef(http.StatusForbidden, "%s", problem.Detail)
	}
	if ctx.Err() == nil {
		h.log.ErrorContext(ctx, "gateway cannot decide on a request", "error", err)
	}
	return refusef(http.StatusInternalServerError, "Foundry could not check this request. Try again; the server's log has the cause.")
}
