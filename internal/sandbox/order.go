package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/outage"
)

// verb says what an [order] asks for.
type verb string

const (
	verbCreate   verb = "create"
	verbFind     verb = "find"
	verbSuspend  verb = "suspend"
	verbDestroy  verb = "destroy"
	verbSnapshot verb = "snapshot"
	verbShare    verb = "share"
	verbRelay    verb = "relay"
)

// order is what only a sandbox's host can do. Between nodes it is a line of JSON on a connection of its own, whose
// end cancels it. Lines of [outcome] come back. Nodes of different releases exchange both, so fields are only added.
type order struct {
	Verb       verb                        `json:"verb"`
	Provider   contracts.SandboxProviderID `json:"provider"`
	ID         contracts.SandboxID         `json:"id"`
	ExternalID string                      `json:"externalId,omitempty"`
	Claim      claim                       `json:"claim,omitzero"`

	Snapshot string        `json:"snapshot,omitempty"`
	Image    string        `json:"image,omitempty"`
	IdleFor  time.Duration `json:"idleFor,omitempty"`
	Package  string        `json:"package,omitempty"`
	Folders  []string      `json:"folders,omitempty"`

	progress func(line string)
}

func (o order) handle() Handle { return Handle{ID: o.ID, ExternalID: o.ExternalID} }

// outcome is the last line unless it has Progress.
type outcome struct {
	Progress *string  `json:"progress,omitempty"`
	Failure  *failure `json:"failure,omitempty"`

	Node       contracts.NodeID `json:"node,omitempty"`
	ExternalID string           `json:"externalId,omitempty"`
	Suspended  bool             `json:"suspended,omitempty"`
	Found      bool             `json:"found,omitempty"`
	Path       string           `json:"path,omitempty"`
	Guest      guestapi.Welcome `json:"guest,omitzero"`
	Admission  Admission        `json:"admission,omitzero"`
	// Moved refuses a relay, because another node has become the host.
	Moved bool `json:"moved,omitempty"`
}

// failure is an error with all that callers tell errors apart by.
type failure struct {
	Text     string             `json:"text"`
	Gone     bool               `json:"gone,omitempty"`
	IsOutage bool               `json:"outage,omitempty"`
	Problem  *contracts.Problem `json:"problem,omitempty"`
}

func failureOf(err error) *failure {
	f := &failure{Text: err.Error(), Gone: errors.Is(err, ErrGone), IsOutage: outage.Is(err)}
	f.Problem, _ = errors.AsType[*contracts.Problem](err)
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Outage() (time.Duration, bool) { return 0, f.IsOutage }

func (f *failure) Unwrap() error {
	switch {
	case f.Gone:
		return ErrGone
	case f.Problem != nil:
		return f.Problem
	}
	return nil
}

func (p *Pool) carryOut(ctx context.Context, o order) (done outcome, err error) {
	if err := p.Open(o.ID).claims.admit(cmp.Or(o.Claim, p.claimOf(ctx))); err != nil {
		return done, err
	}
	switch done.Node = p.config.Node; o.Verb {
	case verbCreate:
		done.ExternalID, err = p.Create(ctx, o.Provider, Spec{ID: o.ID, Snapshot: o.Snapshot, Image: o.Image, Progress: o.progress})
	case verbFind:
		done.Found, err = p.has(ctx, o.Provider, o.ID)
	case verbSuspend:
		done.Suspended, err = p.Suspend(ctx, o.Provider, o.handle(), o.IdleFor)
	case verbDestroy:
		// A link would keep a machine running that cannot be destroyed just now.
		p.Open(o.ID).Unlink()
		err = p.Destroy(ctx, o.Provider, o.handle())
	case verbSnapshot:
		err = p.Open(o.ID).BecomeSnapshot(ctx, o.Snapshot)
	case verbShare:
		done.Path, err = p.shareHere(ctx, o)
	default:
		err = outage.Mark(fmt.Errorf("the sandbox's node cannot %s before it has been upgraded", o.Verb))
	}
	return done, err
}

func (p *Pool) has(ctx context.Context, provider contracts.SandboxProviderID, id contracts.SandboxID) (bool, error) {
	driver, err := p.Driver(provider)
	if err != nil {
		return false, err
	}
	machines, err := driver.List(ctx)
	return slices.ContainsFunc(machines, func(machine Handle) bool { return machine.ID == id }), err
}
