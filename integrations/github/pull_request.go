package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
)

// PullRequest is a pull request without its reviews and checks. See [contracts.PullRequest].
type PullRequest struct {
	Number     int
	Title      string
	URL        string
	State      contracts.PullRequestState
	Draft      bool
	Author     string
	HeadBranch string
	HeadSHA    string
	Fork       bool
	BaseBranch string
	UpdatedAt  time.Time
	// ClosedAt is zero while it is open.
	ClosedAt time.Time
}

// Public returns the pull request as the API shows it.
func (p PullRequest) Public() contracts.PullRequest {
	return contracts.PullRequest{
		Number: p.Number, Title: p.Title, URL: p.URL, State: p.State, Draft: p.Draft, Author: p.Author,
		HeadBranch: p.HeadBranch, HeadSHA: p.HeadSHA, Fork: p.Fork, BaseBranch: p.BaseBranch, UpdatedAt: p.UpdatedAt,
	}
}

// Described is a pull request with its description.
type Described struct {
	PullRequest
	Body string
}

// NewPullRequest asks to merge the branch Head into the branch Base of the same repository.
type NewPullRequest struct {
	Title string
	Body  string
	Head  string
	Base  string
	Draft bool
}

func (pull NewPullRequest) request(name Name) request {
	r := name.at("/pulls")
	r.method, r.body = http.MethodPost, gogithub.NewPullRequest{Title: &pull.Title, Body: &pull.Body, Head: &pull.Head, Base: &pull.Base, Draft: &pull.Draft}
	return r
}

type pullRequestJSON struct {
	Number    int         `json:"number"`
	Title     text        `json:"title"`
	HTMLURL   string      `json:"html_url"`
	State     string      `json:"state"`
	Draft     bool        `json:"draft"`
	User      accountJSON `json:"user"`
	Head      sideJSON    `json:"head"`
	Base      sideJSON    `json:"base"`
	UpdatedAt time.Time   `json:"updated_at"`
	ClosedAt  time.Time   `json:"closed_at"`
	MergedAt  string      `json:"merged_at"`
}

type sideJSON struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo stays zero once a fork is deleted.
	Repo repositoryJSON `json:"repo"`
}

type describedJSON struct {
	pullRequestJSON
	Body string `json:"body"`
}

func (p pullRequestJSON) plain() PullRequest {
	pull := PullRequest{
		Number: p.Number, Title: string(p.Title), URL: p.HTMLURL, State: contracts.PullRequestOpen, Draft: p.Draft, Author: p.User.Login,
		HeadBranch: p.Head.Ref, HeadSHA: p.Head.SHA, Fork: p.Head.Repo.ID != p.Base.Repo.ID, BaseBranch: p.Base.Ref, UpdatedAt: p.UpdatedAt.UTC(),
	}
	switch {
	case p.MergedAt != "":
		pull.State, pull.ClosedAt = contracts.PullRequestMerged, p.ClosedAt.UTC()
	case p.State == "closed":
		pull.State, pull.ClosedAt = contracts.PullRequestClosed, p.ClosedAt.UTC()
	}
	return pull
}

func (p describedJSON) described() Described { return Described{PullRequest: p.plain(), Body: p.Body} }

// PullRequest returns the pull request with a number, if there is one.
func (c *Client) PullRequest(ctx context.Context, name Name, number int) (_ PullRequest, found bool, _ error) {
	pull, err := poll[pullRequestJSON](ctx, c, name.at(fmt.Sprintf("/pulls/%d", number)))
	if isNotFound(err) {
		return PullRequest{}, false, c.confirmAccess(ctx, name)
	}
	if err == nil && pull.answer.Number != number {
		err = errStrangeAnswer
	}
	return pull.answer.plain(), err == nil, c.explain(err, fmt.Sprintf("read the pull request %s#%d", name, number))
}

// OpenPullRequests returns every open pull request, those from forks too, oldest first.
func (c *Client) OpenPullRequests(ctx context.Context, name Name) ([]PullRequest, error) {
	return c.listPullRequests(ctx, name, url.Values{"state": {"open"}}, func(PullRequest) bool { return true })
}

