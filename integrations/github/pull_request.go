package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gogithub "github.com/google/go-github/v60/github"

	"github.com/foundry-agents/foundry/contracts"
)

// PullRequest is a pull request with its description.
type PullRequest struct {
	contracts.PullRequest
	Body string
}

// NewPullRequest asks to merge the branch Head into the branch Base of the same repository.
type NewPullRequest struct {
	Title string
	Body  string
	Head  string
	Base  string
}

type pullRequestJSON struct {
	Number   int    `json:"number"`
	Title    string `json:"title"`
	Body     string `json:"body"`
	HTMLURL  string `json:"html_url"`
	State    string `json:"state"`
	MergedAt string `json:"merged_at"`
	Head     struct {
		Ref string `json:"ref"`
		// Repo stays zero once a fork is deleted.
		Repo struct {
			ID int64 `json:"id"`
		} `json:"repo"`
	} `json:"head"`
}

func (p pullRequestJSON) plain() PullRequest {
	state := contracts.PullRequestOpen
	switch {
	case p.MergedAt != "":
		state = contracts.PullRequestMerged
	case p.State == "closed":
		state = contracts.PullRequestClosed
	}
	return PullRequest{
		PullRequest: contracts.PullRequest{Number: p.Number, Title: p.Title, URL: p.HTMLURL, State: state},
		Body:        p.Body,
	}
}

// OpenPullRequests returns every open pull request, those from forks too, newest first.
func (c *Client) OpenPullRequests(ctx context.Context, name Name) ([]contracts.PullRequest, error) {
	listed, err := c.listOpenPullRequests(ctx, name, url.Values{})
	if err != nil {
		return nil, c.explain(err, "list the pull requests of "+name.String())
	}
	pulls := make([]contracts.PullRequest, len(listed))
	for i, pull := range listed {
		pulls[i] = pull.plain().PullRequest
	}
	return pulls, nil
}

// FindPullRequest returns the open pull request whose head is a branch of this
// repository, never a fork's of the same name. Of several it returns the oldest.
func (c *Client) FindPullRequest(ctx context.Context, name Name, branch string) (PullRequest, bool, error) {
	return c.findPullRequest(ctx, name, branch, "")
}

// findPullRequest takes any base if base is empty.
func (c *Client) findPullRequest(ctx context.Context, name Name, head, base string) (PullRequest, bool, error) {
	// The filter needs today's owner: with one from before a move it matches nothing.
	repository, err := c.Repository(ctx, name)
	if err != nil {
		return PullRequest{}, false, err
	}
	filter := url.Values{"head": {repository.Name.Owner + ":" + head}, "direction": {"asc"}}
	if base != "" {
		filter.Set("base", base)
	}
	listed, err := c.listOpenPullRequests(ctx, repository.Name, filter)
	if err != nil {
		return PullRequest{}, false, c.explain(err, fmt.Sprintf("look for the pull request of %s in %s", head, name))
	}
	for _, pull := range listed {
		if pull.Head.Repo.ID == repository.ID && pull.Head.Ref == head {
			return pull.plain(), true, nil
		}
	}
	return PullRequest{}, false, nil
}

func (c *Client) listOpenPullRequests(ctx context.Context, name Name, filter url.Values) ([]pullRequestJSON, error) {
	filter.Set("state", "open")
	listed, err := readAll(ctx, c, func(page int) request[[]pullRequestJSON] {
		route := fmt.Sprintf("%s/pulls?%s&per_page=%d&page=%d", name.route(), filter.Encode(), pageSize, page)
		return newRequest[[]pullRequestJSON](c, http.MethodGet, route, nil)
	})
	return distinct(listed, func(pull pullRequestJSON) int { return pull.Number }), err
}

// CreatePullRequest opens a pull request. If one is open between the two
// branches already, it returns that one unchanged.
func (c *Client) CreatePullRequest(ctx context.Context, name Name, pull NewPullRequest) (PullRequest, error) {
	body := gogithub.NewPullRequest{Title: &pull.Title, Body: &pull.Body, Head: &pull.Head, Base: &pull.Base}
	created, err := writePullRequest(ctx, c, newRequest[pullRequestJSON](c, http.MethodPost, name.route()+"/pulls", body))
	if words, _ := refusedWith(err, http.StatusUnprocessableEntity); strings.Contains(words, "already exists") {
		if existing, found, err := c.findPullRequest(ctx, name, pull.Head, pull.Base); found || err != nil {
			return existing, err
		}
	}
	if err != nil {
		return PullRequest{}, c.explain(err, fmt.Sprintf("open a pull request from %s to %s in %s", pull.Head, pull.Base, name))
	}
	return created, nil
}

// UpdatePullRequest replaces the title and the body of a pull request.
func (c *Client) UpdatePullRequest(ctx context.Context, name Name, number int, title, body string) (PullRequest, error) {
	route := fmt.Sprintf("%s/pulls/%d", name.route(), number)
	change := map[string]string{"title": title, "body": body}
	updated, err := writePullRequest(ctx, c, newRequest[pullRequestJSON](c, http.MethodPatch, route, change))
	if err != nil {
		return PullRequest{}, c.explain(err, fmt.Sprintf("update the pull request %s#%d", name, number))
	}
	return updated, nil
}

func writePullRequest(ctx context.Context, c *Client, write request[pullRequestJSON]) (PullRequest, error) {
	answer, err := send(ctx, c, write)
	if err != nil {
		return PullRequest{}, err
	}
	if answer.Number == 0 {
		return PullRequest{}, errStrangeAnswer
	}
	return answer.plain(), nil
}
