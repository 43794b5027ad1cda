package local

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/cenkalti/backoff/v5"
)

// groups are the cgroups of one boot.
type groups struct {
	// options have bubblewrap show them, read-only, and fit the sandbox to them.
	options   []string
	entrances []*os.File
}

// groupLink starts the names of the links by which a boot knows its groups. The
// server that removes them may itself run in another group than the one that made them.
const groupLink = "cgroup-"

func (b boot) makeGroups(parents []parentGroup, limits Limits) (g groups, err error) {
	// Servers with different data folders may share a parent, and an id.
	name := "foundry-" + filepath.Base(string(b)) + "-" + rand.Text()[:8]
	for _, parent := range parents {
		place, err := parent.place()
		if err != nil {
			return g, err
		}
		dir := filepath.Join(place, name)
		if err := os.Symlink(dir, b.path(groupLink+string(parent.controller))); err != nil {
			return g, err
		}
		if err := makeGroup(dir); err != nil {
			return g, err
		}
		files := limits.files(parent.controller, parent.unified)
		if parent.unified {
			// The sandbox's user may own the group, and groups within it would keep it from being removed.
			files = append(files, limitFile{name: "cgroup.max.descendants", value: "0"})
		}
		for _, file := range files {
			if err := writeControl(dir, file.name, file.value); err != nil && !errors.Is(err, file.excuse) {
				return g, err
			}
		}
		if parent.controller == memoryController {
			// Killing a process frees none of its files in memory, so they must leave room for the command that removes them.
			g.options = append(g.options, "--size", strconv.FormatInt(limits.MemoryBytes/2, 10), "--tmpfs", "/dev/shm")
		}
		if slices.Contains(g.options, parent.target()) {
			continue
		}
		entrance, err := os.OpenFile(filepath.Join(dir, parent.entrance()), os.O_WRONLY, 0)
		if err != nil {
			return g, err
		}
		g.options, g.entrances = append(g.options, "--ro-bind", dir, parent.target()), append(g.entrances, entrance)
	}
	return g, nil
}

func makeGroup(dir string) error {
	if err := makeDir(dir, 0o755); err != nil {
		return fmt.Errorf("make a cgroup in %s: %w", filepath.Dir(dir), errors.Unwrap(err))
	}
	return nil
}

// enclose makes a command join the groups before it runs, so that no process
// escapes them, whenever the server dies. Its ExtraFiles must be set, and be three at most.
func (g groups) enclose(command *exec.Cmd) {
	if len(g.entrances) == 0 {
		return
	}
	var script strings.Builder
	for _, entrance := range g.entrances {
		fd := 3 + len(command.ExtraFiles)
		command.ExtraFiles = append(command.ExtraFiles, entrance)
		fmt.Fprintf(&script, "echo 0 >&%d && exec %[1]d>&- && ", fd)
	}
	command.Args = slices.Concat([]string{"sh", "-c", script.String() + `exec "$@"`, "sh", command.Path}, command.Args[1:])
	command.Path = "/bin/sh"
}

func (g groups) close() {
	for _, entrance := range g.entrances {
		_ = entrance.Close()
	}
}

// removeGroups waits for bubblewrap's outer process, which ends a moment after the sandbox's own.
func (b boot) removeGroups(ctx context.Context) error {
	for _, c := range []controller{memoryController, pidsController, cpuController} {
		_, err := poll(ctx, func() (struct{}, error) {
			dir, err := os.Readlink(b.path(groupLink + string(c)))
			if err == nil && !isMissing(dir) {
				err = os.Remove(dir)
			}
			if err != nil && !errors.Is(err, syscall.EBUSY) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("remove the sandbox's cgroup: %w", err)
		}
	}
	return nil
}
