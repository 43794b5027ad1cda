package github

import (
	"context"
	"strconv"
)

// Repository is a repository as GitHub has it now.
type Repository struct {
	// ID outlasts a rename and a transfer.
	ID int64
	// Name is spelled as GitHub spells it, and is the new one after a move.
	Name          Name
	OwnerID       int64
	DefaultBranch string
	// URL is the repository's page.
	URL      string
	Archived bool
}

type repositoryJSON struct {
	ID    int64  `json:"id"`
	Name  string `json:"name"`
	Owner struct {
		ID    int64  `json:"id"`
		Login string `json:"login"`
	} `json:"owner"`
	DefaultBranch string `json:"default_branch"`
	HTMLURL       string `json:"html_url"`
	Archived      bool   `json:"archived"`
}

// Repository returns the repository that has the name, or had it before a move.
func (c *Client) Repository(ctx context.Context, name Name) (Repository, error) {
	repository, err := c.repositoryAt(ctx, name.route())
	if err != nil {
		return Repository{}, c.explain(err, "read the repository "+name.String())
	}
	return repository, nil
}

// RepositoryByID returns a repository whatever it is called today.
func (c *Client) RepositoryByID(ctx context.Context, id int64) (Repository, error) {
	number := strconv.FormatInt(id, 10)
	repository, err := c.repositoryAt(ctx, "repositories/"+number)
	if err != nil {
		return Repository{}, c.explain(err, "read the repository with the id "+number)
	}
	return repository, nil
}

func (c *Client) repositoryAt(ctx context.Context, route string) (Repository, error) {
	answer, err := get[repositoryJSON](ctx, c, route)
	if err != nil {
		return Repository{}, err
	}
	if answer.ID == 0 || answer.Name == "" || answer.Owner.Login == "" {
		return Repository{}, errStrangeAnswer
	}
	return Repository{
		ID:            answer.ID,
		Name:          Name{Owner: answer.Owner.Login, Repository: answer.Name},
		OwnerID:       answer.Owner.ID,
		DefaultBranch: answer.DefaultBranch,
		URL:           answer.HTMLURL,
		Archived:      answer.Archived,
	}, nil
}

// confirmAccess fails if the token cannot see the repository. GitHub answers
// 404 for that as it does for a missing branch or file, and lost access must
// not be taken for either.
func (c *Client) confirmAccess(ctx context.Context, name Name) error {
	_, err := c.Repository(ctx, name)
	return err
}
