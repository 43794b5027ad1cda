package github

import (
	"context"
	"crypto/rsa"
	"net/http"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// Credentials say as whom a client talks to GitHub.
type Credentials struct {
	// Token is a personal access token.
	Token string
	// AppID and AppKey are those of a GitHub App.
	AppID  int64
	AppKey *rsa.PrivateKey
	// ClientID and ClientSecret are the App's, and sign people in.
	ClientID, ClientSecret string
}

// Equal compares the App's keys by their values.
func (c Credentials) Equal(other Credentials) bool {
	if c.AppKey != nil && other.AppKey != nil && c.AppKey.Equal(other.AppKey) {
		c.AppKey = other.AppKey
	}
	return c == other
}

// keyring is what a client has made of its [Credentials]. It is replaced whole, and never changed.
type keyring struct {
	personal *credential // nil without a token
	app      *app        // nil without an App

	clientID, clientSecret string
	// tokens are all the personal ones so far, since the answer to a request may come after its token has been replaced.
	tokens []string
}

// Use replaces the credentials, also for every client from [Client.Leaving]. A request that is
// under way ends with the old ones. What stays the same keeps its quota and its installation tokens.
func (c *Client) Use(credentials Credentials) {
	old := c.keyring.Load()
	next := keyring{tokens: old.tokens, clientID: credentials.ClientID, clientSecret: credentials.ClientSecret}
	switch token := strings.TrimSpace(credentials.Token); {
	case token == "":
	case old.personal != nil && old.personal.token == token:
		next.personal = old.personal
	default:
		next.personal, next.tokens = &credential{token: token}, append(slices.Clip(old.tokens), token)
	}
	switch key := credentials.AppKey; {
	case key == nil:
	case old.app != nil && old.app.id == credentials.AppID && old.app.key.Equal(key):
		next.app = old.app
	default:
		next.app = newApp(&Client{shared: c.shared}, credentials.AppID, key)
	}
	c.keyring.Store(&next)
}

// Check reports whether the client has a credential to work with. It does not ask GitHub.
func (c *Client) Check() error {
	_, err := c.usable()
	return err
}

func (c *Client) usable() (*keyring, error) {
	switch keys := c.keyring.Load(); {
	case keys.personal == nil && keys.app == nil:
		return nil, refusal(contracts.CodeNotConfigured,
			"Foundry has no GitHub token. Create one at %s/settings/tokens that can write contents, pull requests and issues. "+
				"Save it in the web app's settings (`foundry open`), or set GITHUB_TOKEN to it and restart the server.", c.URL())
	case keys.personal != nil && strings.ContainsFunc(keys.personal.token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, refusal(contracts.CodeNotConfigured,
			"The GitHub token holds a space or another character that no token has. "+
				"Set GITHUB_TOKEN to the token alone, and restart the server.")
	default:
		return keys, nil
	}
}

// TryToken asks GitHub whose a personal token is, and leaves the client's credentials as they are.
// It refuses a classic token that lacks the scope repo. What a fine-grained one may do, GitHub does not say.
func (c *Client) TryToken(ctx context.Context, token string) (login string, _ error) {
	trial := &Client{shared: &shared{site: c.site, http: c.http, timeout: c.timeout, retryPause: c.retryPause, requests: c.requests}}
	trial.keyring.Store(&keyring{})
	trial.Use(Credentials{Token: token})
	keys, err := trial.usable()
	if err != nil {
		return "", err
	}
	user, response, err := persist[accountJSON](ctx, trial, request{via: keys.personal, path: "user"})
	if err == nil && user.Login == "" {
		err = errStrangeAnswer
	}
	switch {
	case statusOf(err) == http.StatusUnauthorized:
		return "", refusal(contracts.CodeInvalid,
			"GitHub does not accept this token. It is wrong, expired or revoked: copy it again, or create one at %s/settings/tokens.", c.URL())
	case err != nil:
		return "", trial.explain(err, "check the token")
	case lacksRepoScope(token, response.Header):
		return "", refusal(contracts.CodeInvalid,
			"This token of %s lacks the scope repo, without which Foundry cannot push. Add it at %s/settings/tokens.", trial.quote(user.Login), c.URL())
	}
	return user.Login, nil
}

func lacksRepoScope(token string, header http.Header) bool {
	scopes, isClassic := scopesOf(token, header)
	return isClassic && !slices.Contains(scopes, "repo")
}

// scopesOf knows a classic token with no scope at all by its prefix, since other kinds may get an empty list too.
func scopesOf(token string, header http.Header) (scopes []string, isClassic bool) {
	listed := header.Values("X-OAuth-Scopes")
	scopes = strings.FieldsFunc(strings.Join(listed, ","), func(r rune) bool { return r == ',' || r == ' ' })
	return scopes, len(scopes) > 0 || len(listed) > 0 && strings.HasPrefix(token, "ghp_")
}

func (c *Client) app() (*app, error) {
	if a := c.keyring.Load().app; a != nil {
		return a, nil
	}
	return nil, refusal(contracts.CodeNotConfigured, "Foundry has no GitHub App. Create one in the web app's settings (`foundry open`).")
}
