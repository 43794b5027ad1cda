package server

import (
	"context"
	"strings"

	"github.com/foundry-agents/foundry/actors/checkout"
	"github.com/foundry-agents/foundry/actors/repository"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/gateway"
)

// gatewayPolicy lets a sandbox read its task's repository, and push what the checkout has recorded.
type gatewayPolicy struct {
	db     postgres.Querier
	github *github.Client
}

func (p gatewayPolicy) Repository(ctx context.Context, task contracts.TaskID, asked string) (gateway.Upstream, error) {
	id, err := checkout.Repository(ctx, p.db, task)
	if err != nil {
		return gateway.Upstream{}, err
	}
	name, err := repository.Name(ctx, p.db, id)
	if err != nil {
		return gateway.Upstream{}, err
	}
	if !strings.EqualFold(asked, name.String()) {
		return gateway.Upstream{}, contracts.Problemf(contracts.CodeNotFound, "this task can reach only its own repository, %s", name)
	}
	authorization, err := p.github.GitAuthorization(ctx, name)
	return gateway.Upstream{URL: p.github.GitURL(name), Authorization: authorization, Own: true}, err
}

func (p gatewayPolicy) Push(ctx context.Context, task contracts.TaskID) (gateway.Push, bool, error) {
	return checkout.RecordedPush(ctx, p.db, task)
}
