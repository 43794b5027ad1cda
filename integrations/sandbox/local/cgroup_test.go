package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/foundry-agents/foundry/internal/check"
)

// A machine has one layout of cgroups, which limits_test.go uses. These tests have the others as plain folders.

func TestTheParentGroupUnderV1IsTheServersOwn(t *testing.T) {
	t.Parallel()
	groups := []procfs.Cgroup{{HierarchyID: 3, Controllers: []string{"cpu", "cpuacct"}, Path: "/container/service"}, {Path: "/"}}
	mount := func(root, point, option string) *procfs.MountInfo {
		return &procfs.MountInfo{Root: root, MountPoint: point, FSType: "cgroup", SuperOptions: map[string]string{option: ""}}
	}
	mounts := []*procfs.MountInfo{mount("/", "/cg/cpuset", "cpuset"), mount("/other", "/cg/other", "cpu"), mount("/container", "/cg/cpu", "cpu")}

	parent, err := parentGroupAmong(cpuController, groups, mounts)
	check.NoError(t, err)
	check.Equal(t, "folder", parent.dir, "/cg/cpu/service")
	check.Equal(t, "pooled", parent.pooled, true)

	withMemory := []procfs.Cgroup{{HierarchyID: 3, Controllers: []string{"cpu", "memory"}, Path: "/container/service"}}
	parent, err = parentGroupAmong(cpuController, withMemory, mounts)
	check.NoError(t, err)
	check.Equal(t, "pooled in a hierarchy with memory", parent.pooled, false)

	_, err = parentGroupAmong(cpuController, groups, mounts[:2])
	check.Error(t, err, "not mounted")
	_, err = parentGroupAmong(memoryController, groups[:1], mounts)
	check.Error(t, err, "no cgroup")
}

func TestAV2GroupIsChangedOnlyIfItIsDelegated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		own, controllers, passedOn string
		wantPassedOn, wantError    string
	}{
		"a login's":             {own: "/unit", controllers: "memory pids", wantError: "is not delegated"},
		"one that passes it on": {own: "/unit", controllers: "memory", passedOn: "memory", wantPassedOn: "memory"},
		"a service's own":       {own: "/foundry.service", controllers: "memory", wantError: "DelegateSubgroup=foundry-server"},
		"a delegated one":       {own: "/unit/" + serverGroup, controllers: "memory pids", wantPassedOn: "+memory"},
		"one that lacks it":     {own: "/unit/" + serverGroup, controllers: "pids", wantError: "was not given the memory controller"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			unit := filepath.Join(root, strings.TrimSuffix(c.own, serverGroup))
			check.NoError(t, os.MkdirAll(filepath.Join(root, c.own), 0o700))
			for name, content := range map[string]string{"cgroup.controllers": c.controllers, "cgroup.subtree_control": c.passedOn, "cgroup.procs": ""} {
				check.NoError(t, os.WriteFile(filepath.Join(unit, name), []byte(content), 0o600))
			}

			parent, err := parentGroupAmong(memoryController,
				[]procfs.Cgroup{{Path: c.own}}, []*procfs.MountInfo{{Root: "/", MountPoint: root, FSType: "cgroup2"}})

			if c.wantError != "" {
				check.Error(t, err, c.wantError)
			} else {
				check.NoError(t, err)
				check.Equal(t, "folder", parent.dir, unit)
			}
			passedOn, err := os.ReadFile(filepath.Join(unit, "cgroup.subtree_control"))
			check.NoError(t, err)
			check.Equal(t, "controllers passed on", string(passedOn), c.wantPassedOn)
		})
	}
}

func TestAV2GroupGetsItsQuotaAndTheLeastWeight(t *testing.T) {
	t.Parallel()
	settings := map[string]string{}
	for _, file := range (Limits{CPUs: 2}).files(cpuController, true) {
		settings[file.name] = file.value
	}

	check.Equal(t, "settings", settings, map[string]string{"cpu.max": "200000 100000", "cpu.weight": "1"})
}
