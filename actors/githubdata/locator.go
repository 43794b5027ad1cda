package githubdata

import (
	"context"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// recentFor is how long the gateway goes by a name, so that fetching costs little of GitHub's quota.
const recentFor = time.Minute

// Locator finds what a repository is called now. Git and most of the API go by
// name, and the mirror's may have passed to another repository since it was read.
type Locator struct {
	DB     postgres.Querier
	GitHub *github.Client

	mu     sync.Mutex
	recent map[contracts.RepositoryID]located
}

type located struct {
	name github.Name
	at   time.Time
}

// Name asks GitHub, by the repository's id.
func (l *Locator) Name(ctx context.Context, id contracts.RepositoryID) (github.Name, error) {
	found, err := fetch(ctx, l.DB, l.GitHub, id)
	if err != nil {
		return github.Name{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recent == nil {
		l.recent = map[contracts.RepositoryID]located{}
	}
	l.recent[id] = located{name: found.Name, at: time.Now()}
	return found.Name, nil
}

// RecentName is [Locator.Name], unless GitHub has been asked within a minute.
func (l *Locator) RecentName(ctx context.Context, id contracts.RepositoryID) (github.Name, error) {
	l.mu.Lock()
	last := l.recent[id]
	l.mu.Unlock()
	if time.Since(last.at) < recentFor {
		return last.name, nil
	}
	return l.Name(ctx, id)
}

// fetch reads a repository from GitHub. Its number means something else on any other GitHub.
func fetch(ctx context.Context, q postgres.Querier, client *github.Client, id contracts.RepositoryID) (github.Repository, error) {
	m, err := mirrors.One(ctx, q, "WHERE id = $1", id)
	if err != nil {
		return github.Repository{}, err
	}
	if m.Site != client.URL() {
		return github.Repository{}, contracts.Problemf(contracts.CodeNotConfigured,
			"%s was added from %s, and the server now uses %s; correct FOUNDRY_GITHUB_URL, or if that GitHub has moved, add the repository again",
			m.FullName, m.Site, client.URL())
	}
	found, err := client.RepositoryByID(ctx, m.Number)
	if contracts.CodeOf(err) == contracts.CodeNotFound {
		err = contracts.Problemf(contracts.CodeNotFound, "%s has been deleted on GitHub, or GITHUB_TOKEN has lost access to it", m.FullName)
	}
	return found, err
}
