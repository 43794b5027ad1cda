package fakegithub

import (
	"fmt"
	"time"
)

type installationJSON struct {
	ID                  int64             `json:"id"`
	AppID               int64             `json:"app_id"`
	AppSlug             string            `json:"app_slug"`
	Account             accountJSON       `json:"account"`
	TargetID            int64             `json:"target_id"`
	TargetType          accountKind       `json:"target_type"`
	RepositorySelection string            `json:"repository_selection"`
	Permissions         map[string]string `json:"permissions"`
	Events              []string          `json:"events"`
	HTMLURL             string            `json:"html_url"`
	AccessTokensURL     string            `json:"access_tokens_url"`
	CreatedAt           time.Time         `json:"created_at"`
	UpdatedAt           time.Time         `json:"updated_at"`
	SuspendedAt         *time.Time        `json:"suspended_at"`
	SuspendedBy         *accountJSON      `json:"suspended_by"`
}

func (i *Installation) describeLocked(origin string) installationJSON {
	described := installationJSON{
		ID:                  i.id,
		AppID:               AppID,
		AppSlug:             AppSlug,
		Account:             i.owner.describeLocked(),
		TargetID:            i.owner.id,
		TargetType:          i.owner.kind,
		RepositorySelection: selection(i.selected == nil),
		Permissions:         i.permissions,
		Events:              i.events,
		HTMLURL:             fmt.Sprintf("%s/organizations/%s/settings/installations/%d", origin, i.owner.login, i.id),
		AccessTokensURL:     fmt.Sprintf("%s%s/app/installations/%d/access_tokens", origin, apiPrefix, i.id),
		CreatedAt:           i.createdAt,
		UpdatedAt:           i.updatedAt,
		SuspendedAt:         orNull(i.suspendedAt),
	}
	if i.suspendedLocked() {
		described.SuspendedBy = new(i.server.teammate.describeLocked())
	}
	return described
}

func selection(all bool) string {
	if all {
		return "all"
	}
	return "selected"
}

// installationEvent has the whole installation, where other events have its id.
type installationEvent struct {
	envelope
	Installation installationJSON `json:"installation"`
}

// eventLocked dates a change, and begins its payload.
func (i *Installation) eventLocked(event, action string) installationEvent {
	s := i.server
	i.updatedAt = s.nowLocked()
	return installationEvent{envelope{event: event, Action: action, Sender: s.teammate.describeLocked()}, i.describeLocked(s.lastOrigin)}
}

func (i *Installation) announceLocked(action string) {
	var names []repositoryNameJSON
	if action == "created" || action == "deleted" {
		for _, r := range i.server.repositoriesLocked(i.coversLocked) {
			names = append(names, r.nameLocked())
		}
	}
	i.server.recordLocked(struct {
		installationEvent
		Repositories []repositoryNameJSON `json:"repositories,omitempty"`
	}{i.eventLocked("installation", action), names})
}

// announceSelectionLocked records that a repository is "added" or "removed".
func (i *Installation) announceSelectionLocked(action string, r *Repository) {
	added, removed := []repositoryNameJSON{r.nameLocked()}, []repositoryNameJSON{}
	if action == "removed" {
		added, removed = removed, added
	}
	i.server.recordLocked(struct {
		installationEvent
		RepositorySelection string               `json:"repository_selection"`
		Added               []repositoryNameJSON `json:"repositories_added"`
		Removed             []repositoryNameJSON `json:"repositories_removed"`
	}{i.eventLocked("installation_repositories", action), selection(i.selected == nil), added, removed})
}
