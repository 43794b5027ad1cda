package mirror

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

const (
	passTimer = "pass"
	// fullEvery is the time between two full passes, in [Deps.Seldom]s: a day by default.
	// GitHub's ETags hold only for one token, so with the App a pass is free for less than an hour.
	fullEvery = 96
	// recent is how long after its last update a pull request's checks are likely to change.
	recent = 24 * time.Hour
)

// reconcile begins the pass that is due.
func (d Deps) reconcile(s *state, step *kernel.Step, c message.ReconcileRepository) {
	if c.NewAccess {
		s.Denied = nil
		step.Send(message.ListIssues{RepositoryID: s.ID})
	}
	switch {
	case !s.Tracked:
	case step.Now.Sub(s.FullPassAt)/fullEvery >= d.Seldom:
		s.beginPass(kindAllDetails)
	case step.Now.Sub(s.RecentPassAt) >= d.Seldom, c.NewAccess:
		s.beginPass(kindRecentDetails)
	default:
		s.beginPass(kindLiveDetails)
	}
}

// schedule ends a reading. If that also ends the pass, or has failed, it sets the time of the next.
func (d Deps) schedule(s *state, step *kernel.Step, c message.RepositoryRead) {
	failed := make([]subject, len(c.Failed))
	for i, of := range c.Failed {
		failed[i] = subject(of)
	}
	unread := without(s.Reading, func(of subject) bool { return slices.Contains(failed, of) })
	s.Reading, s.Parked = nil, joined(s.Parked, failed)
	if c.Error != "" {
		s.SyncError, s.RetryAt = c.Error, c.RetryAt
	}
	stopped := c.Error != "" && (len(unread) > 0 || c.Facts == nil)
	if stopped {
		s.Routine, s.Paused = joined(unread, s.Routine), true
	}
	if c.Unreachable {
		// No delivery comes meanwhile, so anything may have changed by the time it is back.
		s.Unreachable, s.Routine, s.Parked = true, pass(kindAllDetails), nil
		s.setReaders(step, nil)
	}

	next := d.Seldom
	if s.LiveTasks > 0 {
		next = d.Often
	}
	switch ended := !s.ReadingUrgent && len(s.Routine) == 0; {
	case ended && len(s.Parked) == 0:
		s.SyncedAt, s.Answered, s.Failures, s.SyncError, s.RetryAt = step.Now, s.Requested, 0, "", time.Time{}
	case ended, stopped, c.Error != "" && len(s.Routine) == 0:
		s.Answered, s.Failures = s.Requested, s.Failures+1
		next = message.Setback{RetryAt: s.RetryAt}.Wait(step.Now, s.Failures, next)
	default:
		return
	}
	step.SetTimer(passTimer, s.spread(next), message.ReconcileRepository{RepositoryID: s.ID})
}

// spread adds up to a twentieth, so that repositories which were added together drift apart.
func (s *state) spread(wait time.Duration) time.Duration {
	return wait + wait/20/100*time.Duration(crc32.ChecksumIEEE(fmt.Append(nil, s.ID, s.Readings))%100)
}

// doubtLiveDetails has what people are most likely to be watching read again.
func (r *revision) doubtLiveDetails() {
	for _, w := range r.watches {
		if !w.Live {
			continue
		}
		if pull := r.pullOf(w); isOpen(pull) {
			r.doubt(kindReviews.numbered(pull.Number))
			r.doubt(checksOf(pull.HeadSHA)...)
		} else if sha, pushed := r.branches[w.Branch]; pushed {
			r.doubt(checksOf(sha)...)
		}
	}
	kept := r.commits(r.DefaultBranch)
	for at, check := range r.checks {
		if check.State == contracts.CheckPending && kept[at.sha] {
			r.doubt(kind(at.kind).of(at.sha))
		}
	}
}

// doubtDetails has all reviews and checks read again, but for those of pull requests that have not been updated since a time.
func (r *revision) doubtDetails(since time.Time) {
	r.RecentPassAt = r.step.Now
	r.doubtReaders()
	for _, w := range r.watches {
		// One may have been opened and closed between two passes.
		if !isOpen(r.pullOf(w)) || !w.Live && !w.Pinned {
			r.doubt(w.source())
		}
	}
	r.doubtLiveDetails()
	settled := map[string]bool{}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(r.pulls))) {
		if pull := r.pulls[number]; pull.UpdatedAt.Before(since) {
			settled[pull.HeadSHA] = pull.HeadSHA != r.branches[r.DefaultBranch]
		} else {
			r.doubt(kindReviews.numbered(number))
			r.doubt(checksOf(pull.HeadSHA)...)
		}
	}
	for _, sha := range slices.Sorted(maps.Keys(r.commits(r.DefaultBranch))) {
		if !settled[sha] {
			r.doubt(checksOf(sha)...)
		}
	}
}
