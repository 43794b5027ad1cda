package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
)

// Branches returns every branch of a repository, once each.
func (c *Client) Branches(ctx context.Context, name Name) ([]contracts.Branch, error) {
	listed, err := readAll(ctx, c, func(page int) request[[]*gogithub.Branch] {
		options := &gogithub.BranchListOptions{ListOptions: gogithub.ListOptions{Page: page, PerPage: pageSize}}
		return func(ctx context.Context) ([]*gogithub.Branch, *gogithub.Response, error) {
			return c.api.Repositories.ListBranches(ctx, name.Owner, name.Repository, options)
		}
	})
	if err != nil {
		return nil, c.explain(err, "list the branches of "+name.String())
	}
	listed = distinct(listed, (*gogithub.Branch).GetName)
	branches := make([]contracts.Branch, len(listed))
	for i, branch := range listed {
		branches[i] = contracts.Branch{Name: branch.GetName(), SHA: branch.GetCommit().GetSHA()}
	}
	return branches, nil
}

// BranchTip returns the commit of the branch with exactly this name, or "" if
// the repository has no such branch or no commits at all.
func (c *Client) BranchTip(ctx context.Context, name Name, branch string) (sha string, err error) {
	escaped, ok := escapePath(branch)
	if !ok {
		return "", c.Check()
	}
	// Of the three routes to a branch, git/refs matches by prefix and branches follows a rename.
	ref, err := get[gogithub.Reference](ctx, c, name.route()+"/git/ref/heads/"+escaped)
	if _, missing := refusedWith(err, http.StatusNotFound); missing {
		return "", c.confirmAccess(ctx, name)
	}
	if _, empty := refusedWith(err, http.StatusConflict); empty {
		return "", nil
	}
	if err != nil {
		return "", c.explain(err, fmt.Sprintf("read the branch %s of %s", branch, name))
	}
	if ref.GetRef() != "refs/heads/"+branch {
		return "", nil
	}
	return ref.GetObject().GetSHA(), nil
}

// Contains reports whether a commit is tip or one of its ancestors. One that GitHub does not have is not.
func (c *Client) Contains(ctx context.Context, name Name, tip, commit string) (bool, error) {
	if tip == "" || commit == "" || tip == commit {
		return tip != "" && tip == commit, nil
	}
	route := fmt.Sprintf("%s/compare/%s...%s?per_page=1", name.route(), url.PathEscape(commit), url.PathEscape(tip))
	comparison, err := get[struct{ Status string }](ctx, c, route)
	if _, missing := refusedWith(err, http.StatusNotFound); missing {
		return false, c.confirmAccess(ctx, name)
	}
	if err != nil {
		return false, c.explain(err, "compare two commits of "+name.String())
	}
	return comparison.Status == "ahead" || comparison.Status == "identical", nil
}
