package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// TokenFacts is what GitHub says of the personal token.
type TokenFacts struct {
	// Login is empty for a token that has no user, such as that of a workflow run.
	Login string
	// Scopes are those of a Classic one. What a fine-grained one may do, GitHub does not say.
	Classic bool
	Scopes  []string
	// ExpiresAt is zero if GitHub does not tell.
	ExpiresAt time.Time
	Quota     contracts.Quota
	// ClockAhead is how far GitHub's clock is ahead of this machine's. A few seconds count as none.
	ClockAhead time.Duration
}

// InspectToken asks GitHub about the personal token.
func (c *Client) InspectToken(ctx context.Context) (TokenFacts, error) {
	keys, err := c.usable()
	if err != nil {
		return TokenFacts{}, err
	}
	if keys.personal == nil {
		return TokenFacts{}, refusal(contracts.CodeNotConfigured, "Foundry has no GitHub token. Save one in the web app's settings (`foundry open`).")
	}
	user, response, err := persist[accountJSON](ctx, c, request{via: keys.personal, path: "user"})
	if words, _ := refusedWith(err, http.StatusForbidden); strings.Contains(words, "not accessible by integration") {
		err = nil
	} else if err == nil && user.Login == "" {
		err = errStrangeAnswer
	}
	if err != nil {
		return TokenFacts{}, c.explain(err, "check the token")
	}
	facts := TokenFacts{
		Login: user.Login, ClockAhead: clockAhead(response.Header),
		Quota: contracts.Quota{Limit: response.Rate.Limit, Remaining: response.Rate.Remaining, ResetsAt: response.Rate.Reset.UTC()},
	}
	facts.Scopes, facts.Classic = scopesOf(keys.personal.token, response.Header)
	// GitHub has been seen to give the present moment as the expiry of a fine-grained token.
	if expiry := response.TokenExpiration.Time; time.Until(expiry)-facts.ClockAhead > time.Minute {
		facts.ExpiresAt = expiry
	}
	return facts, nil
}

// AppFacts is what GitHub says of the App.
type AppFacts struct {
	App
	// SettingsURL is the page on which its owner changes it.
	SettingsURL   string
	Installations []InstallationFacts
	ClockAhead    time.Duration
}

// InstallationFacts compares an installation with what Foundry uses.
type InstallationFacts struct {
	Account
	// URL is the page on which the account's owner changes it.
	URL string
	// Lacks are in the order of [Permissions].
	Lacks []Permission
	// Unsubscribed are the events that it would not send to a webhook.
	Unsubscribed []string
	// Workflows says that it may change .github/workflows.
	Workflows bool
}

// InspectApp asks GitHub about the App and its installations.
func (c *Client) InspectApp(ctx context.Context) (AppFacts, error) {
	a, err := c.app()
	if err != nil {
		return AppFacts{}, err
	}
	type sluggedJSON struct {
		appJSON
		Slug string `json:"slug"`
	}
	described, err := get[sluggedJSON](ctx, c, request{via: a.itself, path: "app"})
	if err != nil {
		return AppFacts{}, c.explain(err, "read the GitHub App")
	}
	listed, err := pollAll(ctx, c, request{via: a.itself, path: "app/installations"}, plainPage[grantedJSON])
	if err != nil {
		return AppFacts{}, c.explain(err, "list the GitHub App's installations")
	}
	facts := AppFacts{App: described.plain(), SettingsURL: c.URL(), ClockAhead: time.Duration(a.clockAhead.Load())}
	if !facts.Owner.User {
		facts.SettingsURL += "/organizations/" + url.PathEscape(facts.Owner.Login)
	}
	facts.SettingsURL += "/settings/apps/" + url.PathEscape(described.Slug)
	for _, i := range listed {
		// An enterprise has no login and no repositories.
		if i.Account.Login != "" {
			facts.Installations = append(facts.Installations, i.plain())
		}
	}
	return facts, nil
}

// grantedJSON is an installation with all that it has been granted.
type grantedJSON struct {
	ID          int64             `json:"id"`
	Account     accountJSON       `json:"account"`
	HTMLURL     string            `json:"html_url"`
	SuspendedAt string            `json:"suspended_at"`
	Permissions map[string]string `json:"permissions"`
	Events      []string          `json:"events"`
}

// ofOrganizations are the events that take the permission members, which a user's account does not have.
var ofOrganizations = []string{"member", "membership", "organization", "team", "team_add"}

func (i grantedJSON) plain() InstallationFacts {
	facts := InstallationFacts{
		Account: i.Account.plain(contracts.Installation{ID: i.ID, Suspended: i.SuspendedAt != ""}), URL: i.HTMLURL, Workflows: i.Permissions["workflows"] == "write",
	}
	for _, needed := range Permissions {
		if level := i.Permissions[needed.key]; level != needed.Level && level != "write" && (needed.key != "members" || !facts.User) {
			facts.Lacks = append(facts.Lacks, needed)
		}
	}
	facts.Unsubscribed = slices.DeleteFunc(subscriptions(), func(event string) bool {
		return slices.Contains(i.Events, event) || facts.User && slices.Contains(ofOrganizations, event)
	})
	return facts
}

// subscriptions returns the events that the App has to ask for.
func subscriptions() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(events)), func(event string) bool { return slices.Contains(unasked, event) })
}

// TryPush asks git whether the personal token may push to a repository, and pushes nothing. The API would
// tell only what the token's user may do. It passes where the App is used, whose permissions are known.
func (c *Client) TryPush(ctx context.Context, name Name) error {
	via := c.keyring.Load().credentialFor(name.Owner)
	if via == nil || via.token == "" {
		return nil
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, c.GitURL(name)+"/info/refs?service=git-receive-pack", nil)
	if err != nil {
		return err
	}
	r.Header.Set("Authorization", gitAuthorization(via.token))
	// A round trip follows no redirect, and so takes the token nowhere else.
	response, err := c.http.Transport.RoundTrip(r)
	if err != nil {
		return c.explain(&url.Error{Op: r.Method, URL: c.URL(), Err: cmp.Or(ctx.Err(), err)}, "reach "+name.String()+" with git")
	}
	defer response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusOK:
		return nil
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return refusal(contracts.CodeUpstream, "The token may not push to %s (HTTP %d). Give its user write access to the repository; "+
			"a fine-grained token also needs the repository, with write access to Contents, at %s/settings/tokens.", name, status, c.URL())
	default:
		return &Error{Problem: contracts.Problemf(contracts.CodeUpstream, "Cannot reach %s with git: %s", name, c.describeStranger(fmt.Sprint("HTTP ", status)))}
	}
}
