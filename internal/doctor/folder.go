package doctor

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/foundry-agents/foundry/internal/home"
)

// Below the first of each, PostgreSQL or a clone is about to fail. The second leaves room for a few tasks with their dependencies.
const (
	leastBytes, ampleBytes   = 256 << 20, 5 << 30
	leastInodes, ampleInodes = 2_000, 200_000
)

func (s Subject) folder(context.Context) findings {
	dir, me := s.Config.Home, home.UserName(os.Geteuid())
	nearest := dir.Nearest()
	unwritable := unix.Access(nearest, unix.W_OK|unix.X_OK)
	if other := s.Storage.otherUser; other != "" {
		foreign := checkFolder.warning
		if unwritable != nil {
			foreign = checkFolder.failed
		}
		return findings{foreign(
			fmt.Sprintf("The server on %s has run as %s, and these checks run as %s", dir, other, me),
			fmt.Sprintf("Run `sudo -u %s foundry doctor --home %q`, with the server's variables", other, dir))}
	}
	if info, err := os.Stat(nearest); err == nil && !info.IsDir() {
		return findings{checkFolder.failed(nearest+" is not a folder", "Move it away, or set FOUNDRY_HOME to another folder")}
	}
	if unwritable != nil {
		return findings{checkFolder.failed(fmt.Sprintf("The user %s cannot write to %s (%v)", me, nearest, unwritable),
			fmt.Sprintf("Set FOUNDRY_HOME to a folder that can be written, or run `sudo install -d -o %s %q`", me, dir))}
	}
	if nearest != string(dir) {
		return findings{checkFolder.ok(fmt.Sprintf("%s can be made by the first start", dir))}
	}
	return findings{checkFolder.ok(fmt.Sprintf("%s can be written by %s", dir, me))}
}

func (s Subject) disk(context.Context) findings {
	dir := s.Config.Home.Nearest()
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return findings{checkDisk.skipped(fmt.Sprintf("The disk of %s cannot be measured (%v)", dir, err), "See to the data folder first")}
	}
	return room{bytes: disk.Bavail * uint64(disk.Bsize), inodes: disk.Ffree, countsInodes: disk.Files > 0}.judge(dir)
}

// room is what is free on a disk.
type room struct {
	bytes, inodes uint64
	// countsInodes is false of a file system that makes them as it needs them.
	countsInodes bool
}

func (r room) judge(dir string) findings {
	detail := fmt.Sprintf("%.1f GiB", float64(r.bytes)/(1<<30))
	if r.bytes < 1<<30 {
		detail = fmt.Sprintf("%d MiB", r.bytes>>20)
	}
	if r.countsInodes {
		detail += fmt.Sprintf(" and %d inodes", r.inodes)
	}
	detail += " are free for " + dir
	fix := fmt.Sprintf("Enlarge the disk, or free some of it: `foundry task archive TASK` removes a task's sandbox, and `du -xd1 %q` shows what takes the room", dir)
	switch {
	case r.bytes < leastBytes, r.countsInodes && r.inodes < leastInodes:
		return findings{checkDisk.failed("Only "+detail, fix)}
	case r.bytes < ampleBytes, r.countsInodes && r.inodes < ampleInodes:
		return findings{checkDisk.warning("Only "+detail, fix)}
	}
	return findings{checkDisk.ok(detail)}
}
