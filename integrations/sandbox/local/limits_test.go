package local_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/integrations/sandbox/local"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

// limited returns a sandbox with limits. On a machine that cannot set them, it checks the notice and skips the test.
func limited(t *testing.T, options sandboxtest.Options) *sandboxtest.Sandbox {
	t.Helper()
	t.Parallel()
	s := sandboxtest.New(t, options)
	for _, notice := range s.Driver.Notices(t.Context()) {
		if strings.Contains(notice, "no limit") {
			check.Text(t, notice, "docs/reference/isolation.md")
			sandboxtest.Skip(t, notice)
		}
	}
	return s
}

func shell(t *testing.T, s *sandboxtest.Sandbox, script string) sandbox.Result {
	t.Helper()
	result, err := s.Shell(t.Context(), s.Ticket(), script, sandboxtest.Patience)
	check.NoError(t, err)
	return result
}

// .ci/list-skips runs this to learn why other tests are skipped.
func TestTheMachineHasCgroupsAndOverlays(t *testing.T) {
	t.Parallel()
	s := sandboxtest.New(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 256 << 20, Processes: 100, CPUs: 1}})

	if notices := s.Driver.Notices(t.Context()); notices != nil {
		sandboxtest.Skip(t, strings.Join(notices, ". "))
	}
}

func TestTheMemoryLimitEndsTheCommandAndSparesTheRest(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 64 << 20}})
	boot, service := s.Ticket().BootID, s.Run("sleep infinity & echo $!")

	result := shell(t, s, "head --bytes=1G /dev/zero | tail --lines=1 >/dev/null")

	check.Equal(t, "code", result.Code, 137)
	check.Equal(t, "limit", result.Limit, guestapi.Limit{Resource: guestapi.Memory, Max: 64 << 20})
	check.Equal(t, "guest", s.Ticket().BootID, boot)
	after := shell(t, s, "kill -0 "+service)
	check.Equal(t, "the next command finds the service", after.OK(), true)
	check.Equal(t, "the next command's limit", after.Limit, guestapi.Limit{})
}

func TestTheGuestSurvivesThoughItIsTheLargestProcess(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 64 << 20}})
	boot := s.Ticket().BootID

	// Each of these holds two megabytes. Only the limit lets one end.
	result := shell(t, s, `for i in {1..60}; do { head --bytes=2M /dev/zero; sleep 60; } | tail --lines=1 >/dev/null &
		done; until grep -qs '^oom_kill [1-9]' /sys/fs/cgroup/memory{.events,/memory.oom_control}; do :; done; kill 0`)

	check.Equal(t, "limit", result.Limit.Resource, guestapi.Memory)
	check.Equal(t, "guest", s.Ticket().BootID, boot)
}

func TestWritingMoreThanTheMemoryLimitIsNoFault(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 64 << 20}})

	result := shell(t, s, "head --bytes=100M /dev/zero >/tmp/large")

	check.Equal(t, "success", result.OK(), true)
	check.Equal(t, "limit", result.Limit, guestapi.Limit{})
}

func TestFillingSharedMemoryLeavesRoomToEmptyIt(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 64 << 20}})

	check.Text(t, s.Run("! head --bytes=100M /dev/zero >/dev/shm/large"), "No space left")

	check.Equal(t, "what is left", s.Run("rm /dev/shm/large; ls /dev/shm"), "")
}

func TestASetupThatPassesTheMemoryLimitSaysSo(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 64 << 20}})

	err := s.Setup(t.Context(), "setup", "head --bytes=1G /dev/zero | tail --lines=1 >/dev/null", sandboxtest.Patience, t.Output())

	check.Error(t, err, "exit code 137", "memory limit of 64 MiB")
}

func TestTheGuestSurvivesTheLimitOnProcesses(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{Processes: 64}})
	boot := s.Ticket().BootID

	// Unlike Bash, this gives up at the first refusal.
	result := shell(t, s, `sh -c 'for i in $(seq 100); do sleep infinity & done'`)
	var crowd errgroup.Group
	for range 20 {
		ticket := s.Ticket()
		crowd.Go(func() error {
			_, err := s.Shell(t.Context(), ticket, "true", sandboxtest.Patience)
			return err
		})
	}

	check.Equal(t, "limit", result.Limit, guestapi.Limit{Resource: guestapi.Processes, Max: 64})
	check.NoError(t, crowd.Wait())
	check.Equal(t, "guest", s.Ticket().BootID, boot)
}

func TestASandboxSeesItsLimitsAndCannotChangeThem(t *testing.T) {
	s := limited(t, sandboxtest.Options{Limits: local.Limits{MemoryBytes: 256 << 20, Processes: 100, CPUs: 0.5}})

	got := s.Run(`cd /sys/fs/cgroup
		for file in memory.max memory/memory.limit_in_bytes pids.max pids/pids.max cpu.max cpu/cpu.cfs_quota_us; do
			if [ -e $file ]; then cut -d' ' -f1 $file; test ! -w $file; fi
		done`)

	check.Equal(t, "limits", strings.Fields(got), []string{strconv.Itoa(256 << 20), "100", "50000"})
}

func TestManySandboxesCannotOutweighTheServer(t *testing.T) {
	home := sandboxtest.Home(t)
	s := limited(t, sandboxtest.Options{Home: home, Limits: local.Limits{CPUs: 1}})
	s.Run("true")
	group, err := filepath.EvalSymlinks(filepath.Join(home, "running", string(handle.ID), "cgroup-cpu"))
	check.NoError(t, err)

	if weight, err := os.ReadFile(filepath.Join(group, "cpu.weight")); err == nil {
		check.Equal(t, "its weight under v2", string(weight), "1\n")
		return
	}
	pool := filepath.Dir(group)
	check.Equal(t, "its parent under v1", filepath.Base(pool), "foundry-sandboxes")
	shares, err := os.ReadFile(filepath.Join(pool, "cpu.shares"))
	check.NoError(t, err)
	check.Equal(t, "the weight of all together", string(shares), strconv.Itoa(1024*runtime.NumCPU())+"\n")
}

func TestNoCgroupOutlastsItsProcesses(t *testing.T) {
	home := sandboxtest.Home(t)
	s := limited(t, sandboxtest.Options{Home: home, Limits: local.Limits{MemoryBytes: 256 << 20, Processes: 100, CPUs: 1}})

	for _, end := range []struct {
		name string
		do   func()
	}{
		{"the guest's death", func() { s.KillGuest(); s.Ticket() }},
		{"a suspension", func() { s.RestartServer(); check.NoError(t, s.Driver.Suspend(t.Context(), handle)) }},
		{"a loss", func() {
			removeAll(t, filepath.Join(home, "sandboxes"))
			_, err := s.Driver.Attach(t.Context(), handle)
			check.Is(t, err, sandbox.ErrGone)
		}},
	} {
		s.Run("setsid sleep infinity &")
		var groups []string
		for _, controller := range []string{"memory", "pids", "cpu"} {
			group, err := filepath.EvalSymlinks(filepath.Join(home, "running", string(handle.ID), "cgroup-"+controller))
			check.NoError(t, err)
			groups = append(groups, group)
		}

		end.do()

		for _, group := range groups {
			if _, err := os.Stat(group); err == nil {
				t.Errorf("%s is left after %s", group, end.name)
			}
		}
	}
}
