package github

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
)

const (
	// defaultRateLimitWait is what GitHub asks for when its answer names no time. It doubles with each such answer in a row.
	defaultRateLimitWait = time.Minute
	maxDoublings         = 5
)

// Reserve is the percentage of a quota that some work leaves to what is more pressing.
type Reserve int

// The reserves, from that of the most pressing work on.
const (
	// ReserveForActions is for clones and publications, which a requested sync of a huge repository must not starve.
	ReserveForActions Reserve = 4
	// ReserveForPeople is also for those syncs.
	ReserveForPeople Reserve = 10
	// ReserveForTasks is also for deliveries, and for repositories with live tasks.
	ReserveForTasks Reserve = 40
)

// quota is what GitHub has said of one credential's rate limits.
type quota struct {
	mu sync.Mutex
	contracts.Quota
	blockedUntil time.Time
	strikes      int
}

// rateLimited is a request that met a rate limit, or was not sent because of one.
type rateLimited struct {
	until   time.Time
	reserve bool
}

func (e rateLimited) Error() string {
	// The text may be stored, so it has no countdown.
	end := e.until.UTC().Format(time.TimeOnly) + " UTC"
	if e.reserve {
		return "what is left of GitHub's rate limit is kept for more pressing requests, until it is renewed at " + end + "."
	}
	return "Foundry has reached GitHub's rate limit, which ends at " + end + ". Try again then."
}

// Quota returns what is left of the quota with which an account is reached, if GitHub has named one.
func (c *Client) Quota(owner string) (contracts.Quota, bool) {
	return quotaOf(c.keyring.Load().credentialFor(owner))
}

// InstallationQuota is [Client.Quota] that never answers for the personal token.
func (c *Client) InstallationQuota(owner string) (contracts.Quota, bool) {
	if via := c.keyring.Load().credentialFor(owner); via != nil && via.installation != nil {
		return quotaOf(via)
	}
	return contracts.Quota{}, false
}

func quotaOf(via *credential) (contracts.Quota, bool) {
	if via == nil {
		return contracts.Quota{}, false
	}
	via.quota.mu.Lock()
	defer via.quota.mu.Unlock()
	known := via.quota.Quota
	if !time.Now().Before(known.ResetsAt) {
		known.Remaining = known.Limit
	}
	return known, known.Limit > 0
}

// admit returns an error if a request must not be sent now.
func (q *quota) admit(reserve Reserve) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch now := time.Now(); {
	case now.Before(q.blockedUntil):
		return rateLimited{until: q.blockedUntil}
	case !now.Before(q.ResetsAt):
	case q.Remaining == 0:
		return rateLimited{until: q.ResetsAt}
	case q.Remaining*100 <= q.Limit*int(reserve):
		return rateLimited{until: q.ResetsAt, reserve: true}
	}
	return nil
}

// note learns from an answer, and returns an error if it was a rate limit.
func (q *quota) note(response *gogithub.Response, err error) error {
	if response == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	// GraphQL has a quota of its own.
	if rate := response.Rate; rate.Limit > 0 && response.Header.Get("X-RateLimit-Resource") != "graphql" {
		q.Quota = contracts.Quota{Limit: rate.Limit, Remaining: rate.Remaining, ResetsAt: rate.Reset.Add(-clockAhead(response.Header)).UTC()}
	}
	if !isRateLimit(err) {
		q.strikes = 0
		return nil
	}
	// Requests that were under way together meet one limit, which ends at the latest time that they name.
	if named := retryTime(response.Header); named.After(q.blockedUntil) {
		q.blockedUntil = named
	}
	if now := time.Now(); !now.Before(q.blockedUntil) {
		q.blockedUntil = now.Add(defaultRateLimitWait << min(q.strikes, maxDoublings))
		q.strikes++
	}
	return rateLimited{until: q.blockedUntil}
}

func isRateLimit(err error) bool {
	_, primary := errors.AsType[*gogithub.RateLimitError](err)
	_, secondary := errors.AsType[*gogithub.AbuseRateLimitError](err)
	// go-github knows no 429, and knows a secondary limit only by its link to the documentation.
	words, forbidden := refusedWith(err, http.StatusForbidden)
	return primary || secondary || statusOf(err) == http.StatusTooManyRequests || forbidden && strings.Contains(words, "rate limit")
}

// retryTime reads the headers in the order that GitHub prescribes. It is zero if they name no time.
func retryTime(header http.Header) time.Time {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0).Add(-clockAhead(header)).UTC()
	}
	return time.Time{}
}
