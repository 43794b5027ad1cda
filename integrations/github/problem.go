package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/outbound"
)

// maxQuoteLength bounds another system's words in a message, in characters.
const maxQuoteLength = 600

// appTokens matches the tokens of installations and of people, and JWTs.
var appTokens = regexp.MustCompile(`\b(gh[sur]_|eyJ)[\w.-]+`)

var (
	errStrangeAnswer = errors.New("the answer lacks what GitHub always sends")
	errEndlessList   = errors.New("the list does not end")
)

// Error is the problem of a call that failed.
type Error struct {
	*contracts.Problem
	// Refused says that Foundry may not see or do this, or that it does not exist. Asking again soon will not help.
	Refused bool
	// RetryAt is the end of the rate limit that the call met, if it met one.
	RetryAt time.Time
	// Silent says that no answer came in time.
	Silent bool
	// passing says that GitHub is down, slow or limits the rate.
	passing bool
}

// Outage implements the interface of package outage.
func (e *Error) Outage() (wait time.Duration, is bool) {
	return max(time.Until(e.RetryAt), 0), e.passing
}

// isOutage reports whether a request's error is one.
func isOutage(err error) bool {
	if retried, ok := errors.AsType[retriedError](err); ok {
		err = retried.error
	}
	_, limited := errors.AsType[rateLimited](err)
	return limited || isPassing(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errUnsettled)
}

func (e *Error) Unwrap() error { return e.Problem }

// IsRefused reports whether err is an [*Error] that is Refused.
func IsRefused(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Refused
}

func refusal(code contracts.Code, format string, args ...any) error {
	return &Error{Problem: contracts.Problemf(code, format, args...), Refused: true}
}

// appError is the error of a request that was made as the App, for which the advice is another.
type appError struct{ error }

func (e appError) Unwrap() error { return e.error }

// explain turns a request's error, if there is one, into a problem for the
// user. The action completes "Cannot …", as in "read acme/api".
func (c *Client) explain(err error, action string) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ours := errors.AsType[cacheError](err); ours {
		return fmt.Errorf("%s: %w", action, err)
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: %w", action, context.Canceled)
	}
	code, cause := c.diagnose(err)
	limit, _ := errors.AsType[rateLimited](err)
	problem := &Error{Problem: contracts.Problemf(code, "Cannot %s: %s", action, cause), Refused: isRefusal(err), RetryAt: limit.until, passing: isOutage(err)}
	problem.Silent = errors.Is(err, context.DeadlineExceeded)
	if problem.passing {
		problem.Status, problem.Title = http.StatusServiceUnavailable, http.StatusText(http.StatusServiceUnavailable)
	}
	return problem
}

// diagnose returns the cause of an error with the next step.
func (c *Client) diagnose(err error) (contracts.Code, string) {
	if limit, ok := errors.AsType[rateLimited](err); ok {
		return contracts.CodeUpstream, limit.Error()
	}
	if errors.Is(err, errUnsettled) || errors.Is(err, errExpiredOnArrival) {
		return contracts.CodeUpstream, err.Error() + ". Try again."
	}
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		if _, asApp := errors.AsType[appError](err); asApp {
			return c.diagnoseRefusal(refusal, appAdvice)
		}
		return c.diagnoseRefusal(refusal, tokenAdvice)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return contracts.CodeUpstream, fmt.Sprintf("GitHub at %s did not answer in time. Try again.", c.URL())
	}
	if failure, ok := errors.AsType[*url.Error](err); ok && outbound.IsUntrusted(err) {
		return contracts.CodeUpstream, fmt.Sprintf("GitHub at %s is not trusted (%s). %s", c.URL(), c.quote(failure.Err.Error()), outbound.TrustAdvice)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return contracts.CodeUpstream, fmt.Sprintf(
			"GitHub at %s is unreachable (%s). Check the network, HTTPS_PROXY and FOUNDRY_GITHUB_URL.",
			c.URL(), c.quote(failure.Err.Error()))
	}
	if isUndecodable(err) {
		return contracts.CodeUpstream, c.describeStranger("its answer is not GitHub's JSON")
	}
	return contracts.CodeUpstream, fmt.Sprintf("GitHub's answer could not be read (%s). Try again.", c.quote(err.Error()))
}

// ifSaved begins the advice for an App whose credentials GitHub does not take. The variables that hold them complete it.
const ifSaved = "If the App was created in the web app's settings, remove it there and create another; otherwise check "

// advice is the next step after each of the refusals that depend on the credential.
type advice struct{ unauthorized, forbidden, notFound string }

