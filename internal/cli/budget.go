package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) budgetCommand() *cobra.Command {
	return group("budget", "Limit what tasks, people and the organization spend on models",
		c.inOneOrganization("list", "List the budgets, with what is spent of each", c.listBudgets),
		c.onBudget("set SCOPE DOLLARS", "Set the budget of a task, a person's month or the organization's month", c.setBudget),
		c.onBudget("clear SCOPE", "Remove a budget", c.clearBudget))
}

// onBudget returns a verb whose first argument and flags name a budget. It is run with the other arguments.
func (c *cli) onBudget(usage, summary string, run func(context.Context, *client.Client, client.BudgetRef, []string) error) *cobra.Command {
	var (
		given        []string
		person, task string
		command      *cobra.Command
	)
	command = c.inOrganization(usage, summary, func(ctx context.Context, api *client.Client, organization string) (err error) {
		ref := client.BudgetRef{Scope: contracts.BudgetScope(given[0]), Subject: cmp.Or(person, task)}
		switch ref.Scope {
		case contracts.BudgetOrganization, contracts.BudgetPerson, contracts.BudgetTask:
		default:
			return exitError{exitUsage, fmt.Errorf("the scope is organization, person or task, not %q", given[0])}
		}
		// An empty name, as from a variable that is not set, must not come to mean everybody.
		for _, scope := range []string{"person", "task"} {
			if command.Flags().Changed(scope) && (scope != given[0] || ref.Subject == "") {
				return exitError{exitUsage, fmt.Errorf("--%s names one %[1]s, and goes with the scope %[1]s", scope)}
			}
		}
		if task == "" {
			if ref.Organization, err = oneOrganization(ctx, api, organization); err != nil {
				return err
			}
		}
		return run(ctx, api, ref, given[1:])
	})
	command.Long = summary + ".\n\nSCOPE is organization, person or task. Without --person or --task, it is the default for each."
	command.PreRun = func(_ *cobra.Command, args []string) { given = args }
	command.Flags().StringVar(&person, "person", "", "the login of the one person that it is for")
	command.Flags().StringVar(&task, "task", "", "the one task that it is for")
	return command
}

func (c *cli) setBudget(ctx context.Context, api *client.Client, ref client.BudgetRef, args []string) error {
	limit, err := contracts.ParseDollars(args[0])
	if err != nil {
		return exitError{exitUsage, err}
	}
	budget, err := api.SetBudget(ctx, ref, limit)
	if err != nil {
		return err
	}
	return show(c, budget, func(b contracts.Budget) [][]string {
		return [][]string{{fmt.Sprintf("The budget of %s is %s.", budgetHolder(b), limitText(b))}}
	})
}

func (c *cli) clearBudget(ctx context.Context, api *client.Client, ref client.BudgetRef, _ []string) error {
	if err := api.ClearBudget(ctx, ref); err != nil {
		return err
	}
	return show(c, struct{}{}, func(struct{}) [][]string { return [][]string{{"The budget is cleared."}} })
}

func (c *cli) listBudgets(ctx context.Context, api *client.Client, organization string) error {
	list, err := api.Budgets(ctx, organization)
	if err != nil {
		return err
	}
	return showList(c, list.Budgets, "There are no budgets; `foundry budget set` sets one.", []string{"FOR", "LIMIT", "SPENT", "NOTE"}, func(b contracts.BudgetStatus) []string {
		if b.Use == nil {
			return []string{budgetHolder(b.Budget), limitText(b.Budget), "", ""}
		}
		var notes []string
		if b.Use.Reached {
			notes = append(notes, "reached")
		}
		if b.Inherited {
			notes = append(notes, "the default")
		}
		if b.Use.Partial {
			notes = append(notes, "without repositories that you cannot see")
		}
		return []string{budgetHolder(b.Budget), limitText(b.Budget), spendText(b.Use.CostMicros, b.Use.UnpricedTokens), strings.Join(notes, "; ")}
	})
}

func budgetHolder(b contracts.Budget) string {
	switch {
	case b.Scope == contracts.BudgetOrganization:
		return "the organization"
	case b.Subject == "":
		return "each " + string(b.Scope)
	case b.Scope == contracts.BudgetPerson:
		return b.Name
	default:
		return b.Subject
	}
}

func limitText(b contracts.Budget) string {
	if b.Scope == contracts.BudgetTask {
		return b.LimitMicros.String()
	}
	return b.LimitMicros.String() + " a month"
}
