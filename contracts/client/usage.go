package client

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// UsageQuery selects and groups usage. The zero value adds up this month, in all that the caller sees.
type UsageQuery struct {
	// Organization is a login or an id, and Repository an id, a name or a URL.
	Organization string
	Repository   string
	Task         contracts.TaskID
	// From and To are the first and the last day in UTC, as YYYY-MM-DD.
	From, To string
	By       []contracts.UsageDimension
}

// Usage adds up what requests to models have used.
func (c *Client) Usage(ctx context.Context, query UsageQuery) (contracts.UsageReport, error) {
	by := make([]string, len(query.By))
	for i, dimension := range query.By {
		by[i] = string(dimension)
	}
	values := url.Values{
		"organization": {query.Organization}, "repository": {query.Repository}, "task": {string(query.Task)},
		"from": {query.From}, "to": {query.To}, "by": {strings.Join(by, ",")},
	}
	maps.DeleteFunc(values, func(_ string, value []string) bool { return value[0] == "" })
	return call[contracts.UsageReport](ctx, c, http.MethodGet, "/v1/usage?"+values.Encode(), nil)
}

// Budgets lists the budgets of an organization, which is named by its id or login.
func (c *Client) Budgets(ctx context.Context, organization string) (contracts.BudgetList, error) {
	return call[contracts.BudgetList](ctx, c, http.MethodGet, pathOf("/v1/organizations/%s/budgets", organization), nil)
}

// BudgetRef names a budget.
type BudgetRef struct {
	// Organization is a login or an id. One task's budget needs none.
	Organization string
	Scope        contracts.BudgetScope
	// Subject is a task's id, or a person's login or id. It is empty for a default, and for the organization.
	Subject string
}

func (r BudgetRef) path() string {
	organization := pathOf("/v1/organizations/%s", r.Organization)
	switch {
	case r.Subject != "" && r.Scope == contracts.BudgetTask:
		return pathOf("/v1/tasks/%s/budget", r.Subject)
	case r.Subject != "" && r.Scope == contracts.BudgetPerson:
		return organization + pathOf("/members/%s/budget", r.Subject)
	default:
		return organization + pathOf("/budgets/%s", r.Scope)
	}
}

// SetBudget sets or changes a limit.
func (c *Client) SetBudget(ctx context.Context, ref BudgetRef, limit contracts.Micros) (contracts.Budget, error) {
	return call[contracts.Budget](ctx, c, http.MethodPut, ref.path(), contracts.SetBudgetRequest{LimitMicros: limit})
}

// ClearBudget removes a limit, if there is one.
func (c *Client) ClearBudget(ctx context.Context, ref BudgetRef) error {
	return c.do(ctx, http.MethodDelete, ref.path())
}
