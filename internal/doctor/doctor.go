// Package doctor checks all that a server depends on, and gives the fix for each failure.
//
// The same checks serve a running server and one that would be started. They change
// nothing that lasts, run at the same time, and give up on a peer that is silent.
// Most findings are the errors of Foundry's own clients, which hold no secret.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/github"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/secret"
)

const (
	// defaultPatience is how long another machine has for a check.
	defaultPatience = 15 * time.Second
	// localPatience is how long this one has to start PostgreSQL or a sandbox, which is slow only under load.
	localPatience = time.Minute
)

// Subject is the parts of a server, whether it runs or not.
type Subject struct {
	// Config includes the saved settings. Unused says which of those are left out, and why.
	Config config.Config
	Unused []string
	// Server is nil if none runs.
	Server  *Server
	Storage *Storage
	// Key is the one that a start would use, unless that fails with KeyError.
	Key      *secret.Key
	KeyError error
	// Guest is the path of foundry-guest.
	Guest string
	// Sandboxes returns providers of the caller's own, whose local one works in dir.
	Sandboxes func(dir home.Dir) *placement.Providers
	GitHub    *github.Client
	Models    *model.Router
	// Routes are tried in place of the default ones.
	Routes model.Routes
	// Patience is how long another machine has for a check. Zero is the default.
	Patience time.Duration
}

// Server is what only a running one knows. Each text has a cause and a next step.
type Server struct {
	Version string
	// Refusals and Failures are of GitHub's deliveries, and Problems are all others.
	Refusals, Failures, Problems []string
}

// findings are the outcome of one check.
type findings = []contracts.Finding

// Examine runs every check.
func Examine(ctx context.Context, s Subject) contracts.Diagnosis {
	s.Patience = cmp.Or(s.Patience, defaultPatience)
	checks := []func(context.Context) findings{
		s.server, s.settings, s.address, s.folder, s.disk, s.database, s.secretKey, s.sandboxes, s.proxy, s.github, s.models,
	}
	found := each(checks, func(run func(context.Context) findings) findings { return run(ctx) })
	return contracts.Diagnosis{Running: s.Server != nil, Findings: found}
}

// Unusable is the diagnosis of settings that cannot be loaded, with a finding for each line of the error.
func Unusable(err error) (d contracts.Diagnosis) {
	fix := "Correct that, in the environment or in config.toml; docs/settings.md describes each setting."
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		fix = "Run this as the server's user, and check that FOUNDRY_HOME is a folder in which that user may read and write."
	}
	for line := range strings.Lines(err.Error()) {
		d.Findings = append(d.Findings, checkSettings.failed(advice(line, fix)))
	}
	d.Findings = append(d.Findings, checkServer.skipped("Nothing else can be checked without valid settings.", "Run `foundry doctor` again when they are."))
	return d
}

// each examines all items at once, and keeps their order.
func each[T any](items []T, examine func(T) findings) findings {
	results := make([]findings, len(items))
	var running sync.WaitGroup
	for i, item := range items {
		running.Go(func() { results[i] = examine(item) })
	}
	running.Wait()
	return slices.Concat(results...)
}
