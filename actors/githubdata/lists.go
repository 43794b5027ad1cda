package githubdata

import (
	"context"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/table"
)

var (
	branches     = table.New[contracts.Branch]("github_branches", "repository_id, name")
	pullRequests = table.New[contracts.PullRequest]("github_pull_requests", "repository_id, number")
)

// A list that changes while its pages are read may name an item twice, hence DISTINCT ON.

func replaceBranches(step *kernel.Step, id contracts.RepositoryID, list []contracts.Branch) {
	names, shas := make([]string, len(list)), make([]string, len(list))
	for i, branch := range list {
		names[i], shas[i] = branch.Name, branch.SHA
	}
	step.Write(`DELETE FROM github_branches WHERE repository_id = $1 AND name NOT IN (SELECT unnest($2::text[]))`, id, names)
	step.Write(`
		INSERT INTO github_branches (repository_id, name, sha)
		SELECT DISTINCT ON (name) $1::text, name, sha FROM unnest($2::text[], $3::text[]) AS u (name, sha)
		ON CONFLICT (repository_id, name) DO UPDATE SET sha = excluded.sha WHERE github_branches.sha <> excluded.sha`,
		id, names, shas)
}

func replacePullRequests(step *kernel.Step, id contracts.RepositoryID, list []contracts.PullRequest) {
	n := len(list)
	numbers, titles, urls, states := make([]int, n), make([]string, n), make([]string, n), make([]string, n)
	for i, pull := range list {
		numbers[i], titles[i], urls[i], states[i] = pull.Number, pull.Title, pull.URL, string(pull.State)
	}
	step.Write(`DELETE FROM github_pull_requests WHERE repository_id = $1`, id)
	step.Write(`
		INSERT INTO github_pull_requests (repository_id, number, title, url, state)
		SELECT DISTINCT ON (number) $1::text, number, title, url, state
		FROM unnest($2::integer[], $3::text[], $4::text[], $5::text[]) AS u (number, title, url, state)`,
		id, numbers, titles, urls, states)
}

// Overview reads a repository with its branches and open pull requests, as they were last mirrored.
func Overview(ctx context.Context, q postgres.Querier, id contracts.RepositoryID) (overview contracts.RepositoryOverview, err error) {
	m, err := mirrors.One(ctx, q, "WHERE id = $1", id)
	if err != nil {
		return overview, err
	}
	overview.Repository = m.Repository
	if overview.Branches, err = branches.All(ctx, q, "WHERE repository_id = $1 ORDER BY name", id); err != nil {
		return overview, err
	}
	overview.PullRequests, err = pullRequests.All(ctx, q, "WHERE repository_id = $1 ORDER BY number DESC", id)
	return overview, err
}
