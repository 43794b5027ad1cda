package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// stopTimeout is how long a program has between SIGINT and SIGKILL.
const stopTimeout = 30 * time.Second

// accountNames are the users that root may run PostgreSQL as, best first. A bare
// uid would share nothing with other services, but initdb insists on a name.
var accountNames = []string{"postgres", "_postgres", "nobody"}

// account is the user that PostgreSQL's programs run as.
type account struct {
	// other is false for the user that Foundry itself runs as.
	other    bool
	uid, gid int
}

// accountFor chooses the user for a data folder, which may not exist yet.
func accountFor(dataDir string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	info, err := os.Stat(dataDir)
	if err != nil {
		return unprivilegedAccount()
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return account{other: true, uid: int(stat.Uid), gid: int(stat.Gid)}, nil
	}
	wanted, err := unprivilegedAccount()
	if err != nil {
		return account{}, err
	}
	return account{}, fmt.Errorf("%s belongs to root, and PostgreSQL does not run as root; run `chown -R %d:%d %q`",
		dataDir, wanted.uid, wanted.gid, dataDir)
}

func unprivilegedAccount() (account, error) {
	for _, name := range accountNames {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.Atoi(found.Uid)
		gid, gidErr := strconv.Atoi(found.Gid)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{other: true, uid: uid, gid: gid}, nil
		}
	}
	return account{}, errors.New("it does not run as root, and there is no other user for it; run `useradd --system postgres`")
}

// give makes the user the owner of a folder.
func (a account) give(dir string) error {
	if !a.other {
		return nil
	}
	return os.Chown(dir, a.uid, a.gid)
}

// command prepares a program to run as the user. It gets SIGINT when ctx ends
// and, on Linux, when the thread that starts it does.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	// Foundry's own environment holds tokens, and maybe PG* variables.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	// Outside the terminal's process group, the database is not hit by Ctrl-C
	// while Foundry still has its last writes to make.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	interruptWhenOrphaned(cmd.SysProcAttr)
	if a.other {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	cmd.WaitDelay = stopTimeout
	return cmd
}

// run runs a program to its end and returns what it printed.
func (a account) run(ctx context.Context, program string, args ...string) (string, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var stdout, stderr bytes.Buffer
	cmd := a.command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(program), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}
