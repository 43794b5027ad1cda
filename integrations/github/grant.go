package github

import (
	"net/http"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// Grant lets the App act as a person. It holds credentials, and must not be logged.
type Grant struct {
	Token string
	// RefreshToken and ExpiresAt are zero if the App's tokens do not expire.
	RefreshToken string
	ExpiresAt    time.Time
}

// as has a request made in a person's name, unless the grant is zero.
func (r request) as(grant Grant) request {
	if grant.Token != "" {
		r.via = &credential{token: grant.Token}
	}
	return r
}

// explainAs is [Client.explain] for such a request, where advice on Foundry's own credentials would mislead.
func (c *Client) explainAs(grant Grant, err error, action string) error {
	status := statusOf(err)
	switch words, refused := refusedWith(err, status); {
	case grant.Token == "" || !refused:
	case status == http.StatusUnauthorized:
		return refusal(contracts.CodeConflict, "Cannot %s: GitHub no longer accepts your sign-in. Sign in with GitHub again.", action)
	case status == http.StatusForbidden || status == http.StatusNotFound:
		return refusal(contracts.CodeConflict, "Cannot %s: GitHub does not let you (%s). Ask somebody who may.", action, c.quote(words))
	}
	return c.explain(err, action)
}
