package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"syscall"
)

// cpuPeriod is the kernel's default, in microseconds.
const cpuPeriod = 100_000

// Limits bound what all processes of one sandbox use together. Zero is no limit.
type Limits struct {
	MemoryBytes int64
	// Processes counts threads too.
	Processes int
	CPUs      float64
}

// limitFile is one setting of a group.
type limitFile struct {
	name, value string
	// excuse is an error that leaves the limit in force all the same.
	excuse error
}

// files returns the settings of a controller's group, in order, or none if it has no limit.
func (l Limits) files(c controller, unified bool) []limitFile {
	memory, quota := strconv.FormatInt(l.MemoryBytes, 10), strconv.Itoa(int(l.CPUs*cpuPeriod))
	switch {
	// The files for swap exist only where the kernel counts it.
	case c == memoryController && l.MemoryBytes > 0 && unified:
		return []limitFile{{"memory.max", memory, nil}, {"memory.swap.max", "0", fs.ErrNotExist}}
	case c == memoryController && l.MemoryBytes > 0:
		return []limitFile{{"memory.limit_in_bytes", memory, nil}, {"memory.memsw.limit_in_bytes", memory, fs.ErrNotExist}}
	case c == pidsController && l.Processes > 0:
		return []limitFile{{"pids.max", strconv.Itoa(l.Processes), nil}}
	case c == cpuController && l.CPUs > 0 && unified:
		return []limitFile{{"cpu.max", quota + " " + strconv.Itoa(cpuPeriod), nil}, {"cpu.weight", sandboxWeight, nil}}
	case c == cpuController && l.CPUs > 0:
		// A quota above the server's own is refused, and then that one holds.
		return []limitFile{{"cpu.cfs_quota_us", quota, syscall.EINVAL}}
	}
	return nil
}

// enforcement is which of the limits the machine can apply.
type enforcement struct {
	parents []parentGroup
	// notice is empty if it can apply all.
	notice string
}

// enforcement tries each limit on a throw-away sandbox, once.
func (d *Driver) enforcement(ctx context.Context) enforcement {
	d.enforcementOnce.Do(func() {
		// The answer is kept, so it must not depend on one caller's patience.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
		defer cancel()
		var lacking, causes []string
		for _, limit := range []struct {
			name string
			controller
		}{{"memory", memoryController}, {"processes", pidsController}, {"CPU", cpuController}} {
			if d.config.Limits.files(limit.controller, false) == nil {
				continue
			}
			if parent, err := d.probeLimit(ctx, limit.controller); err != nil {
				lacking, causes = append(lacking, limit.name), append(causes, err.Error())
			} else {
				d.enforced.parents = append(d.enforced.parents, parent)
			}
		}
		if lacking != nil {
			d.enforced.notice = fmt.Sprintf("Sandboxes have no limit on %s here (%s); docs/reference/isolation.md says how to give Foundry a cgroup",
				strings.Join(lacking, " or "), causes[0])
		}
	})
	return d.enforced
}

func (d *Driver) probeLimit(ctx context.Context, c controller) (_ parentGroup, err error) {
	parent, err := findParentGroup(c)
	if err != nil {
		return parent, err
	}
	b := d.boot(".probe")
	if err := b.begin(ctx); err != nil {
		return parent, err
	}
	defer func() { err = errors.Join(err, b.stop(ctx)) }()
	groups, err := b.makeGroups([]parentGroup{parent}, d.config.Limits)
	defer groups.close()
	if err != nil {
		return parent, err
	}
	bwrap := d.bubblewrap(ctx, append(groups.options, "--die-with-parent"), "true")
	groups.enclose(bwrap)
	if output, err := bwrap.CombinedOutput(); err != nil {
		return parent, fmt.Errorf("no sandbox starts in a cgroup under %s: %w: %s", parent.dir, err, bytes.TrimSpace(output))
	}
	return parent, nil
}
