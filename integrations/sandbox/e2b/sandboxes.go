package e2b

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/integrations/sandbox/hosted"
	"github.com/foundry-agents/foundry/integrations/sandbox/hosted/rest"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// settleTimeout is how long a sandbox may be between two states. A pause saves all of its memory.
const settleTimeout = 2 * time.Minute

type lifetime struct {
	Seconds int `json:"timeout"`
}

func lifetimeOf(lease time.Duration) lifetime { return lifetime{int(math.Ceil(lease.Seconds()))} }

// creation sends its false fields too, since E2B's defaults for them are true or the team's choice.
type creation struct {
	lifetime
	Template  string            `json:"templateID"`
	Metadata  map[string]string `json:"metadata"`
	AutoPause bool              `json:"autoPause"`
	Internet  bool              `json:"allow_internet_access"`
	Network   struct {
		Public bool `json:"allowPublicTraffic"`
	} `json:"network"`
}

// description is any of the forms in which the API describes a sandbox.
type description struct {
	ID          string            `json:"sandboxID"`
	Metadata    map[string]string `json:"metadata"`
	State       string            `json:"state"`
	Domain      string            `json:"domain"`
	EnvdVersion string            `json:"envdVersion"`
	EnvdToken   string            `json:"envdAccessToken"`
}

func (d description) machine() hosted.Machine {
	paused := d.State == "paused"
	return hosted.Machine{ID: d.ID, Labels: d.Metadata, Paused: paused, Frozen: paused}
}

func (p *provider) call(ctx context.Context, call rest.Call) error {
	_, err := p.api.JSON(ctx, call)
	return advise(err)
}

func pathOf(id string) string { return "/sandboxes/" + url.PathEscape(id) }

func (p *provider) Create(ctx context.Context, labels map[string]string, lease time.Duration) (string, error) {
	var created description
	err := p.call(ctx, rest.Call{
		Method: http.MethodPost, Path: "/v2/sandboxes", Once: true, Answer: &created,
		Body: creation{lifetime: lifetimeOf(lease), Template: p.config.Template, Metadata: labels, AutoPause: true},
	})
	if isAbsent(err) {
		return "", fmt.Errorf("%w; build the template %q for this key's team, or change template %s", err, p.config.Template, settings)
	} else if err != nil {
		return "", err
	}
	return created.ID, p.remember(created)
}

// Inspect is the only judge of whether a sandbox is gone. Other routes answer 404 for one that is paused, or for its template.
func (p *provider) Inspect(ctx context.Context, id string) (hosted.Machine, error) {
	var found description
	err := p.call(ctx, rest.Call{Method: http.MethodGet, Path: pathOf(id), Answer: &found})
	if isAbsent(err) {
		p.forget(id)
		err = sandbox.ErrGone
	}
	return found.machine(), err
}

// orGone replaces a 404 with [sandbox.ErrGone], if that is what it means.
func (p *provider) orGone(ctx context.Context, id string, err error) error {
	if isAbsent(err) {
		if _, cause := p.Inspect(ctx, id); errors.Is(cause, sandbox.ErrGone) {
			return cause
		}
	}
	return err
}

func (p *provider) Resume(ctx context.Context, id string, lease time.Duration) error {
	var resumed description
	connect := func() error {
		return settle(ctx, func() error {
			return p.call(ctx, rest.Call{Method: http.MethodPost, Path: "/v2" + pathOf(id) + "/connect", Body: lifetimeOf(lease), Answer: &resumed})
		})
	}
	err := connect()
	if isSpent(err) {
		p.config.Log.InfoContext(ctx, "a sandbox has run for as long as the E2B plan allows at a time; it is paused and resumed", "id", id)
		if err = p.Pause(ctx, id); err == nil {
			err = connect()
		}
	}
	if err != nil {
		return p.orGone(ctx, id, err)
	}
	return p.remember(resumed)
}

func (p *provider) Renew(ctx context.Context, id string, lease time.Duration) error {
	err := p.call(ctx, rest.Call{Method: http.MethodPost, Path: pathOf(id) + "/timeout", Body: lifetimeOf(lease)})
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		p.config.Log.WarnContext(ctx, "the lease of an E2B sandbox was not renewed", "id", id, "error", err)
	}
	return p.orGone(ctx, id, err)
}

func (p *provider) Pause(ctx context.Context, id string) error {
	p.forget(id)
	return settle(ctx, func() error {
		err := p.call(ctx, rest.Call{Method: http.MethodPost, Path: pathOf(id) + "/pause", Body: struct{}{}})
		if rest.Status(err) != http.StatusConflict {
			return p.orGone(ctx, id, err)
		}
		machine, cause := p.Inspect(ctx, id)
		if machine.Paused {
			return nil
		}
		return cmp.Or(cause, err)
	})
}

func (p *provider) Delete(ctx context.Context, id string) error {
	p.forget(id)
	return p.orGone(ctx, id, p.call(ctx, rest.Call{Method: http.MethodDelete, Path: pathOf(id)}))
}

// settle repeats a request for as long as it finds the sandbox between two states.
func settle(ctx context.Context, request func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := request()
		if rest.Status(err) != http.StatusConflict {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(settleTimeout))
	return err
}
