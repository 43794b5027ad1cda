package pullrequest

import (
	"context"

	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/internal/grant"
)

// create opens the pull request as whoever has published, or else as Foundry, with a line that names them.
// That line lies outside our marks, so it stays when somebody else publishes later.
func (d Deps) create(ctx context.Context, s state, name github.Name, pull github.NewPullRequest) (github.Described, error) {
	person, err := grant.HolderOf(ctx, d.DB, d.Key, s.AskerUser)
	if err != nil {
		return github.Described{}, err
	}
	if person.Grant.Token != "" {
		opened, err := d.GitHub.CreatePullRequestAs(ctx, person.Grant, name, pull)
		if err == nil || ctx.Err() != nil {
			return opened, err
		}
		// If GitHub has opened it after all, the next request finds that one.
		d.Log.InfoContext(ctx, "a pull request could not be opened in a person's name", "task", s.TaskID, "error", err)
	}
	if person.Login != "" {
		pull.Body = "Opened by Foundry for @" + person.Login + ".\n\n" + pull.Body
	}
	return d.GitHub.CreatePullRequest(ctx, name, pull)
}