var (
	tokenAdvice = advice{
		unauthorized: "GitHub rejected the token (%s). It is wrong, expired or revoked: " +
			"save a valid one in the web app's settings, or set GITHUB_TOKEN to it and restart the server.",
		forbidden: "Check that the token (GITHUB_TOKEN, or that in the web app's settings) may write the repository's contents and pull requests.",
		notFound:  "Check the name, and that the token (GITHUB_TOKEN, or that in the web app's settings) has access to it if it is private.",
	}
	appAdvice = advice{
		unauthorized: "GitHub rejected the App (%s). Check this machine's clock. " + ifSaved + "FOUNDRY_GITHUB_APP_ID and FOUNDRY_GITHUB_APP_KEY_FILE.",
		forbidden:    "Check that the GitHub App's installation is not suspended, and may write contents and pull requests, and read checks, statuses and members.",
		notFound:     "Check the name, and that the GitHub App's installation has been given it.",
	}
)

func (c *Client) diagnoseRefusal(refusal *gogithub.ErrorResponse, next advice) (contracts.Code, string) {
	status, words := refusal.Response.StatusCode, c.quote(wordsOf(refusal))
	switch {
	case status >= http.StatusInternalServerError:
		return contracts.CodeUpstream, fmt.Sprintf("GitHub at %s is failing (HTTP %d). Try again later.", c.URL(), status)
	case status < http.StatusBadRequest:
		return contracts.CodeUpstream, c.describeStranger(c.describeRedirect(refusal.Response))
	case refusal.Message == "":
		return contracts.CodeUpstream, c.describeStranger(fmt.Sprintf("its HTTP %d has no error of GitHub's", status))
	case status == http.StatusUnauthorized:
		return contracts.CodeUpstream, fmt.Sprintf(next.unauthorized, words)
	case status == http.StatusForbidden && refusal.Response.Header.Get("X-GitHub-SSO") != "":
		return contracts.CodeUpstream, fmt.Sprintf(
			"the organization requires single sign-on (%s). Authorize the token for it at %s/settings/tokens.", words, c.URL())
	case status == http.StatusForbidden:
		return contracts.CodeUpstream, fmt.Sprintf("GitHub denied permission (%s). %s", words, next.forbidden)
	case status == http.StatusUnprocessableEntity && strings.Contains(words, "permissions requested"):
		return contracts.CodeUpstream, fmt.Sprintf("GitHub refused (%s). Give the GitHub App's installation write access to Contents.", words)
	case status == http.StatusNotFound && strings.Contains(words, "Integration not found"):
		return contracts.CodeUpstream, fmt.Sprintf(next.unauthorized, words)
	case status == http.StatusNotFound:
		return contracts.CodeNotFound, "it was not found on GitHub. " + next.notFound
	default:
		return contracts.CodeUpstream, fmt.Sprintf("GitHub refused (%s). Put that right and try again.", words)
	}
}

func (c *Client) describeStranger(evidence string) string {
	return fmt.Sprintf("%s does not answer as a GitHub does (%s). Check FOUNDRY_GITHUB_URL and HTTPS_PROXY.", c.URL(), evidence)
}

// describeRedirect names only the origin, since a sign-in page's address may hold a secret.
func (c *Client) describeRedirect(response *http.Response) string {
	target, err := response.Location()
	if err != nil {
		return fmt.Sprintf("HTTP %d", response.StatusCode)
	}
	return c.quote("it redirects to " + target.Scheme + "://" + target.Host)
}

// hiding returns a client for one exchange, whose messages leave out the secrets that are sent in it.
func (c *Client) hiding(secrets ...string) *Client {
	return &Client{shared: c.shared, reserve: c.reserve, hidden: slices.Concat(c.hidden, secrets)}
}

// quote makes another system's words fit for a message: one bounded line without a token.
func (c *Client) quote(words string) string {
	for _, token := range slices.Concat(c.keyring.Load().tokens, c.hidden) {
		if token != "" {
			words = strings.ReplaceAll(words, token, "[token]")
		}
	}
	words = appTokens.ReplaceAllString(words, "[token]")
	return fmt.Sprintf("%.*s", maxQuoteLength, strings.TrimSuffix(strings.Join(strings.Fields(words), " "), "."))
}

// wordsOf returns GitHub's message with each of its reasons.
func wordsOf(refusal *gogithub.ErrorResponse) string {
	if len(refusal.Errors) == 0 {
		return refusal.Message
	}
	reasons := make([]string, len(refusal.Errors))
	for i, reason := range refusal.Errors {
		reasons[i] = cmp.Or(reason.Message, cmp.Or(reason.Field, reason.Resource)+" is "+strings.TrimSuffix(reason.Code, "_field"))
	}
	return refusal.Message + ": " + strings.Join(reasons, "; ")
}

func isUndecodable(err error) bool {
	_, syntax := errors.AsType[*json.SyntaxError](err)
	_, shape := errors.AsType[*json.UnmarshalTypeError](err)
	_, date := errors.AsType[*time.ParseError](err)
	return syntax || shape || date || errors.Is(err, errStrangeAnswer)
}
