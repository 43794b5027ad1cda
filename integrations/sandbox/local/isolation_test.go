package local_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

func TestASandboxHasOnlyItsOwnLoopback(t *testing.T) {
	t.Parallel()
	// The gateway has a port in the sandbox too, which may be the same, but only on 127.0.0.1.
	server, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2)})
	check.NoError(t, err)
	defer server.Close()
	s := sandboxtest.New(t, sandboxtest.Options{})

	// Where tunnel modules are loaded, every namespace lists their devices, which are down and have no route.
	check.Equal(t, "interfaces", s.Run(`sed -n 's/^ *\([^ ]*\):.*/\1/p' /proc/net/dev | grep -Evx '(tunl|sit|gre|gretap|erspan|ip6tnl|ip6gre|ip6?_vti)0'`), "lo\n")
	check.Equal(t, "routes", s.Run("tail -n +2 /proc/net/route"), "")
	said := s.Run(fmt.Sprintf("! (: </dev/tcp/%s)", strings.Replace(server.Addr().String(), ":", "/", 1)))
	check.Equal(t, "the machine's loopback refuses", strings.Contains(said, "Connection refused"), true)
}

func TestASandboxHasNothingOfTheServersEnvironment(t *testing.T) {
	t.Setenv("SERVER_ONLY", "dummy-value")
	s := sandboxtest.New(t, sandboxtest.Options{})

	// These are all of the sandbox's processes, with bubblewrap and the guest.
	environments := s.Run("cat /proc/[0-9]*/environ 2>/dev/null | tr '\\0' '\\n'")

	if !strings.Contains(environments, "HOME=/home/agent") || strings.Contains(environments, "SERVER_ONLY") {
		t.Errorf("the sandbox's processes have these variables, want only their own:\n%s", environments)
	}
}

func TestACommandInheritsNoOpenFile(t *testing.T) {
	// Unlike a file that Go opens, this one survives an exec, as those do that the server is started with.
	fd, err := syscall.Open(writeFile(t, t.TempDir(), "private", ""), syscall.O_RDONLY, 0)
	check.NoError(t, err)
	defer syscall.Close(fd)
	s := sandboxtest.New(t, sandboxtest.Options{})

	check.Equal(t, "descriptors", s.Run("ls /proc/$$/fd; :"), "0\n1\n2\n")
}

func TestASandboxIsNeverRoot(t *testing.T) {
	t.Parallel()
	home := sandboxtest.Home(t)
	s := sandboxtest.New(t, sandboxtest.Options{Home: home})

	check.Equal(t, "user", s.Run("whoami; grep CapEff /proc/self/status; touch mine"), "agent\nCapEff:\t0000000000000000\n")

	info, err := os.Stat(filepath.Join(home, "sandboxes", string(handle.ID), "checkout", "mine"))
	check.NoError(t, err)
	if owner := info.Sys().(*syscall.Stat_t); owner.Uid == 0 {
		t.Error("on the machine, the sandbox's file belongs to root")
	}
}

func TestASandboxWritesOnlyToItsOwnFolders(t *testing.T) {
	t.Parallel()
	mount := sandboxtest.Mount(t)
	check.NoError(t, os.Chmod(mount, 0o777))
	s := sandboxtest.New(t, sandboxtest.Options{Mounts: []string{mount}})

	s.Run("touch /checkout/file /tmp/file ~/file $FOUNDRY_RUNTIME_DIR/file")

	for _, dir := range []string{"/", "/usr", "/etc", "/run", mount} {
		if said := s.Run("! touch " + filepath.Join(dir, "file")); !strings.Contains(said, "Read-only file system") {
			t.Errorf("writing to %s gives %q, want it to be read-only", dir, said)
		}
	}
	check.Equal(t, "the machine's private folders", s.Run("ls -d /root /var /etc/shadow /etc/gitconfig 2>/dev/null || true"), "")
}

func TestTheDataFolderIsHiddenEvenUnderAMount(t *testing.T) {
	t.Parallel()
	mount := sandboxtest.Mount(t)
	home := makeDir(t, mount, "data")
	writeFile(t, mount, "tool", "")
	writeFile(t, home, "dummy.key", "")
	alias := filepath.Join(sandboxtest.Mount(t), "alias")
	check.NoError(t, os.Symlink(mount, alias))
	s := sandboxtest.New(t, sandboxtest.Options{Home: home, Mounts: []string{mount, alias}})

	for _, dir := range []string{mount, alias} {
		check.Equal(t, "what "+dir+" holds", s.Run("cd "+dir+"; find . | sort"), ".\n./data\n./tool\n")
	}
}

func TestThePathHasTheToolsThatASandboxCanSee(t *testing.T) {
	t.Parallel()
	mount := sandboxtest.Mount(t)
	writeFile(t, mount, "compiler", "#!/bin/sh\necho compiled\n")
	s := sandboxtest.New(t, sandboxtest.Options{Mounts: []string{mount}, Path: []string{"/not/mounted", mount, ".", "/usr/bin"}})

	check.Equal(t, "the tool and the path", s.Run("compiler; echo $PATH"),
		"compiled\n/home/agent/.local/bin:"+mount+":/usr/bin:/usr/local/bin:/bin\n")
}
