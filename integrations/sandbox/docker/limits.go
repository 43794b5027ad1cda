package docker

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/system"
	"github.com/moby/moby/client"
)

const (
	// cpuPeriod is the kernel's default, and minQuota the least that it takes, in microseconds.
	cpuPeriod, minQuota = 100_000, 1000
	// none lifts a limit, where zero would leave it as it is.
	none = -1
)

// Limits bound what all processes of one sandbox use together. Zero is no limit.
type Limits struct {
	MemoryBytes int64
	// Processes counts threads too.
	Processes int
	CPUs      float64
}

// on returns the limits that a daemon can enforce, and the names of the others.
func (l Limits) on(daemon system.Info) (r container.Resources, lacking []string) {
	enforced := func(name string, wanted, able bool) bool {
		if wanted && !able {
			lacking = append(lacking, name)
		}
		return wanted && able
	}
	if enforced("memory", l.MemoryBytes > 0, daemon.MemoryLimit) {
		r.Memory, r.MemorySwap = l.MemoryBytes, none
		if daemon.SwapLimit {
			r.MemorySwap = l.MemoryBytes
		}
	}
	if enforced("processes", l.Processes > 0, daemon.PidsLimit) {
		r.PidsLimit = new(int64(l.Processes))
	}
	if enforced("CPU", l.CPUs > 0, daemon.CPUCfsQuota && daemon.CPUCfsPeriod) {
		r.CPUPeriod, r.CPUQuota = cpuPeriod, max(int64(min(l.CPUs, float64(daemon.NCPU))*cpuPeriod), minQuota)
	}
	return r, lacking
}

// sharedMemory is the size of /dev/shm. Docker's own 64 MiB is too little for a browser or a database.
func (l Limits) sharedMemory(daemon system.Info) int64 {
	return min(cmp.Or(l.MemoryBytes, daemon.MemTotal), daemon.MemTotal) / 2
}

// Notices names the limits that the daemon cannot enforce.
func (d *Driver) Notices(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	// It is for Check to say what is wrong with the daemon.
	e, err := d.engine(ctx)
	if err != nil {
		return nil
	}
	daemon, err := e.describe(ctx)
	if _, lacking := d.config.Limits.on(daemon); err == nil && lacking != nil {
		return []string{fmt.Sprintf("Docker sandboxes have no limit on %s here, since the daemon has no cgroup for that; docs/reference/docker.md says how to give it one",
			strings.Join(lacking, " or "))}
	}
	return nil
}

// renewLimits gives a stopped container the limits of today. Docker cannot lift one on memory.
func (d *Driver) renewLimits(ctx context.Context, e *engine, c *container.InspectResponse) error {
	daemon, err := e.describe(ctx)
	if err != nil {
		return err
	}
	want, _ := d.config.Limits.on(daemon)
	have := c.HostConfig.Resources
	if want.CPUQuota == 0 && have.CPUQuota != 0 {
		want.CPUQuota = none
	}
	if want.PidsLimit == nil && processes(have) != 0 {
		want.PidsLimit = new(int64(none))
	}
	if cmp.Or(want.Memory, have.Memory) == have.Memory && want.CPUQuota == have.CPUQuota && processes(want) == processes(have) {
		return nil
	}
	if _, err := e.ContainerUpdate(ctx, c.ID, client.ContainerUpdateOptions{Resources: &want}); err != nil {
		return fmt.Errorf("change the sandbox's limits: %w", err)
	}
	return nil
}

func processes(r container.Resources) int64 {
	if r.PidsLimit == nil {
		return 0
	}
	return max(*r.PidsLimit, 0)
}
