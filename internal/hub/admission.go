package hub

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// tokenCheck is the time between two checks of all connections' tokens.
const tokenCheck = 30 * time.Second

// Holder is whom a connection counts against. A user has one allowance of
// connections for their own tokens, and the owner one for those confined to each organization.
// A bound on each token would not do, since a confined token may create more.
type Holder struct {
	User contracts.UserID
	// Organization is set for the owner's tokens that are confined to one. Such a token gets half of the allowance at most.
	Organization contracts.OrganizationID
	Token        contracts.TokenID
}

type allowance struct {
	user         contracts.UserID
	organization contracts.OrganizationID
}

func (h Holder) allowance() allowance { return allowance{h.User, h.Organization} }

// admit counts a connection, until it is released. A [*contracts.Problem] refuses it.
func (h *Hub) admit(c *connection) error {
	holder := c.viewer.Holder()
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := h.closing.Err(); err != nil {
		return err
	}
	if err := h.roomFor(holder); err != nil {
		return err
	}
	if h.tokens[holder.Token] == nil {
		h.tokens[holder.Token] = map[*connection]struct{}{}
	}
	h.tokens[holder.Token][c] = struct{}{}
	h.taken[holder.allowance()]++
	h.metrics.connections.Inc()
	h.running.Add(1)
	return nil
}

func (h *Hub) roomFor(holder Holder) error {
	advice, whole := "connections at once", h.UserConnections
	if h.Nodes != nil && h.Nodes() > 1 && whole > 0 {
		advice, whole = "connections to each node", max(1, whole/h.Nodes())
	}
	advice += "; follow many topics over one, or raise FOUNDRY_USER_CONNECTIONS"
	half := (whole + 1) / 2
	switch confined, full := holder.Organization != "", h.taken[holder.allowance()] >= whole; {
	case whole == 0:
	case confined && len(h.tokens[holder.Token]) >= half:
		return contracts.Problemf(contracts.CodeTooMany, "this token has at most %d %s", half, advice)
	case confined && full:
		return contracts.Problemf(contracts.CodeTooMany, "an organization's tokens together have at most %d %s", whole, advice)
	case full:
		return contracts.Problemf(contracts.CodeTooMany, "a user has at most %d %s", whole, advice)
	}
	return nil
}

func (h *Hub) release(c *connection) {
	h.metrics.connections.Dec()
	holder := c.viewer.Holder()
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.tokens[holder.Token], c); len(h.tokens[holder.Token]) == 0 {
		delete(h.tokens, holder.Token)
	}
	if h.taken[holder.allowance()]--; h.taken[holder.allowance()] == 0 {
		delete(h.taken, holder.allowance())
	}
	h.running.Done()
}

// dismissRevoked frees the places of revoked tokens, whose idle connections may never be authorized again. It takes one query for all.
func (h *Hub) dismissRevoked() {
	h.mu.RLock()
	tokens := slices.Collect(maps.Keys(h.tokens))
	h.mu.RUnlock()
	if len(tokens) == 0 {
		return
	}
	var revoked []contracts.TokenID
	if err := inTurn(h.closing, h.checks, func(ctx context.Context) (err error) {
		revoked, err = h.Revoked(ctx, tokens)
		return err
	}); err != nil {
		h.Log.Debug("the subscribers' tokens could not be checked", "error", err)
		return
	}
	problem := contracts.Problemf(contracts.CodeUnauthenticated, "this token is no longer valid; make another with `foundry token create`")
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, token := range revoked {
		for c := range h.tokens[token] {
			h.running.Go(func() { c.turnAway(problem) })
		}
	}
}
