package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/integrations/sandbox/relay"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// hostedArchitecture is that of the hosted providers' usual machines.
const hostedArchitecture = "amd64"

func (s Subject) sandboxes(ctx context.Context) (found findings) {
	ctx, cancel := context.WithTimeout(ctx, localPatience)
	defer cancel()
	scratch, err := s.makeScratch()
	if err != nil {
		return findings{checkSandbox.skipped(fmt.Sprintf("There is no folder in which to try one (%v)", err), "See to the data folder and its disk first")}
	}
	defer func() {
		if err := errors.Join(local.DestroyAll(context.WithoutCancel(ctx), scratch), os.RemoveAll(scratch)); err != nil {
			found = append(found, checkSandbox.warning(fmt.Sprintf("The trial's folder could not be removed (%v)", err), fmt.Sprintf("Run `rm -r %q`", scratch)))
		}
	}()
	providers := s.Sandboxes(home.Dir(scratch))
	defer providers.Close()

	inUse := providers.Examine(ctx, s.Patience)
	return append(s.guest(inUse), each(inUse, func(p contracts.SandboxProvider) findings {
		return s.provider(ctx, p, providers.Drivers()[p.ID])
	})...)
}

// makeScratch keeps the trial from a server's own sandboxes. It lies where they do, if it can, so that it meets the same disk and the same rights.
func (s Subject) makeScratch() (string, error) {
	const pattern = ".foundry-doctor-"
	dir, err := os.MkdirTemp(s.Config.Home.Passage(), pattern)
	if err != nil {
		if dir, err = os.MkdirTemp("", pattern); err != nil {
			return "", err
		}
	}
	return dir, os.Chmod(dir, 0o711)
}

func (s Subject) provider(ctx context.Context, p contracts.SandboxProvider, driver sandbox.Driver) findings {
	c, detail := checkSandbox.of(string(p.ID)), "It answers, and no sandbox was made"
	// One that is neither the default nor has settings may have been given up long ago.
	unusable := c.warning
	if p.Default || slices.Contains(s.Config.SandboxProviders.Configured, p.ID) {
		unusable = c.failed
	}
	switch {
	case p.Status == contracts.SandboxProviderUnchecked:
		return findings{unusable(fmt.Sprintf("It has not answered within %s", s.Patience), "Check its address under sandboxProviders in config.toml, the network and HTTPS_PROXY")}
	case p.Status == contracts.SandboxProviderUnusable:
		return told(unusable, p.Reason)
	case p.ID == contracts.SandboxProviderLocal:
		if err := sandbox.Try(ctx, driver); err != nil {
			return findings{unusable(fmt.Sprintf("A sandbox does not start (%v)", err),
				"Check that "+s.Guest+" is of this release and for this machine, and that the data folder's disk has room and is not mounted noexec")}
		}
		detail = "A sandbox has started, answered and ended"
	}
	if p.Default {
		detail += ". This is the default provider"
	}
	return append(findings{c.ok(detail)}, told(c.warning, p.Notices...)...)
}

// guest leaves it to Docker's check to ask for the daemon's architecture.
func (s Subject) guest(inUse []contracts.SandboxProvider) findings {
	var present []string
	lacking := map[string]error{}
	for _, architecture := range []string{"amd64", "arm64"} {
		if _, lacking[architecture] = relay.Program(s.Guest, architecture); lacking[architecture] == nil {
			present = append(present, architecture)
		}
	}
	uses := func(ids ...contracts.SandboxProviderID) bool {
		return slices.ContainsFunc(inUse, func(p contracts.SandboxProvider) bool { return slices.Contains(ids, p.ID) })
	}
	switch {
	case lacking[runtime.GOARCH] != nil && (len(present) == 0 || uses(contracts.SandboxProviderLocal)):
		return told(checkGuest.failed, lacking[runtime.GOARCH].Error())
	case lacking[hostedArchitecture] != nil && uses(contracts.SandboxProviderE2B, contracts.SandboxProviderDaytona):
		return told(checkGuest.warning, lacking[hostedArchitecture].Error())
	}
	return findings{checkGuest.ok("foundry-guest is there for Linux on " + strings.Join(present, " and "))}
}
