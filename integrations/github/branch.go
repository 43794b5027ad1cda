package github

import (
	"context"
	"fmt"
	"net/http"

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
