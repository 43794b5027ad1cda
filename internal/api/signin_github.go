package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/access"
	"github.com/foundry-agents/foundry/internal/grant"
)

// These are public. GitHub sends browsers to the last two, and so without the session's cookie.
const (
	signInMethodsPath = "/v1/sign-in-methods"
	githubSignInPath  = "/v1/github/sign-in"
	callbackPath      = "/v1/github/callback"
	installedPath     = "/v1/github/installed"
)

const (
	attemptLifetime = 15 * time.Minute
	attemptPlace    = "sign-in attempt"
	// maxNextBytes keeps the attempt within what a cookie holds.
	maxNextBytes = 1024
)

// refusal is why a sign-in has failed, as the sign-in page is told.
type refusal string

const (
	refusedStale     refusal = "stale"
	refusedCancelled refusal = "cancelled"
	refusedStranger  refusal = "stranger"
	refusedFailed    refusal = "failed"
	refusedOff       refusal = "unavailable"
)

func (r refusal) Error() string { return string(r) }

// attempt is a sign-in whose browser is at GitHub.
type attempt struct{ State, Verifier, Next string }

func (a *api) signInMethods(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	methods := contracts.SignInMethods{GitHub: a.GitHub.SignsIn()}
	if a.PublicURL != nil {
		methods.PublicURL = a.outside(r).String()
	}
	_ = json.NewEncoder(w).Encode(methods)
}

// attemptCookie is Lax, since it has to come back with GitHub's redirect. An empty value removes it.
func (a *api) attemptCookie(r *http.Request, value string) *http.Cookie {
	cookie := a.cookie(r, value, time.Now().Add(attemptLifetime))
	cookie.Name, cookie.Path, cookie.SameSite = strings.Replace(cookie.Name, cookiePrefix, "foundry_attempt_", 1), callbackPath, http.SameSiteLaxMode
	if value == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

func (a *api) beginSignIn(w http.ResponseWriter, r *http.Request) {
	begun := attempt{State: rand.Text(), Next: localPath(r.URL.Query().Get("next"))}
	if len(begun.Next) > maxNextBytes {
		begun.Next = "/"
	}
	if !a.GitHub.SignsIn() {
		refuse(w, refusedOff, begun.Next)
		return
	}
	var page string
	page, begun.Verifier = a.GitHub.AuthorizeURL(a.outside(r).String()+callbackPath, begun.State)
	sealed, err := sealTicket(a.Key, begun, attemptLifetime, attemptPlace)
	if err != nil {
		a.writeProblem(w, r, err)
		return
	}
	http.SetCookie(w, a.attemptCookie(r, sealed))
	seeOther(w, page)
}

// finishSignIn ends at the web app, whose files need no cookie. Its own requests are of this site, and have it.
func (a *api) finishSignIn(w http.ResponseWriter, r *http.Request) {
	begun, found := a.attemptOf(r)
	if !found {
		refuse(w, refusedStale, "/")
		return
	}
	http.SetCookie(w, a.attemptCookie(r, ""))
	token := access.NewToken()
	expires, err := a.letIn(r, begun, token)
	if err == nil {
		http.SetCookie(w, a.cookie(r, token, expires))
		seeOther(w, begun.Next)
		return
	}
	reason, meant := errors.AsType[refusal](err)
	if !meant {
		reason = refusedFailed
		a.Log.WarnContext(r.Context(), "a sign-in with GitHub failed", "error", err)
	}
	refuse(w, reason, begun.Next)
}

// attemptOf finds the attempt of this browser that the request's state belongs to.
func (a *api) attemptOf(r *http.Request) (_ attempt, found bool) {
	for _, cookie := range r.CookiesNamed(a.attemptCookie(r, "").Name) {
		if begun, valid := openTicket[attempt](a.Key, cookie.Value, attemptPlace); valid && begun.State == r.URL.Query().Get("state") {
			return begun, true
		}
	}
	return attempt{}, false
}

// letIn asks GitHub only who the person is. Whether they are a member comes from the mirror.
func (a *api) letIn(r *http.Request, begun attempt, token string) (expires time.Time, _ error) {
	ctx, query := r.Context(), r.URL.Query()
	if query.Get("error") == "access_denied" {
		return expires, refusedCancelled
	}
	person, granted, err := a.GitHub.SignIn(ctx, a.outside(r).String()+callbackPath, query.Get("code"), begun.Verifier)
	if err != nil {
		return expires, err
	}
	organizations, err := a.guard.OrganizationsOf(ctx, message.UserID(person.ID))
	if err != nil {
		return expires, err
	}
	if len(organizations) == 0 {
		// They may have joined since the members were read.
		if err := a.tell(ctx, kernel.Origin{}, message.RefreshAdmitted{}); err != nil {
			return expires, err
		}
		return expires, refusedStranger
	}
	return a.storePerson(ctx, person, granted, organizations, token)
}

func (a *api) storePerson(ctx context.Context, person github.Person, granted github.Grant, organizations []contracts.OrganizationID, token string) (time.Time, error) {
	user := message.UserID(person.ID)
	sealed, err := grant.Seal(&a.Key, user, granted)
	if err != nil {
		return time.Time{}, err
	}
	return ask(ctx, a, kernel.Origin{By: contracts.Author{UserID: user}, Settle: true}, message.SignInWithGitHub{
		UserID: user, Login: person.Login, Name: person.Name, Email: person.Email, Grant: sealed, TokenHash: access.Hash(token), Organizations: organizations,
	})
}

func refuse(w http.ResponseWriter, reason refusal, next string) {
	query := url.Values{"signIn": {string(reason)}}
	if next != "/" {
		query.Set("next", next)
	}
	seeOther(w, "/?"+query.Encode())
}

// seeOther leaves the address as it is, which [http.Redirect] does not.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}
