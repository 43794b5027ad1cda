package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	gogithub "github.com/google/go-github/v60/github"
)

// Identity is the author of a commit.
type Identity struct {
	Name  string
	Email string
}

// Identity returns the token's user, with the address that credits a commit to
// them without revealing their own. A token that has no user, such as that of
// a workflow run, gives Foundry's own identity. The first answer is remembered.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	if known := c.identity.Load(); known != nil {
		return *known, nil
	}
	identity, err := c.readIdentity(ctx)
	if err != nil {
		return Identity{}, c.explain(err, "read the token's user")
	}
	c.identity.Store(&identity)
	return identity, nil
}

func (c *Client) readIdentity(ctx context.Context) (Identity, error) {
	user, err := read(ctx, c, func(ctx context.Context) (*gogithub.User, *gogithub.Response, error) {
		return c.api.Users.Get(ctx, "")
	})
	if _, userless := refusedWith(err, http.StatusForbidden); userless {
		// A noreply address would credit whoever has the login "foundry".
		return Identity{Name: "Foundry", Email: "noreply@foundry.invalid"}, nil
	}
	if err != nil {
		return Identity{}, err
	}
	if user.GetLogin() == "" {
		return Identity{}, errStrangeAnswer
	}
	return Identity{
		Name:  cmp.Or(strings.TrimSpace(user.GetName()), user.GetLogin()),
		Email: fmt.Sprintf("%d+%s@users.noreply.%s", user.GetID(), user.GetLogin(), c.site.Hostname()),
	}, nil
}
