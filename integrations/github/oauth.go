package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"golang.org/x/oauth2"

	"github.com/foundry-agents/foundry/contracts"
)

// The failures of [Client.Refresh] after which it is known what has become of the refresh token.
var (
	ErrRevoked = errors.New("GitHub no longer takes the refresh token")
	ErrNotSent = errors.New("the refresh token was not sent")
)

// Person is a user of GitHub, with what their commits are to say.
type Person struct {
	ID    int64
	Login string
	Identity
}

// SignsIn reports whether the client has what it takes to sign people in.
func (c *Client) SignsIn() bool {
	keys := c.keyring.Load()
	return keys.app != nil && keys.clientID != "" && keys.clientSecret != ""
}

func (c *Client) oauth(callback string) *oauth2.Config {
	keys := c.keyring.Load()
	return &oauth2.Config{
		ClientID: keys.clientID, ClientSecret: keys.clientSecret, RedirectURL: callback,
		// Left to find out the style, the library would send a refused request a second time.
		Endpoint: oauth2.Endpoint{AuthURL: c.URL() + "/login/oauth/authorize", TokenURL: c.URL() + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams},
	}
}

// oauthContext has the library use our transport and deadline, and follow no redirect.
func (c *Client) oauthContext(ctx context.Context) (context.Context, context.CancelFunc) {
	client := &http.Client{Transport: c.http.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return context.WithTimeout(context.WithValue(ctx, oauth2.HTTPClient, client), c.timeout)
}

// AuthorizeURL returns the page where a person signs in, and the verifier that [Client.SignIn] needs.
func (c *Client) AuthorizeURL(callback, state string) (page, verifier string) {
	verifier = oauth2.GenerateVerifier()
	return c.oauth(callback).AuthCodeURL(state, oauth2.S256ChallengeOption(verifier)), verifier
}

// SignIn exchanges the code that a person has brought back, and finds out who they are.
func (c *Client) SignIn(ctx context.Context, callback, code, verifier string) (Person, Grant, error) {
	c = c.hiding(c.keyring.Load().clientSecret, verifier, code)
	ctx, cancel := c.oauthContext(ctx)
	defer cancel()
	token, err := c.oauth(callback).Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return Person{}, Grant{}, c.explainOAuth(err, "exchange the code of a sign-in")
	}
	user, err := get[userJSON](ctx, c, request{via: &credential{token: token.AccessToken}, path: "user"})
	if err == nil && (user.ID == 0 || user.Login == "") {
		err = errStrangeAnswer
	}
	return Person{ID: user.ID, Login: user.Login, Identity: c.identityOf(user)}, grantOf(token), c.explain(err, "find out who is signing in")
}

// Refresh spends a grant on the next one. It sends the refresh token once at most.
func (c *Client) Refresh(ctx context.Context, grant Grant) (Grant, error) {
	if !c.SignsIn() {
		return Grant{}, fmt.Errorf("%w: the server lacks the App's client id and secret", ErrNotSent)
	}
	ctx, cancel := c.oauthContext(ctx)
	defer cancel()
	c = c.hiding(c.keyring.Load().clientSecret, grant.RefreshToken)
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	token, err := c.oauth("").TokenSource(ctx, &oauth2.Token{RefreshToken: grant.RefreshToken}).Token()
	if err == nil {
		return grantOf(token), nil
	}
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.ErrorCode == "bad_refresh_token" {
		return Grant{}, ErrRevoked
	}
	if err = c.explainOAuth(err, "refresh a person's token"); !connected.Load() {
		err = fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	return Grant{}, err
}

func grantOf(token *oauth2.Token) Grant {
	return Grant{Token: token.AccessToken, RefreshToken: token.RefreshToken, ExpiresAt: token.Expiry}
}

// explainOAuth leaves out the body of an answer, which the library's error would quote.
func (c *Client) explainOAuth(err error, action string) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return c.explain(err, action)
	case refused.ErrorCode == "incorrect_client_credentials":
		return refusal(contracts.CodeNotConfigured,
			"Cannot %s: GitHub does not accept the App's client id and secret. "+ifSaved+"FOUNDRY_GITHUB_CLIENT_ID and FOUNDRY_GITHUB_CLIENT_SECRET.", action)
	default:
		return refusal(contracts.CodeUpstream, "Cannot %s: GitHub answered %s.", action, c.quote(cmp.Or(refused.ErrorCode, refused.Response.Status)))
	}
}
