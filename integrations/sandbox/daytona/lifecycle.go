package daytona

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/integrations/sandbox/hosted"
	"github.com/foundry-agents/foundry/integrations/sandbox/hosted/rest"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const (
	// changeTimeout bounds a change of state. The longest is the return from the archive.
	changeTimeout = 10 * time.Minute
	// recoverTimeout is how long a sandbox may stay in the error state once its recovery has been asked for.
	recoverTimeout = time.Minute
	// A change is looked at ever less often, from firstGlance to lastGlance.
	firstGlance = 50 * time.Millisecond
	lastGlance  = 2 * time.Second
)

type state string

// Any other state is on the way to one of these.
const (
	started     state = "started"
	stopped     state = "stopped"
	paused      state = "paused"
	archiving   state = "archiving"
	archived    state = "archived"
	failed      state = "error"
	buildFailed state = "build_failed"
	destroying  state = "destroying"
	destroyed   state = "destroyed"
)

// record is what the API says of a sandbox.
type record struct {
	ID               string            `json:"id"`
	Labels           map[string]string `json:"labels"`
	State            state             `json:"state"`
	DesiredState     state             `json:"desiredState"`
	ErrorReason      string            `json:"errorReason"`
	Recoverable      bool              `json:"recoverable"`
	NetworkBlockAll  bool              `json:"networkBlockAll"`
	AutoStopInterval int               `json:"autoStopInterval"`
	ToolboxProxyURL  string            `json:"toolboxProxyUrl"`
}

// Daytona notes the desired state first, so a sandbox that is "started" may be about to stop.
func (r record) running() bool {
	return r.State == started && (r.DesiredState == started || r.DesiredState == "")
}

func (r record) resting() bool {
	return slices.Contains([]state{stopped, paused, archiving, archived}, r.State) && r.DesiredState != started
}

func (r record) broken() bool { return r.State == failed || r.State == buildFailed }

func (r record) deleted() bool {
	return r.State == destroyed || r.State == destroying || r.DesiredState == destroyed
}

func (r record) machine() hosted.Machine {
	return hosted.Machine{ID: r.ID, Labels: r.Labels, Paused: r.resting() || r.broken()}
}

func pathOf(id string) string { return "/sandbox/" + url.PathEscape(id) }

// get takes an id or a name. It returns a sandbox that is still being deleted together with [sandbox.ErrGone].
func (p *provider) get(ctx context.Context, id string) (found record, err error) {
	if err = p.call(ctx, rest.Call{Method: http.MethodGet, Path: pathOf(id), Answer: &found}); err == nil && found.deleted() {
		err = sandbox.ErrGone
	}
	return found, err
}

func (p *provider) Inspect(ctx context.Context, id string) (hosted.Machine, error) {
	found, err := p.get(ctx, id)
	return found.machine(), err
}

// change asks for a change of state. It is no failure that another is under way, since the caller looks again.
func (p *provider) change(ctx context.Context, method, path string) error {
	err := p.call(ctx, rest.Call{Method: method, Path: path})
	if rest.Status(err) == http.StatusConflict || says(err, "state change in progress", "not in valid state", "not in a stoppable state") {
		return nil
	}
	return err
}

// until shows step the sandbox, again and again, until that is done or fails.
func (p *provider) until(ctx context.Context, id string, step func(context.Context, record, error) (done bool, _ error)) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	for pause := firstGlance; ; pause = min(pause*3/2, lastGlance) {
		found, err := p.get(ctx, id)
		if done, err := step(ctx, found, err); done || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("sandbox %s is still in the state %q; try again, or look at it in Daytona's dashboard: %w", id, found.State, context.Cause(ctx))
		}
	}
}

func (p *provider) start(ctx context.Context, id string) (last record, _ error) {
	var recovering time.Time
	err := p.until(ctx, id, func(ctx context.Context, found record, err error) (bool, error) {
		switch last = found; {
		case err != nil || found.running():
			return true, err
		case found.resting():
			return false, p.change(ctx, http.MethodPost, pathOf(id)+"/start")
		case found.broken() && found.Recoverable && recovering.IsZero():
			recovering = time.Now()
			return false, p.change(ctx, http.MethodPost, pathOf(id)+"/recover")
		case found.broken() && found.Recoverable && time.Since(recovering) < recoverTimeout:
			return false, nil
		case found.broken():
			// It is not reported as gone, since Daytona may still have work that no checkpoint has.
			return true, fmt.Errorf("sandbox %s has failed: %.300q; recover it in Daytona's dashboard, or delete it there to go on from the last checkpoint", id, found.ErrorReason)
		}
		return false, nil
	})
	if err == nil && !last.NetworkBlockAll && !p.networkOpen.Swap(true) {
		p.config.Log.WarnContext(ctx, p.Notices()[0])
	}
	return last, err
}

func (p *provider) Resume(ctx context.Context, id string, lease time.Duration) error {
	found, err := p.start(ctx, id)
	if err == nil && found.AutoStopInterval != minutes(lease) {
		err = p.call(ctx, rest.Call{Method: http.MethodPost, Path: fmt.Sprintf("%s/autostop/%d", pathOf(id), minutes(lease))})
	}
	if err != nil {
		return err
	}
	return p.Renew(ctx, id, lease)
}

// Renew reports activity, from which the auto-stop interval counts. What runs in a sandbox is none.
func (p *provider) Renew(ctx context.Context, id string, _ time.Duration) error {
	return p.call(ctx, rest.Call{Method: http.MethodPost, Path: pathOf(id) + "/last-activity"})
}

func (p *provider) Pause(ctx context.Context, id string) error {
	return p.until(ctx, id, func(ctx context.Context, found record, err error) (bool, error) {
		if err == nil && found.running() {
			return false, p.change(ctx, http.MethodPost, pathOf(id)+"/stop")
		}
		return found.machine().Paused, err
	})
}

// Delete returns once nothing of the sandbox runs. Daytona refuses to delete one that is starting or stopping.
func (p *provider) Delete(ctx context.Context, id string) error {
	asked := false
	return p.until(ctx, id, func(ctx context.Context, found record, err error) (bool, error) {
		switch {
		case err == nil:
			asked = true
			return false, p.change(ctx, http.MethodDelete, pathOf(id))
		case found.deleted() && found.State != destroyed && !found.broken():
			return false, nil
		case asked:
			return true, hosted.UnlessGone(err)
		}
		return true, err
	})
}
