package placement

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// Status is the providers' part of the server's status.
type Status struct {
	Default contracts.SandboxProviderID
	// Reason says why that is the default.
	Reason            string
	Problems, Notices []string
}

// Status speaks only of the providers that are in use.
func (p *Providers) Status(ctx context.Context) Status {
	found := p.findDefault(ctx, patienceToShow)
	status := Status{Default: found.id, Reason: found.reason}
	ids := p.inUse(ctx, found.id)
	if found.none != nil {
		status.Problems = []string{found.none.Error()}
		ids = slices.DeleteFunc(ids, func(id contracts.SandboxProviderID) bool {
			return id == contracts.SandboxProviderLocal || id == contracts.SandboxProviderDocker
		})
	}
	for _, provider := range p.describe(ctx, ids, patienceToShow) {
		status.Notices = append(status.Notices, provider.Notices...)
		switch failure := fmt.Sprintf("The sandbox provider %s cannot be used: %s", provider.ID, provider.Reason); {
		case provider.Status == contracts.SandboxProviderUnchecked:
			status.Notices = append(status.Notices, fmt.Sprintf("The sandbox provider %s has yet to answer; `foundry status` will say if it fails", provider.ID))
		case provider.Status == contracts.SandboxProviderUsable:
		case provider.ID == found.id, slices.Contains(p.config.Configured, provider.ID):
			status.Problems = append(status.Problems, failure)
		default:
			// It may have been given up long ago, and the operator could do nothing to end the problem.
			status.Notices = append(status.Notices, failure)
		}
	}
	return status
}

// List describes every provider. Of those that are not in use, it checks the ones for which that takes no request.
func (p *Providers) List(ctx context.Context) []contracts.SandboxProvider {
	found := p.findDefault(ctx, patienceToShow)
	used := p.inUse(ctx, found.id)
	checked := p.describe(ctx, slices.DeleteFunc(slices.Clone(p.ids), func(id contracts.SandboxProviderID) bool {
		tried := id == contracts.SandboxProviderDocker && found.none != nil
		return !tried && !p.isQuick(id) && !slices.Contains(used, id)
	}), patienceToShow)

	all := make([]contracts.SandboxProvider, len(p.ids))
	for i, id := range p.ids {
		all[i] = contracts.SandboxProvider{ID: id, Status: contracts.SandboxProviderUnchecked, Reason: "not in use here; it is checked when it is chosen"}
		if at := slices.IndexFunc(checked, func(c contracts.SandboxProvider) bool { return c.ID == id }); at >= 0 {
			all[i] = checked[at]
		}
		all[i].Default = id == found.id
	}
	return all
}

// Examine describes the providers that are in use or could be the default, and waits for each one's answer as long as it is told.
func (p *Providers) Examine(ctx context.Context, patience time.Duration) []contracts.SandboxProvider {
	found := p.findDefault(ctx, patience)
	ids := p.inUse(ctx, found.id)
	if found.none != nil && !slices.Contains(ids, contracts.SandboxProviderDocker) {
		ids = append(ids, contracts.SandboxProviderDocker)
	}
	all := p.describe(ctx, ids, patience)
	for i := range all {
		all[i].Default = all[i].ID == found.id
	}
	return all
}

// describe checks some providers, all at once.
func (p *Providers) describe(ctx context.Context, ids []contracts.SandboxProviderID, patience time.Duration) []contracts.SandboxProvider {
	all := make([]contracts.SandboxProvider, len(ids))
	var checks sync.WaitGroup
	for i, id := range ids {
		checks.Go(func() {
			found := p.check(ctx, id, patience)
			provider := contracts.SandboxProvider{ID: id, Status: contracts.SandboxProviderUsable, Notices: found.notices}
			switch {
			case found.at.IsZero():
				provider.Status, provider.Reason = contracts.SandboxProviderUnchecked, "it has yet to answer"
			case found.err != nil:
				provider.Status, provider.Reason = contracts.SandboxProviderUnusable, found.err.Error()
			case id == contracts.SandboxProviderLocal:
				provider.Notices = noticesOf(ctx, p.config.Drivers[id])
			}
			all[i] = provider
		})
	}
	checks.Wait()
	return all
}
