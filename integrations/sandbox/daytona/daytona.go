// Package daytona is the [hosted.Provider] for Daytona, written from version 0.230 of its API.
//
// Daytona's API keeps the sandboxes, and a daemon inside each, the toolbox, runs its commands. The proxy before
// the toolbox hands on a request's Authorization header, so the API key goes to the API alone, and the toolbox gets the sandbox's own token.
package daytona

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/foundry-agents/foundry/integrations/sandbox/hosted"
	"github.com/foundry-agents/foundry/integrations/sandbox/hosted/rest"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

const (
	defaultAPIURL = "https://app.daytona.io/api"
	pageSize      = "100"
	// never is the auto-delete interval that keeps a stopped sandbox.
	never = -1
)

// Config is what a provider is made from.
type Config struct {
	// An empty APIURL is the hosted service, and an empty Target or Snapshot is the account's default.
	APIKey, APIURL, Target, Snapshot string
	Transport                        http.RoundTripper
	Log                              *slog.Logger
}

type provider struct {
	config Config
	api    *rest.Client
	// networkOpen is set once a sandbox has been seen whose traffic is not blocked.
	networkOpen atomic.Bool
}

// New returns a provider. It makes no request until it is used.
func New(config Config) hosted.Provider {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &provider{config: config, api: &rest.Client{
		Service: "Daytona", URL: cmp.Or(config.APIURL, defaultAPIURL), Transport: config.Transport, Log: config.Log,
		Header: http.Header{"Authorization": {"Bearer " + config.APIKey}}, Secret: config.APIKey,
	}}
}

func (p *provider) Notices() []string {
	if !p.networkOpen.Load() {
		return nil
	}
	return []string{"Daytona does not let this account block a sandbox's outbound traffic, so commands can reach the hosts that Daytona allows " +
		"without passing Foundry's allowlist; move the account to a tier that has network settings for each sandbox"}
}

type creation struct {
	Name               string            `json:"name"`
	Snapshot           string            `json:"snapshot,omitempty"`
	Target             string            `json:"target,omitempty"`
	Labels             map[string]string `json:"labels"`
	Public             bool              `json:"public"`
	NetworkBlockAll    bool              `json:"networkBlockAll,omitempty"`
	AutoStopInterval   int               `json:"autoStopInterval"`
	AutoDeleteInterval int               `json:"autoDeleteInterval"`
}

// nameOf gives each sandbox of each installation one name. Daytona refuses a second
// machine of that name, and finds a name at once, whereas its lists lag behind.
func nameOf(labels map[string]string) string {
	return fmt.Sprintf("foundry-%.12x", sha256.Sum256([]byte(labels[hosted.OwnerLabel]+"\x00"+labels[hosted.SandboxLabel])))
}

// minutes rounds up, since Daytona takes 0 for no lease at all.
func minutes(lease time.Duration) int { return max(1, int((lease+time.Minute-1)/time.Minute)) }

func (p *provider) Create(ctx context.Context, labels map[string]string, lease time.Duration) (string, error) {
	wanted := creation{
		Name: nameOf(labels), Snapshot: p.config.Snapshot, Target: p.config.Target, Labels: labels,
		NetworkBlockAll: true, AutoStopInterval: minutes(lease), AutoDeleteInterval: never,
	}
	var made record
	create := func() error {
		return p.call(ctx, rest.Call{Method: http.MethodPost, Path: "/sandbox", Body: wanted, Answer: &made, Once: true})
	}
	err := create()
	if says(err, "network access is restricted") {
		wanted.NetworkBlockAll = false
		err = create()
	}
	if rest.Status(err) == http.StatusConflict {
		// An earlier request has taken effect after all.
		if earlier, missing := p.get(ctx, wanted.Name); missing == nil {
			made, err = earlier, nil
		}
	}
	if err == nil {
		_, err = p.start(ctx, made.ID)
	}
	if errors.Is(err, sandbox.ErrGone) {
		err = errors.New("it was deleted before it had started; try again, and look at the account's queue timeout in Daytona's dashboard")
	}
	if err != nil {
		return "", fmt.Errorf("create a sandbox on Daytona: %w", err)
	}
	return made.ID, nil
}

func (p *provider) List(ctx context.Context, labels map[string]string) (machines []hosted.Machine, _ error) {
	if labels[hosted.SandboxLabel] != "" {
		machine, err := p.Inspect(ctx, nameOf(labels))
		if err != nil {
			return nil, hosted.UnlessGone(err)
		}
		return []hosted.Machine{machine}, nil
	}
	filter, err := json.Marshal(labels)
	if err != nil {
		return nil, err
	}
	for query := (url.Values{"labels": {string(filter)}, "limit": {pageSize}}); ; {
		var page struct {
			Items      []record `json:"items"`
			NextCursor string   `json:"nextCursor"`
		}
		if err := p.call(ctx, rest.Call{Method: http.MethodGet, Path: "/sandbox?" + query.Encode(), Answer: &page}); err != nil {
			return nil, fmt.Errorf("list the sandboxes on Daytona: %w", err)
		}
		for _, found := range page.Items {
			if !found.deleted() {
				machines = append(machines, found.machine())
			}
		}
		if page.NextCursor == "" {
			return machines, nil
		}
		query.Set("cursor", page.NextCursor)
	}
}
