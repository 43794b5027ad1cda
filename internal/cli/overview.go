package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// These bound the tables of `repo view` without --json.
const (
	shownItems      = 30
	shownNameLength = 72
)

// viewedRepository is what `repo view --json` prints.
type viewedRepository struct {
	contracts.RepositoryOverview
	contracts.SandboxProviderChoice
}

func (c *cli) viewRepository(ctx context.Context, api *client.Client, args []string) error {
	overview, err := api.Repository(ctx, args[0])
	if err != nil {
		return err
	}
	choice, err := api.SandboxProviderOf(ctx, string(overview.ID))
	if err != nil {
		return err
	}
	if c.json {
		return printJSON(c, viewedRepository{overview, choice})
	}
	// Those that people look for come first, since the list is cut.
	rank := func(b contracts.Branch) int {
		return slices.Index([]bool{b.Name == overview.DefaultBranch, b.TaskID != "", b.PullRequest != 0, true}, true)
	}
	slices.SortStableFunc(overview.Branches, func(a, b contracts.Branch) int { return cmp.Compare(rank(a), rank(b)) })
	return c.printTables(
		append(syncedRows(overview.Repository), choiceRows(choice)...),
		cutTable(overview.Branches, []string{"BRANCH", "COMMIT", "TASK", "PR", "CHECKS"}, func(b contracts.Branch) []string {
			return []string{shortened(b.Name), fmt.Sprintf("%.8s", b.SHA), string(b.TaskID), numberOf(b.PullRequest), checksWords(b.Checks)}
		}),
		cutTable(overview.PullRequests, []string{"PR", "BRANCH", "REVIEW", "CHECKS", "TITLE"}, func(p contracts.PullRequest) []string {
			if p.HeadBranch = shortened(p.HeadBranch); p.Fork {
				p.HeadBranch += " (fork)"
			}
			if p.Draft {
				p.Title = "[draft] " + p.Title
			}
			return []string{numberOf(p.Number), p.HeadBranch, reviewWords(p.Review), checksWords(p.Checks), p.Title}
		}),
	)
}

func cutTable[T any](items []T, header []string, row func(T) []string) [][]string {
	rows := tableOf(items[:min(len(items), shownItems)], header, row)
	if more := len(items) - shownItems; more > 0 {
		rows = append(rows, []string{fmt.Sprintf("and %d more, which --json lists", more)})
	}
	return rows
}

// shortened keeps one long name from widening a whole table.
func shortened(name string) string {
	if runes := []rune(name); len(runes) > shownNameLength {
		return string(runes[:shownNameLength-1]) + "…"
	}
	return name
}

func numberOf(pull int) string {
	if pull == 0 {
		return ""
	}
	return fmt.Sprintf("#%d", pull)
}

func reviewWords(state contracts.ReviewState) string {
	return strings.ReplaceAll(string(state), "_", " ")
}

func checksWords(checks *contracts.Checks) string {
	switch {
	case checks == nil:
		return ""
	case checks.State == contracts.CheckFailure:
		return fmt.Sprintf("%d of %d failed", checks.Failed, checks.Total)
	case checks.State == contracts.CheckPending:
		return fmt.Sprintf("%d of %d pending", checks.Pending, checks.Total)
	default:
		return "passed"
	}
}

func pullState(pull contracts.PullRequest) string {
	if pull.Draft && pull.State == contracts.PullRequestOpen {
		return "draft"
	}
	return string(pull.State)
}

// pullRows names each reviewer's latest verdict, and each check that has not passed.
func pullRows(pull contracts.PullRequest) [][]string {
	reviews, said := []string{reviewWords(pull.Review)}, map[string]contracts.ReviewState{}
	for _, review := range pull.Reviews {
		if review.State != contracts.ReviewCommented || said[review.Author] == "" {
			said[review.Author] = review.State
		}
	}
	for _, author := range slices.Sorted(maps.Keys(said)) {
		reviews = append(reviews, author+": "+reviewWords(said[author]))
	}
	checks := []string{checksWords(pull.Checks)}
	if pull.Checks != nil {
		for _, check := range pull.Checks.Items {
			if check.State == contracts.CheckFailure || check.State == contracts.CheckPending {
				checks = append(checks, fmt.Sprintf("%s: %s  %s", check.Name, cmp.Or(check.Conclusion, string(check.State)), check.URL))
			}
		}
	}
	return present([][]string{
		{"Pull request", fmt.Sprintf("%s (%s)", pull.URL, pullState(pull))},
		{"Head", pull.HeadSHA},
		{"Reviews", strings.TrimSpace(strings.Join(reviews, "\n"))},
		{"Checks", strings.TrimSpace(strings.Join(checks, "\n"))},
	})
}
