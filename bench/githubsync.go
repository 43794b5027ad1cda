package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/bench/internal/harness"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

func init() { harness.Register("github-sync", benchGitHubSync) }

const (
	syncRounds       = 3
	syncRepositories = 500
	syncBranches     = 200
	syncLimitMiB     = 150
	// syncWorkers is the most requests that Foundry has open to GitHub in a pass.
	syncWorkers = 16
)

// syncPass is one reading of all repositories, over the rounds.
type syncPass struct {
	// requests are Foundry's in the latest round.
	requests   []fakegithub.Request
	ours, bare harness.Samples
}

type syncBench struct {
	rig    *harness.Rig
	github *harness.GitHub
	// names is the repositories, and branches has the tips of each.
	names    []string
	branches map[string]map[string]string

	first, second             syncPass
	peakMiB, asked, unchanged harness.Samples
	// resent is the requests of any second pass that were not answered 304.
	resent []fakegithub.Request
}

func benchGitHubSync(ctx context.Context, rig *harness.Rig) error {
	b := &syncBench{rig: rig, branches: map[string]map[string]string{}}
	if err := b.populate(ctx); err != nil {
		return err
	}
	fromNothing := func(ctx context.Context) error {
		return rig.Scope(func() error { return b.measureFoundry(ctx) })
	}
	// Foundry is first, since the bare client repeats its requests.
	if err := harness.Alternate(ctx, syncRounds, fromNothing, b.measureBare); err != nil {
		return err
	}
	rig.Report(
		harness.Figure{Name: "github-sync", Unit: "MiB", Ours: b.peakMiB.Median(), Reference: syncLimitMiB, Target: harness.AtMost(1)},
		harness.Figure{Name: "github-sync-304", Unit: "answers", Ours: b.unchanged.Median(), Reference: b.asked.Median(), Target: harness.AtLeast(1)},
		harness.Figure{Name: "github-sync-first-pass", Unit: "s", Ours: b.first.ours.Median(), Reference: b.first.bare.Median()},
		harness.Figure{Name: "github-sync-second-pass", Unit: "s", Ours: b.second.ours.Median(), Reference: b.second.bare.Median()},
	)
	if len(b.resent) > 0 {
		return fmt.Errorf("%d answers in the second passes were not 304, such as %+v", len(b.resent), b.resent[0])
	}
	return nil
}

func (b *syncBench) populate(ctx context.Context) (err error) {
	b.rig.Logf("creating %d repositories of %d branches", syncRepositories, syncBranches)
	if b.github, err = b.rig.StartGitHub(); err != nil {
		return err
	}
	repositories, err := b.github.CreateRepositories("acme", syncRepositories)
	if err != nil {
		return err
	}
	for _, repository := range repositories {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		tip, tips := repository.Tip("main"), map[string]string{}
		for i := range syncBranches - 1 {
			tips[fmt.Sprintf("feature/%d-change-%03d", repository.ID(), i)] = tip
		}
		if err := repository.CreateBranches(slices.Collect(maps.Keys(tips)), tip); err != nil {
			return err
		}
		tips["main"] = tip
		b.names, b.branches[repository.FullName()] = append(b.names, repository.FullName()), tips
	}
	return nil
}

