package server

import (
	"context"
	"fmt"
	"slices"

	"github.com/foundry-agents/foundry/actors/announcer"
	"github.com/foundry-agents/foundry/actors/githubdata"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/access"
)

// status gathers the problems that concern a principal. What the database cannot say just now is left out.
func (n *node) status(ctx context.Context, p access.Principal) contracts.Status {
	problems := append([]string{}, slices.Concat(n.Config.Warnings, n.network.warnings, n.settings.Problems())...)
	if trouble := n.health.Check(ctx); trouble.StopsWrites() {
		problems = append(problems, "Nothing can be saved: "+string(trouble))
	}
	for _, err := range []error{n.github.Check(), n.models.Check(nil)} {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	sandboxes := n.sandboxProviders.Status(ctx)
	problems = append(problems, sandboxes.Problems...)
	sight, _ := access.Guard{DB: n.db}.Sight(ctx, p.As(contracts.RoleAdmin))
	organizations, _ := githubdata.List(ctx, n.db, p.Organization)
	for _, o := range organizations {
		if lost := o.Repositories.Failing + o.Repositories.Unreachable; lost > 0 && p.HasAllOf(o.ID) {
			problems = append(problems, fmt.Sprintf(
				"Repositories of %s cannot be read from GitHub (%d of %d); `foundry repo list` shows which, and `foundry repo view` why",
				o.Login, lost, o.Repositories.Total))
		}
	}
	if p.IsOwner() {
		problems = append(problems, slices.Concat(n.keyProblems(ctx), n.peerProblems(ctx))...)
	}
	if p.HighestRole() == contracts.RoleAdmin {
		problems = append(problems, n.inbox.Problems(ctx, sight)...)
	}
	problems = append(problems, n.commandProblems(ctx)...)
	return contracts.Status{
		Version: n.Version, SandboxProviderID: sandboxes.Default, SandboxProviderReason: sandboxes.Reason, Problems: problems, Notices: sandboxes.Notices,
	}
}

// peerProblems are those with other nodes, and with the receiver of the outgoing webhook.
func (n *node) peerProblems(ctx context.Context) (problems []string) {
	if n.cluster != nil {
		problems = n.cluster.problems()
	}
	if n.announcer.HasReceiver() {
		undelivered, _ := announcer.Problems(ctx, n.db)
		problems = append(problems, undelivered...)
	}
	return problems
}

func (n *node) commandProblems(ctx context.Context) []string {
	if backlog, err := n.kernel.Backlog(ctx); err == nil && backlog.SetAside > 0 {
		return []string{fmt.Sprintf("%d internal commands failed and were set aside; the log and the column outbox.failure say why", backlog.SetAside)}
	}
	return nil
}
