package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/foundry-agents/foundry/integrations/sandbox/gitwrapper"
	"github.com/foundry-agents/foundry/internal/home"
	"github.com/foundry-agents/foundry/internal/install"
)

const probeTimeout = 20 * time.Second

// namespaceRefusal matches bubblewrap's words for a machine that keeps it from making namespaces.
var namespaceRefusal = regexp.MustCompile(`namespace|not permitted|uid map`)

// Check runs Bash and git in a throw-away sandbox. A success is remembered,
// and a failure is not, so a machine that is put right needs no restart.
func (d *Driver) Check(ctx context.Context) error {
	d.checkMu.Lock()
	defer d.checkMu.Unlock()
	// Whoever deletes all sandboxes deletes what they share as well.
	if d.checked && !isMissing(d.shared("foundry-guest")) {
		return nil
	}
	if runtime.GOOS != "linux" {
		return errors.New("the local sandbox provider needs Linux; choose another, such as docker, or run Foundry on Linux")
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("bubblewrap is not installed; " + install.PackageAdvice("bubblewrap"))
	}
	if err := d.checkMounts(); err != nil {
		return err
	}
	if err := d.installShared(); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		for _, dir := range append([]string{d.dir}, d.config.Mounts...) {
			if err := home.Reachable(dir, unprivilegedID, unprivilegedID); err != nil {
				return fmt.Errorf("sandboxes run as user %d: %w", unprivilegedID, err)
			}
		}
	}
	if err := d.probe(ctx); err != nil {
		return err
	}
	d.checked = true
	return nil
}

// Notices says what sandboxes lack on this machine. It has nothing to add to a failed Check.
func (d *Driver) Notices(ctx context.Context) (notices []string) {
	if d.Check(ctx) != nil {
		return nil
	}
	if notice := d.enforcement(ctx).notice; notice != "" {
		notices = append(notices, notice)
	}
	if overlays, err := d.useOverlays(ctx); err == nil && !overlays && !d.config.CopySnapshots {
		notices = append(notices, "Sandboxes start from a copy of their snapshot, which is slower than an overlay; "+
			"overlays need bubblewrap 0.11, Linux 5.11 and a data folder on a file system such as ext4, XFS or Btrfs")
	}
	return notices
}

func (d *Driver) checkMounts() error {
	for _, dir := range d.config.Mounts {
		for _, volume := range volumes {
			if _, hidden := within(dir, volume.target); hidden {
				return fmt.Errorf("a mount of %s would hide the sandbox's own %s; "+
					"name a folder inside it in sandboxProviders.local in config.toml", dir, volume.target)
			}
		}
	}
	return nil
}

func (d *Driver) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	output, err := d.bubblewrap(ctx, []string{"--die-with-parent"}, "bash", "--noprofile", "--norc", "-c", "git --version").CombinedOutput()
	if err == nil {
		return nil
	}
	output = bytes.TrimSpace(output)
	advice := "check sandboxProviders.local in config.toml, and that bubblewrap works for this user"
	switch {
	case bytes.Contains(output, []byte("git: command not found")):
		advice = install.PackageAdvice("git")
	case !namespaceRefusal.Match(output):
	case restrictedByAppArmor():
		advice = "AppArmor restricts user namespaces here; docs/reference/installing.md says how to install the profile that bubblewrap needs"
	default:
		advice = "allow unprivileged user namespaces on this machine, or in the container that Foundry runs in, as docs/reference/installing.md describes"
	}
	return fmt.Errorf("bubblewrap cannot run a sandbox (%w: %s); %s", err, output, advice)
}

func restrictedByAppArmor() bool {
	setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	return bytes.HasPrefix(setting, []byte("1"))
}

func (d *Driver) shared(name string) string { return filepath.Join(d.dir, ".shared", name) }

// installShared writes the files that all sandboxes mount. The guest is copied
// because their user may be unable to reach the original.
func (d *Driver) installShared() error {
	guest, err := os.ReadFile(d.config.Guest)
	if err != nil {
		return fmt.Errorf("foundry-guest must be beside foundry (%w); %s", err, install.GuestAdvice(d.config.Guest, runtime.GOARCH))
	}
	if err := errors.Join(makeDir(d.dir, 0o711), makeDir(d.shared(""), 0o711)); err != nil {
		return err
	}
	err = replaceFile(d.shared("foundry-guest"), guest, 0o755)
	err = errors.Join(err, replaceFile(d.shared("git"), gitwrapper.Script, 0o755))
	if d.config.Agents != "" {
		// A sandbox that starts before the first agent is installed is to see it too.
		err = errors.Join(err, makeDir(d.config.Agents, 0o755))
	}
	for name, content := range generatedEtc {
		err = errors.Join(err, replaceFile(d.shared(name), []byte(content), 0o644))
	}
	return err
}

// replaceFile leaves running sandboxes with the file that they mounted.
func replaceFile(path string, content []byte, mode os.FileMode) error {
	next := path + ".new"
	if err := os.WriteFile(next, content, mode); err != nil {
		return err
	}
	if err := os.Chmod(next, mode); err != nil {
		return err
	}
	return os.Rename(next, path)
}
