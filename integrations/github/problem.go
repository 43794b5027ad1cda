package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
)

// maxQuoteLength bounds another system's words in a message, in characters.
const maxQuoteLength = 600

var (
	errStrangeAnswer = errors.New("the answer lacks what GitHub always sends")
	errEndlessList   = errors.New("the list does not end")
)

// explain turns a request's error into a problem for the user. The action
// completes "Cannot …", as in "read acme/api".
func (c *Client) explain(err error, action string) error {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		return problem
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: %w", action, context.Canceled)
	}
	code, cause := c.diagnose(err)
	return contracts.Problemf(code, "Cannot %s: %s", action, cause)
}

// diagnose returns the cause of an error with the next step.
func (c *Client) diagnose(err error) (contracts.Code, string) {
	if end, ok := rateLimitEnd(err); ok {
		return contracts.CodeUpstream, describeRateLimit(end)
	}
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return c.diagnoseRefusal(refusal)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return contracts.CodeUpstream, fmt.Sprintf("GitHub at %s did not answer in time. Try again.", c.URL())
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

func (c *Client) diagnoseRefusal(refusal *gogithub.ErrorResponse) (contracts.Code, string) {
	status, words := refusal.Response.StatusCode, c.quote(wordsOf(refusal))
	switch {
	case status >= http.StatusInternalServerError:
		return contracts.CodeUpstream, fmt.Sprintf("GitHub at %s is failing (HTTP %d). Try again later.", c.URL(), status)
	case status < http.StatusBadRequest:
		return contracts.CodeUpstream, c.describeStranger(c.describeRedirect(refusal.Response))
	case refusal.Message == "":
		return contracts.CodeUpstream, c.describeStranger(fmt.Sprintf("its HTTP %d has no error of GitHub's", status))
	case status == http.StatusUnauthorized:
		return contracts.CodeUpstream, fmt.Sprintf(
			"GitHub rejected the token (%s). It is wrong, expired or revoked: set GITHUB_TOKEN to a valid one and restart the server.", words)
	case status == http.StatusForbidden && refusal.Response.Header.Get("X-GitHub-SSO") != "":
		return contracts.CodeUpstream, fmt.Sprintf(
			"the organization requires single sign-on (%s). Authorize the token for it at %s/settings/tokens.", words, c.URL())
	case status == http.StatusForbidden:
		return contracts.CodeUpstream, fmt.Sprintf(
			"GitHub denied permission (%s). Check that GITHUB_TOKEN may write the repository's contents and pull requests.", words)
	case status == http.StatusNotFound:
		return contracts.CodeNotFound,
			"it was not found on GitHub. Check the name, and that GITHUB_TOKEN has access to the repository if it is private."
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

// quote makes another system's words fit for a message: one bounded line without the token.
func (c *Client) quote(words string) string {
	words = strings.ReplaceAll(words, c.token, "[token]")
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
	return syntax || shape || errors.Is(err, errStrangeAnswer)
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// refusedWith returns GitHub's words if it answered with the status. It does
// not count a rate limit, or the answer of something that is not GitHub.
func refusedWith(err error, status int) (words string, ok bool) {
	refusal, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok || refusal.Response.StatusCode != status || refusal.Message == "" {
		return "", false
	}
	_, limited := rateLimitEnd(err)
	return wordsOf(refusal), !limited
}
