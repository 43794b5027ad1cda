package local

import (
	"path/filepath"
	"runtime"
	"strconv"
)

// By the kernel's default each sandbox weighs as much as the server, which many busy ones would starve.
const (
	// sandboxWeight is for cgroup v2, where sandboxes compete only with the [serverGroup], which has 100.
	sandboxWeight = "1"

	// poolGroup is for cgroup v1. There they compete with each thread of whatever else is in the server's group,
	// which may be the whole machine, and a low weight would starve them in turn. So they share one weight.
	poolGroup = "foundry-sandboxes"
	// threadShares is the weight of one thread under cgroup v1.
	threadShares = 1024
)

// place returns the folder for the sandboxes' groups. A pool stays, since other servers may share it.
func (p parentGroup) place() (string, error) {
	if !p.pooled {
		return p.dir, nil
	}
	pool := filepath.Join(p.dir, poolGroup)
	if err := makeGroup(pool); err != nil {
		return "", err
	}
	return pool, writeControl(pool, "cpu.shares", strconv.Itoa(threadShares*runtime.NumCPU()))
}
