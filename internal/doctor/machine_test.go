package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/certificate"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/placement"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

func TestRoomOnTheDisk(t *testing.T) {
	want(t, room{bytes: 40 << 30, inodes: 1e6, countsInodes: true}.judge("/data"), checkDisk, ok, "40.0 GiB and 1000000 inodes")
	want(t, room{bytes: 40 << 30}.judge("/data"), checkDisk, ok, "40.0 GiB are free")
	want(t, room{bytes: 2 << 30}.judge("/data"), checkDisk, warning, "2.0 GiB", "foundry task archive")
	want(t, room{bytes: 100 << 20}.judge("/data"), checkDisk, failed, "100 MiB", `du -xd1 "/data"`)
	want(t, room{bytes: 40 << 30, inodes: 9000, countsInodes: true}.judge("/data"), checkDisk, warning, "9000 inodes")
	want(t, room{bytes: 40 << 30, countsInodes: true}.judge("/data"), checkDisk, failed, "0 inodes")
}

func TestTheDataFolder(t *testing.T) {
	dir := t.TempDir()
	at := func(path string, storage Storage) findings {
		return Subject{Config: config.Config{Home: home.Dir(path)}, Storage: &storage}.folder(t.Context())
	}
	check.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	want(t, at(dir, Storage{}), checkFolder, ok, "can be written")
	want(t, at(dir+"/new/home", Storage{}), checkFolder, ok, "can be made")
	want(t, at(dir+"/file/home", Storage{}), checkFolder, failed, "file is not a folder", "FOUNDRY_HOME")
	want(t, at(dir, Storage{otherUser: "foundry"}), checkFolder, warning, "sudo -u foundry foundry doctor")
}

func TestTheAddressAndItsCertificate(t *testing.T) {
	s := Subject{Config: config.Config{Listen: "127.0.0.1:0", Cluster: config.Cluster{Listen: silentAddress(t)}}, Storage: &Storage{}}
	want(t, s.address(t.Context()), checkAddress.of(s.Config.Listen), ok)
	want(t, s.address(t.Context()), checkAddress.of(s.Config.Cluster.Listen), failed, "already in use", "FOUNDRY_CLUSTER_LISTEN")

	file := filepath.Join(t.TempDir(), "tls.pem")
	s.Config.TLS = config.TLS{CertFile: file, KeyFile: file}
	for left, status := range map[time.Duration]contracts.FindingStatus{-time.Minute: failed, 24 * time.Hour: warning, 1000 * time.Hour: ok} {
		check.NoError(t, os.WriteFile(file, must(certificate.SelfSigned(time.Now().Add(left), "foundry.test")), 0o600))
		want(t, s.address(t.Context()), checkAddress.of("certificate"), status)
	}
}

// asked is a provider of which there is only a check.
type asked struct {
	placement.Absent
	check func(context.Context) error
}

func (a asked) Check(ctx context.Context) error { return a.check(ctx) }

// withSandboxes has the real local provider, a Docker that is not running, and e2b if that is given.
func withSandboxes(t *testing.T, guest string, e2b sandbox.Driver) Subject {
	s := Subject{Config: config.Config{Home: home.Dir(filepath.Join(sandboxtest.Home(t), "home"))}, Guest: guest, Patience: ample}
	if e2b != nil {
		s.Config.SandboxProviders.Configured = []contracts.SandboxProviderID{contracts.SandboxProviderE2B}
	}
	s.Sandboxes = func(dir home.Dir) *placement.Providers {
		return placement.New(placement.Config{
			Drivers: map[contracts.SandboxProviderID]sandbox.Driver{
				contracts.SandboxProviderLocal:  local.New(local.Config{Home: string(dir), Guest: guest}),
				contracts.SandboxProviderDocker: placement.Absent{Cause: errors.New("the daemon is not running; start it")},
				contracts.SandboxProviderE2B:    e2b,
			},
			Configured: s.Config.SandboxProviders.Configured, Used: func(context.Context) []contracts.SandboxProviderID { return nil },
		})
	}
	t.Cleanup(func() { check.Equal(t, "what the trial has left", len(must(os.ReadDir(s.Config.Home.Nearest()))), 0) })
	return s
}

func TestASandboxIsStartedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := withSandboxes(t, sandboxtest.Guest(t), asked{check: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }})
	s.Patience = brief
	found := s.sandboxes(t.Context())
	want(t, found, checkGuest, ok, runtime.GOARCH)
	want(t, found, checkSandbox.of("local"), ok, "has started", "default")
	want(t, found, checkSandbox.of("e2b"), failed, "has not answered within", "HTTPS_PROXY")
}

func TestWithoutAGuestNoProviderWorks(t *testing.T) {
	t.Parallel()
	found := withSandboxes(t, filepath.Join(t.TempDir(), "foundry-guest"), nil).sandboxes(t.Context())
	want(t, found, checkGuest, failed, "no foundry-guest")
	want(t, found, checkSandbox.of("local"), failed, "foundry-guest")
	want(t, found, checkSandbox.of("docker"), warning, "Fix: Start it")
}

func TestAGuestThatDoesNotRunIsFound(t *testing.T) {
	t.Parallel()
	found := withSandboxes(t, "/bin/true", nil).sandboxes(t.Context())
	want(t, found, checkSandbox.of("local"), failed, "does not start", "Check that /bin/true is of this release")
}
