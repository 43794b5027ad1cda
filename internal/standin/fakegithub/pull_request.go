package fakegithub

import (
	"fmt"
	"slices"
)

// The states of a pull request.
const (
	StateOpen   = "open"
	StateClosed = "closed"
)

// PullRequest is a copy of a pull request.
type PullRequest struct {
	Number int
	Title  string
	Body   string
	Head   string
	Base   string
	// State is [StateOpen] or [StateClosed].
	State string
	// Fork marks a head that is in another repository of the same owner.
	Fork bool
}

// PullRequests returns every pull request, open or not, oldest first.
func (r *Repository) PullRequests() []PullRequest {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return slices.Clone(r.pulls)
}

// OpenPullRequest opens a pull request as a teammate does, without looking at
// its branches, and returns its number. The given number and state are ignored.
func (r *Repository) OpenPullRequest(pull PullRequest) int {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.openLocked(pull).Number
}

// EditPullRequest replaces a title and a body, as a teammate does.
func (r *Repository) EditPullRequest(number int, title, body string) error {
	_, err := r.changePull(number, func(pull *PullRequest) { pull.Title, pull.Body = title, body })
	return err
}

// ClosePullRequest closes a pull request without merging it.
func (r *Repository) ClosePullRequest(number int) error {
	_, err := r.changePull(number, func(pull *PullRequest) { pull.State = StateClosed })
	return err
}

func (r *Repository) openLocked(pull PullRequest) PullRequest {
	pull.Number, pull.State = len(r.pulls)+1, StateOpen
	r.pulls = append(r.pulls, pull)
	return pull
}

// openFirst opens a pull request unless one is open between the same branches.
func (r *Repository) openFirst(pull PullRequest) (PullRequest, bool) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	for _, other := range r.pulls {
		if other.State == StateOpen && !other.Fork && other.Head == pull.Head && other.Base == pull.Base {
			return PullRequest{}, false
		}
	}
	return r.openLocked(pull), true
}

func (r *Repository) pull(number int) (PullRequest, bool) {
	pull, err := r.changePull(number, func(*PullRequest) {})
	return pull, err == nil
}

func (r *Repository) changePull(number int, change func(*PullRequest)) (PullRequest, error) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if number < 1 || number > len(r.pulls) {
		return PullRequest{}, fmt.Errorf("%s has no pull request %d", r.fullNameLocked(), number)
	}
	change(&r.pulls[number-1])
	return r.pulls[number-1], nil
}
