package fakegithub

import (
	"maps"
	"slices"
	"time"
)

// Installation is the App on one owner's account. It is safe for concurrent use.
type Installation struct {
	server *Server
	id     int64
	owner  *account

	// The server's mutex guards what follows.
	selected                          map[*Repository]bool // nil for all the owner's repositories
	permissions                       map[string]string
	events                            []string
	deleted                           bool
	createdAt, updatedAt, suspendedAt time.Time
}

// Install installs the App on some repositories of an owner, or with none on
// all, present and future. It deletes the installation that the owner had before.
func (s *Server) Install(owner string, only ...*Repository) *Installation {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := &Installation{server: s, owner: s.accountLocked(owner, kindOrganization), permissions: appPermissions, events: appEvents}
	if former := i.owner.installation; former != nil {
		former.deleteLocked()
	}
	if len(only) > 0 {
		i.selectLocked(only)
	}
	i.id, i.createdAt = s.nextIDLocked(), s.nowLocked()
	i.owner.installation, s.installations = i, append(s.installations, i)
	i.announceLocked("created")
	return i
}

// ID returns the installation's numeric id.
func (i *Installation) ID() int64 { return i.id }

// Suspend makes the installation's tokens, and requests for new ones, answer 403.
func (i *Installation) Suspend() {
	i.change(func() {
		if !i.suspendedLocked() {
			i.suspendedAt = i.server.nowLocked()
			i.announceLocked("suspend")
		}
	})
}

// Unsuspend undoes [Installation.Suspend].
func (i *Installation) Unsuspend() {
	i.change(func() {
		if i.suspendedLocked() {
			i.suspendedAt = time.Time{}
			i.announceLocked("unsuspend")
		}
	})
}

// Delete uninstalls the App, which revokes the installation's tokens. Later changes to it do nothing.
func (i *Installation) Delete() { i.change(i.deleteLocked) }

// SetPermissions replaces the levels, by name, that new tokens can have. At first
// they are write for contents, issues and pull_requests, and read for actions, checks, members,
// metadata and statuses.
func (i *Installation) SetPermissions(permissions map[string]string) {
	i.change(func() {
		i.permissions = map[string]string{readMetadata.name: readMetadata.level}
		maps.Copy(i.permissions, permissions)
		i.announceLocked("new_permissions_accepted")
	})
}

// SetEvents replaces those that the installation is said to subscribe to. All are recorded nonetheless.
func (i *Installation) SetEvents(events ...string) { i.change(func() { i.events = events }) }

// Add selects one more of the owner's repositories.
func (i *Installation) Add(r *Repository) {
	i.change(func() {
		if r.owner == i.owner && !r.deleted && !i.coversLocked(r) {
			i.selected[r] = true
			i.announceSelectionLocked("added", r)
		}
	})
}

// Remove takes a repository out. An installation on all repositories becomes one on the others.
func (i *Installation) Remove(r *Repository) {
	i.change(func() {
		if !i.coversLocked(r) {
			return
		}
		if i.selected == nil {
			i.selectLocked(i.server.repositoriesLocked(i.coversLocked))
		}
		i.dropLocked(r)
	})
}

// change calls apply with the server's mutex held, unless the installation is deleted.
func (i *Installation) change(apply func()) {
	i.server.mu.Lock()
	defer i.server.mu.Unlock()
	if !i.deleted {
		apply()
	}
}

func (i *Installation) deleteLocked() {
	i.announceLocked("deleted")
	i.deleted, i.owner.installation = true, nil
	i.server.installations = slices.DeleteFunc(i.server.installations, func(other *Installation) bool { return other == i })
}

func (i *Installation) selectLocked(repositories []*Repository) {
	i.selected = map[*Repository]bool{}
	for _, r := range repositories {
		i.selected[r] = true
	}
}

func (i *Installation) dropLocked(r *Repository) {
	delete(i.selected, r)
	i.announceSelectionLocked("removed", r)
}

func (i *Installation) suspendedLocked() bool { return !i.suspendedAt.IsZero() }

func (i *Installation) coversLocked(r *Repository) bool {
	return r.owner == i.owner && !r.deleted && (i.selected == nil || i.selected[r])
}

// installationLocked returns the installation that covers the repository, or nil.
func (r *Repository) installationLocked() *Installation {
	if i := r.owner.installation; i != nil && i.coversLocked(r) {
		return i
	}
	return nil
}

// joinInstallationLocked tells an installation on all repositories that its owner has a new one.
func (r *Repository) joinInstallationLocked() {
	if i := r.installationLocked(); i != nil {
		i.announceSelectionLocked("added", r)
	}
}
