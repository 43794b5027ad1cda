package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/foundry-agents/foundry/actors/githubdata/mirror"
	"github.com/foundry-agents/foundry/contracts"
)

// maxRepositories bounds those that GitHub is asked about.
const maxRepositories = 20

func (s Subject) repositories(ctx context.Context) findings {
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	var (
		all []contracts.Repository
		err error
	)
	db := s.Storage.DB()
	if db != nil {
		all, err = mirror.List(ctx, db, "")
	}
	switch {
	case s.Storage.unread || err != nil:
		return findings{checkRepositories.skipped("They are listed in the database, which was not read", seeDatabase)}
	case len(all) == 0:
		return findings{checkRepositories.skipped("None has been added", "Add one with `foundry repo add OWNER/NAME`")}
	}
	asked, locator := sample(all), &mirror.Locator{DB: db, GitHub: s.GitHub}
	found := each(asked, func(r contracts.Repository) findings {
		c := checkRepositories.of(r.FullName)
		current, err := locator.Locate(ctx, r.ID)
		if err == nil && !current.Archived {
			err = s.GitHub.TryPush(ctx, current.Name)
		}
		switch {
		case err != nil:
			return s.githubFailure(c, err)
		case r.Sync.Warning != "":
			return findings{c.warning(r.Sync.Warning, "Grant that on GitHub, and run `foundry repo sync "+r.FullName+"`")}
		}
		return nil
	})
	detail := fmt.Sprintf("GitHub gives access to %d of %d", len(asked)-len(found), len(asked))
	if rest := len(all) - len(asked); rest > 0 {
		detail += fmt.Sprintf(" that were tried; `foundry repo list` has the state of the other %d", rest)
	}
	return orElse(found, checkRepositories.ok(detail))
}

// sample prefers those that are in trouble, and then one of each organization, since each may have its own credential.
func sample(all []contracts.Repository) []contracts.Repository {
	var troubled, first, rest []contracts.Repository
	seen := map[contracts.OrganizationID]bool{}
	for _, r := range all {
		switch {
		case r.Unreachable, r.Sync.Error != "", r.Sync.Warning != "":
			troubled = append(troubled, r)
		case !seen[r.OrganizationID]:
			first, seen[r.OrganizationID] = append(first, r), true
		default:
			rest = append(rest, r)
		}
	}
	return slices.Concat(troubled, first, rest)[:min(len(all), maxRepositories)]
}