func (b *syncBench) measureFoundry(ctx context.Context) error {
	db, err := b.rig.StartPostgres(ctx)
	if err != nil {
		return err
	}
	foundry, err := b.rig.StartFoundry(ctx, db, b.github.Env())
	if err != nil {
		return err
	}
	if err := b.runPass(ctx, "first", &b.first, foundry, func() error { return foundry.AddOwner(ctx, "acme") }); err != nil {
		return err
	}
	err = b.runPass(ctx, "second", &b.second, foundry, func() error {
		_, err := harness.Each(ctx, syncWorkers, b.names, func(ctx context.Context, name string) error {
			_, err := foundry.Client.SyncRepository(ctx, name)
			return err
		})
		return err
	})
	if err != nil {
		return err
	}
	usage, err := foundry.Usage()
	if err != nil {
		return err
	}
	b.peakMiB.Add(float64(usage.PeakResident) / harness.MiB)

	// Adding a repository does not list its issues, so the second pass is the first to, and has no ETag for that.
	listed := map[string]bool{}
	repeated := slices.DeleteFunc(slices.Clone(b.second.requests), func(r fakegithub.Request) bool {
		first := strings.HasSuffix(r.Path, "/issues") && !listed[r.Path]
		listed[r.Path] = true
		return first
	})
	b.rig.Logf("Foundry, second pass: %d of its requests were the first for a repository's issues", len(b.second.requests)-len(repeated))
	resent := slices.DeleteFunc(slices.Clone(repeated), func(r fakegithub.Request) bool { return r.Status == http.StatusNotModified })
	b.resent = append(b.resent, resent...)
	b.asked.Add(float64(len(repeated)))
	b.unchanged.Add(float64(len(repeated) - len(resent)))
	return b.checkThorough()
}

// runPass times read, notes the requests that it causes, and checks what it leaves.
func (b *syncBench) runPass(ctx context.Context, label string, pass *syncPass, foundry *harness.Foundry, read func() error) error {
	earlier, began := len(b.github.Requests()), time.Now()
	if err := read(); err != nil {
		return fmt.Errorf("%s pass: %w", label, err)
	}
	took := time.Since(began)
	pass.ours.Add(took.Seconds())
	pass.requests = b.github.Requests()[earlier:]
	usage, err := foundry.Usage()
	if err != nil {
		return err
	}
	b.rig.Logf("Foundry, %s pass: %d requests in %.1f s; so far %.1f s of CPU and a peak of %d MiB",
		label, len(pass.requests), took.Seconds(), usage.CPU.Seconds(), usage.PeakResident/harness.MiB)
	return b.checkBranches(ctx, foundry)
}

func (b *syncBench) checkBranches(ctx context.Context, foundry *harness.Foundry) error {
	for name, want := range b.branches {
		repository, err := foundry.Client.Repository(ctx, name)
		if err != nil {
			return err
		}
		got := map[string]string{}
		for _, branch := range repository.Branches {
			got[branch.Name] = branch.SHA
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("the %d branches of %s are not the %d on GitHub", len(got), name, len(want))
		}
	}
	return nil
}

// checkThorough keeps a second pass from looking good by asking for less.
func (b *syncBench) checkThorough() error {
	again := map[string]bool{}
	for _, request := range b.second.requests {
		again[addressOf(request)] = true
	}
	for _, request := range b.first.requests {
		if strings.HasPrefix(request.Path, "/api/v3/repos/") && !again[addressOf(request)] {
			return fmt.Errorf("the second pass left out %s", addressOf(request))
		}
	}
	return nil
}

// measureBare repeats Foundry's requests and keeps only the ETags, which shows how much of a pass is the stand-in's.
func (b *syncBench) measureBare(ctx context.Context) error {
	var etags sync.Map
	client := b.rig.HTTPClient()
	repeat := func(ctx context.Context, made fakegithub.Request) error {
		address := addressOf(made)
		request, err := http.NewRequestWithContext(ctx, made.Method, b.github.URL+address, nil)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+harness.GitHubToken)
		status := http.StatusOK
		if etag, known := etags.Load(address); known {
			request.Header.Set("If-None-Match", etag.(string))
			status = http.StatusNotModified
		}
		header, err := harness.Expect(client, request, status)
		if err == nil && status == http.StatusOK {
			etags.Store(address, header.Get("ETag"))
		}
		return err
	}
	for _, pass := range []*syncPass{&b.first, &b.second} {
		took, err := harness.Each(ctx, syncWorkers, pass.requests, repeat)
		if err != nil {
			return err
		}
		pass.bare.Add(took.Seconds())
		b.rig.Logf("the bare client: %d requests in %.1f s", len(pass.requests), took.Seconds())
	}
	return nil
}

func addressOf(request fakegithub.Request) string { return request.Path + "?" + request.Query }
