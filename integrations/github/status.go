package github

import (
	"errors"
	"net/http"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
)

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	return 0
}

// refusedWith returns GitHub's words if it answered with the status. It does
// not count the answer of something that is not GitHub.
func refusedWith(err error, status int) (words string, ok bool) {
	refusal, ok := errors.AsType[*gogithub.ErrorResponse](err)
	if !ok || refusal.Response.StatusCode != status || refusal.Message == "" {
		return "", false
	}
	return wordsOf(refusal), true
}

// isRefusal is [IsRefused] for an error that may not have been explained yet.
func isRefusal(err error) bool {
	status := statusOf(err)
	_, byGitHub := refusedWith(err, status)
	return IsRefused(err) || byGitHub && status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

func isNotFound(err error) bool {
	_, notFound := refusedWith(err, http.StatusNotFound)
	return notFound
}

// isMissing reports whether GitHub does not have what a path under a repository names. It says so of a commit with 422.
func isMissing(err error) bool {
	words, _ := refusedWith(err, http.StatusUnprocessableEntity)
	return isNotFound(err) || strings.HasPrefix(words, "No commit found")
}

// isGone reports GitHub's answer for an issue that has been deleted, or whose repository has switched issues off.
func isGone(err error) bool {
	_, gone := refusedWith(err, http.StatusGone)
	return gone
}
