package github

import (
	"errors"
	"net/http"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// The next step for a credential that may not use issues. The same routes serve pull requests, so both are named.
const (
	tokenIssuesAdvice = "Give the token (GITHUB_TOKEN, or that in the web app's settings) write access to the repository's Issues, beside Pull requests."
	appIssuesAdvice   = "Give the GitHub App write access to Issues, beside Pull requests, and accept the new permission in its installation."
)

// explainIssues is [Client.explain] for a request that may need the Issues permission.
func (c *Client) explainIssues(err error, action string) error {
	words, _ := refusedWith(err, http.StatusForbidden)
	if !strings.HasPrefix(words, "Resource not accessible") {
		return c.explain(err, action)
	}
	next := tokenIssuesAdvice
	if _, asApp := errors.AsType[appError](err); asApp {
		next = appIssuesAdvice
	}
	return refusal(contracts.CodeUpstream, "Cannot %s: GitHub denied permission (%s). %s", action, c.quote(words), next)
}