// PullRequestsOf returns the pull requests, open or not, whose head is a branch
// of this repository, oldest first. The name must be today's, or none is found.
func (c *Client) PullRequestsOf(ctx context.Context, name Name, branch string) ([]PullRequest, error) {
	return c.listPullRequests(ctx, name, url.Values{"state": {"all"}, "head": {name.Owner + ":" + branch}},
		func(pull PullRequest) bool { return !pull.Fork && pull.HeadBranch == branch })
}

// listPullRequests goes from old to new, so that a new one changes only the last page.
func (c *Client) listPullRequests(ctx context.Context, name Name, filter url.Values, keep func(PullRequest) bool) (pulls []PullRequest, _ error) {
	r := name.at("/pulls")
	r.query = filter
	r.query.Set("direction", "asc")
	listed, err := pollAll(ctx, c, r, plainPage[pullRequestJSON])
	for _, entry := range distinct(listed, func(pull pullRequestJSON) int { return pull.Number }) {
		if pull := entry.plain(); keep(pull) {
			pulls = append(pulls, pull)
		}
	}
	return pulls, c.explain(err, "list the pull requests of "+name.String())
}

// FindPullRequest returns the open pull request whose head is a branch of this
// repository, never a fork's of the same name. Of several it returns the oldest.
// It takes any base if base is empty.
func (c *Client) FindPullRequest(ctx context.Context, name Name, head, base string) (Described, bool, error) {
	// The filter needs today's owner: with one from before a move it matches nothing.
	repository, err := c.Repository(ctx, name)
	if err != nil {
		return Described{}, false, err
	}
	r := repository.Name.at("/pulls")
	r.query = url.Values{"state": {"open"}, "head": {repository.Name.Owner + ":" + head}, "direction": {"asc"}, "per_page": {"100"}}
	if base != "" {
		r.query.Set("base", base)
	}
	listed, err := get[[]describedJSON](ctx, c, r)
	for _, entry := range listed {
		if pull := entry.described(); err == nil && !pull.Fork && pull.HeadBranch == head {
			return pull, true, nil
		}
	}
	return Described{}, false, c.explain(err, fmt.Sprintf("look for the pull request of %s in %s", head, name))
}

// CreatePullRequest opens a pull request. If one is open between the two
// branches already, it returns that one unchanged.
func (c *Client) CreatePullRequest(ctx context.Context, name Name, pull NewPullRequest) (Described, error) {
	created, err := c.writePullRequest(ctx, pull.request(name))
	if words, _ := refusedWith(err, http.StatusUnprocessableEntity); strings.Contains(words, "already exists") {
		if existing, found, err := c.FindPullRequest(ctx, name, pull.Head, pull.Base); found || err != nil {
			return existing, err
		}
	}
	return created, c.explain(err, fmt.Sprintf("open a pull request from %s to %s in %s", pull.Head, pull.Base, name))
}

// UpdatePullRequest replaces the title and the body of a pull request.
func (c *Client) UpdatePullRequest(ctx context.Context, name Name, number int, title, body string) (Described, error) {
	r := name.at(fmt.Sprintf("/pulls/%d", number))
	r.method, r.body = http.MethodPatch, map[string]string{"title": title, "body": body}
	updated, err := c.writePullRequest(ctx, r)
	return updated, c.explain(err, fmt.Sprintf("update the pull request %s#%d", name, number))
}

func (c *Client) writePullRequest(ctx context.Context, r request) (Described, error) {
	answer, _, err := send[describedJSON](ctx, c, r)
	if err == nil && answer.Number == 0 {
		err = errStrangeAnswer
	}
	return answer.described(), err
}

// CreatePullRequestAs is [Client.CreatePullRequest] in a person's name. It does not look for one that is open already.
func (c *Client) CreatePullRequestAs(ctx context.Context, grant Grant, name Name, pull NewPullRequest) (Described, error) {
	r := pull.request(name)
	r.via = &credential{token: grant.Token}
	created, err := c.writePullRequest(ctx, r)
	return created, c.explain(err, "open a pull request as a person in "+name.String())
}
