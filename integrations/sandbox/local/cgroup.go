package local

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/prometheus/procfs"
)

// controller is one of the kernel's means to limit a group of processes.
type controller string

const (
	memoryController controller = "memory"
	pidsController   controller = "pids"
	cpuController    controller = "cpu"
)

// parentGroup is where sandboxes get their groups for one controller.
type parentGroup struct {
	controller controller
	dir        string
	// unified is set for cgroup v2.
	unified bool
	// pooled puts them in a [poolGroup] of it.
	pooled bool
}

func findParentGroup(c controller) (parentGroup, error) {
	self, err := procfs.Self()
	if err != nil {
		return parentGroup{}, err
	}
	groups, err := self.Cgroups()
	if err != nil {
		return parentGroup{}, err
	}
	mounts, err := self.MountInfo()
	if err != nil {
		return parentGroup{}, err
	}
	return parentGroupAmong(c, groups, mounts)
}

func parentGroupAmong(c controller, groups []procfs.Cgroup, mounts []*procfs.MountInfo) (parentGroup, error) {
	// A controller that is in a v1 hierarchy is in no other.
	i := slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return slices.Contains(g.Controllers, string(c)) })
	unified := i < 0
	if unified {
		i = slices.IndexFunc(groups, func(g procfs.Cgroup) bool { return g.HierarchyID == 0 })
	}
	if i < 0 {
		return parentGroup{}, errors.New("the kernel has no cgroup for it")
	}
	for _, mount := range mounts {
		_, hasController := mount.SuperOptions[string(c)]
		rest, visible := within(mount.Root, groups[i].Path)
		switch dir := filepath.Join(mount.MountPoint, rest); {
		case visible && unified && mount.FSType == "cgroup2":
			return delegatedGroup(c, dir)
		case visible && !unified && mount.FSType == "cgroup" && hasController:
			// A process has one group in a hierarchy, so a pool in that of another limit would take it out of that limit.
			shared := slices.Contains(groups[i].Controllers, string(memoryController)) || slices.Contains(groups[i].Controllers, string(pidsController))
			return parentGroup{controller: c, dir: dir, pooled: c == cpuController && !shared}, nil
		}
	}
	return parentGroup{}, errors.New("the server's cgroup is not mounted")
}

// entrance is the file of a group to which a process with one thread writes 0, to join it.
func (p parentGroup) entrance() string {
	if p.unified {
		return "cgroup.procs"
	}
	// Unlike cgroup.procs, this does not wait for a lock on all the machine's processes.
	return "tasks"
}

// target is where a sandbox sees its group. The guest looks there, and so do
// runtimes such as Java's and Go's, which size themselves by the limits.
func (p parentGroup) target() string {
	if p.unified {
		return "/sys/fs/cgroup"
	}
	return "/sys/fs/cgroup/" + string(p.controller)
}
