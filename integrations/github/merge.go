package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// MergeMethods returns the methods that a repository allows, in the order of GitHub's own button.
func (c *Client) MergeMethods(ctx context.Context, name Name) (methods []contracts.MergeMethod, _ error) {
	settings, err := poll[struct {
		Merge  bool `json:"allow_merge_commit"`
		Squash bool `json:"allow_squash_merge"`
		Rebase bool `json:"allow_rebase_merge"`
	}](ctx, c, name.at(""))
	if err != nil {
		return nil, c.explain(err, "read the merge settings of "+name.String())
	}
	all := []contracts.MergeMethod{contracts.MergeCommit, contracts.MergeSquash, contracts.MergeRebase}
	for i, allowed := range []bool{settings.answer.Merge, settings.answer.Squash, settings.answer.Rebase} {
		if allowed {
			methods = append(methods, all[i])
		}
	}
	// Every repository allows one, but GitHub tells only those who can push.
	if methods == nil {
		return all, nil
	}
	return methods, nil
}

// Merge merges a pull request if its head is still that of pull: as the person
// with the grant, or as Foundry if that is zero. After an error it may be merged all the same.
func (c *Client) Merge(ctx context.Context, grant Grant, name Name, pull PullRequest, method contracts.MergeMethod) error {
	r := name.at(fmt.Sprintf("/pulls/%d/merge", pull.Number)).as(grant)
	r.method, r.body = http.MethodPut, map[string]string{"sha": pull.HeadSHA, "merge_method": string(method)}
	answer, _, err := send[struct {
		Merged bool `json:"merged"`
	}](ctx, c, r)
	action := fmt.Sprintf("merge %s#%d", name, pull.Number)
	if _, moved := refusedWith(err, http.StatusConflict); moved {
		return refusal(contracts.CodeConflict, "Cannot %s: its head has moved on from %.12s. Review the new commits, and merge again.", action, pull.HeadSHA)
	}
	if words, refused := refusedWith(err, http.StatusMethodNotAllowed); refused {
		next := "Put that right and try again; " + pull.URL + " shows what is missing."
		if strings.Contains(words, "Base branch was modified") {
			next = "Try again."
		}
		return refusal(contracts.CodeConflict, "Cannot %s: GitHub refused (%s). %s", action, c.quote(words), next)
	}
	if err == nil && !answer.Merged {
		err = errStrangeAnswer
	}
	return c.explainAs(grant, err, action)
}
