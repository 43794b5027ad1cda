// Package githubdata is the actor through which all that Foundry knows of an
// organization's repositories comes. It mirrors their names, branches and open
// pull requests from GitHub's API, one repository at a time: when one is added,
// after a publication, and on a timer.
//
// A reading replaces the mirror whole, so one that a crash cuts off is simply
// made again. One that fails leaves the mirror as it was, and shows its error.
package githubdata

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/table"
)

// Deps is what the actor works with.
type Deps struct {
	DB     postgres.Querier
	GitHub *github.Client
	// Poll is the time between two readings of a repository.
	Poll time.Duration
}

type state struct {
	OrganizationID contracts.OrganizationID
	Due            []contracts.RepositoryID
	Readings       int64
}

// mirror is a repository as it was last read.
type mirror struct {
	contracts.Repository
	// Number is the repository's id on the GitHub whose address is Site.
	Site   string
	Number int64
}

var (
	syncs   = table.New[state]("github_syncs", "organization_id")
	mirrors = table.New[mirror]("github_repositories", "id")
)

// New returns the actor.
func New(deps Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.GitHubData,
		Load: syncs.Get,
		Handlers: []kernel.Handler[state]{
			kernel.AnswerKnowing(func(ctx context.Context, q postgres.Querier, c message.TrackRepository) ([]mirror, error) {
				return mirrors.All(ctx, q, "WHERE id = $1", message.RepositoryID(c.Repository.ID))
			}, (*state).track).Creating(),
			kernel.On((*state).sync),
			kernel.OnKnowing(func(ctx context.Context, q postgres.Querier, c message.RepositoryRead) (mirror, error) {
				return mirrors.One(ctx, q, "WHERE id = $1", c.RepositoryID)
			}, func(s *state, step *kernel.Step, c message.RepositoryRead, m mirror) { s.read(step, c, m, deps.Poll) }),
		},
		Finish: func(s *state, step *kernel.Step, _ state) { step.Save(syncs.Put(*s)) },
		Owed:   deps.owed,
	}
}

func (s *state) track(step *kernel.Step, c message.TrackRepository, known []mirror) (contracts.Repository, error) {
	s.OrganizationID = c.OrganizationID
	m := mirror{Number: c.Repository.ID}
	m.ID, m.OrganizationID = message.RepositoryID(m.Number), s.OrganizationID
	if len(known) > 0 {
		m = known[0]
	} else {
		step.Send(message.Record(step, s.OrganizationID, contracts.HistoryEntry{
			Action: contracts.ActionAddRepository, RepositoryID: m.ID, Detail: c.Repository.Name.String(),
		}))
	}
	if m.Site != "" && m.Site != c.Site && m.FullName != c.Repository.Name.String() {
		return contracts.Repository{}, contracts.Problemf(contracts.CodeConflict,
			"this data folder has %s from %s under the same id; use another FOUNDRY_HOME for %s", m.FullName, m.Site, c.Site)
	}
	m.Site = c.Site
	m.follow(step, c.Repository)
	m.save(step)
	s.sync(step, message.SyncRepository{RepositoryID: m.ID})
	return m.Repository, nil
}

// OrganizationOf returns the organization whose actor mirrors a repository, or would.
func OrganizationOf(ctx context.Context, q postgres.Querier, r github.Repository) (contracts.OrganizationID, error) {
	known, err := mirrors.All(ctx, q, "WHERE id = $1", message.RepositoryID(r.ID))
	if len(known) > 0 {
		return known[0].OrganizationID, nil
	}
	return message.OrganizationID(r.OwnerID), err
}

// sync queues a reading. One that is under way does not count, since it may have missed the news.
func (s *state) sync(_ *kernel.Step, c message.SyncRepository) {
	if len(s.Due) == 0 || !slices.Contains(s.Due[1:], c.RepositoryID) {
		s.Due = append(slices.Clip(s.Due), c.RepositoryID)
	}
}

func (s *state) read(step *kernel.Step, c message.RepositoryRead, m mirror, poll time.Duration) {
	if len(s.Due) == 0 || s.Due[0] != m.ID {
		return
	}
	s.Due, s.Readings = s.Due[1:], s.Readings+1
	if m.SyncError = c.Error; c.Error == "" {
		m.SyncedAt = step.Now
		m.follow(step, c.Repository)
		replaceBranches(step, m.ID, c.Branches)
		replacePullRequests(step, m.ID, c.PullRequests)
	}
	m.save(step)
	step.SetTimer(string(m.ID), poll, message.SyncRepository{OrganizationID: s.OrganizationID, RepositoryID: m.ID})
}

// follow takes over what GitHub says. A repository that has been transferred
// stays with its first organization, whose name is then not its owner's.
func (m *mirror) follow(step *kernel.Step, r github.Repository) {
	if m.FullName != r.Name.String() && message.OrganizationID(r.OwnerID) == m.OrganizationID {
		step.Send(message.NameOrganization{OrganizationID: m.OrganizationID, Login: r.Name.Owner})
	}
	m.FullName, m.DefaultBranch, m.URL = r.Name.String(), r.DefaultBranch, r.URL
}

func (m *mirror) save(step *kernel.Step) {
	step.Save(mirrors.Put(*m))
	step.Send(message.UpdateRepository{Repository: m.Repository})
}

func (d Deps) owed(s state) []kernel.Job {
	if len(s.Due) == 0 {
		return nil
	}
	report := message.RepositoryRead{OrganizationID: s.OrganizationID, RepositoryID: s.Due[0]}
	return []kernel.Job{{
		Name: fmt.Sprintf("read-%d", s.Readings),
		Run:  func(ctx context.Context) (kernel.Command, error) { return d.read(ctx, report) },
		Failed: func(cause string) kernel.Command {
			return message.RepositoryRead{OrganizationID: s.OrganizationID, RepositoryID: s.Due[0], Error: cause}
		},
	}}
}

func (d Deps) read(ctx context.Context, report message.RepositoryRead) (_ kernel.Command, err error) {
	if report.Repository, err = fetch(ctx, d.DB, d.GitHub, report.RepositoryID); err != nil {
		return nil, err
	}
	if report.Branches, err = d.GitHub.Branches(ctx, report.Repository.Name); err != nil {
		return nil, err
	}
	report.PullRequests, err = d.GitHub.OpenPullRequests(ctx, report.Repository.Name)
	return report, err
}
