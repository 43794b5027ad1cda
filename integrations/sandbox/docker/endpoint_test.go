package docker

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/moby/moby/api/types/system"
	"github.com/moby/moby/client"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/outage"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

// Nothing is dialled here.
func TestTheDaemonIsTheOneThatTheDockerCommandWouldUse(t *testing.T) {
	home, other := t.TempDir(), t.TempDir()
	dir := filepath.Join(home, ".docker")
	WriteFile(t, filepath.Join(dir, "config.json"), `{"currentContext": "desktop", "credsStore": "desktop"}`)
	WriteContext(t, dir, "desktop", "unix:///desktop")
	WriteContext(t, dir, "colima", "unix:///colima")
	for _, c := range []struct {
		given, want string
		variables   []string
	}{
		{"", "unix:///desktop", nil},
		{"", "unix:///colima", []string{"DOCKER_CONTEXT", "colima"}},
		{"", client.DefaultDockerHost, []string{"DOCKER_CONTEXT", "default"}},
		{"", client.DefaultDockerHost, []string{"DOCKER_CONFIG", other}},
		{"", "unix:///variable", []string{"DOCKER_CONTEXT", "colima", "DOCKER_HOST", "unix:///variable"}},
		{"unix:///given", "unix:///given", []string{"DOCKER_HOST", "unix:///variable"}},
	} {
		at, err := locate(c.given, Variables(append(c.variables, "HOME", home)...))
		check.NoError(t, err)
		check.Equal(t, fmt.Sprint("the host with ", c.variables), at.host, c.want)
	}

	check.Equal(t, "an address with no port", endpoint{certificates: &certificates{}}.hostAndPort("builder/"), "builder:2376")

	_, err := locate("", Variables("HOME", home, "DOCKER_CONTEXT", "absent"))
	check.Error(t, err, `the Docker context "absent"`, "docker context ls")
	WriteFile(t, filepath.Join(dir, "config.json"), "{")
	_, err = locate("", Variables("HOME", home))
	check.Error(t, err, filepath.Join(dir, "config.json"), "repair the file")
}

// answering returns the address of a daemon that says this of itself.
func answering(t *testing.T, version, os, info string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Api-Version", version)
		w.Header().Set("Ostype", os)
		if r.URL.Path == "/v"+version+"/info" {
			fmt.Fprint(w, info)
		}
	}))
	t.Cleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}

func TestTheCheckGivesTheCauseAndTheNextStep(t *testing.T) {
	for host, want := range map[string]string{
		"unix://" + filepath.Join(t.TempDir(), "s"): "is not running; start it",
		"ssh://ada@builder.invalid":                 "forward its socket",
		"builder.invalid":                           "give one such as",
		answering(t, "1.44", "windows", ""):         "switch it to Linux containers",
		answering(t, "1.30", "linux", ""):           "needs Docker 20.10 or later",

		answering(t, "1.44", "linux", `{"Architecture": "aarch64"}`): "there is no foundry-guest for Linux on arm64",
	} {
		check.Error(t, New(Config{Owner: "test", Host: host}).Check(t.Context()), want)
	}
}

func TestAStoppedDaemonsErrorNamesTheSettingThatHasChosenIt(t *testing.T) {
	host := "unix://" + filepath.Join(t.TempDir(), "s")
	check.Error(t, New(Config{Owner: "test", Host: host}).Check(t.Context()), "with FOUNDRY_DOCKER_HOST")
	check.Error(t, New(Config{Owner: "test", Getenv: Variables("DOCKER_HOST", host)}).Check(t.Context()), "with DOCKER_HOST")
}

func TestAStoppedDaemonIsAnOutageAndAnUnfitOneIsNot(t *testing.T) {
	for host, want := range map[string]bool{
		"unix://" + filepath.Join(t.TempDir(), "s"): true,
		answering(t, "1.30", "linux", ""):           false,
	} {
		_, err := New(Config{Owner: "test", Host: host}).Attach(t.Context(), sandbox.Handle{ID: "one"})
		check.Error(t, err)
		check.Equal(t, err.Error(), outage.Is(err), want)
	}
}

func TestNobodyWaitsForEverForAFrozenDaemon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, frozen := net.Pipe()
		defer frozen.Close()
		api, err := client.New(client.WithHost("unix:///nonexistent"), client.WithAPIVersion("1.44"),
			client.WithDialContext(func(context.Context, string, string) (net.Conn, error) { return conn, nil }))
		check.NoError(t, err)
		driver := New(Config{Owner: "test"})
		driver.reached.Store(&engine{Client: api})

		_, err = driver.Attach(t.Context(), sandbox.Handle{ID: "one"})
		check.Error(t, err, "has not answered within", "restart it")
		check.Equal(t, "it is an outage", outage.Is(err), true)
	})
}

// Root may open any socket, so the refusal is the dialler's.
func TestAClosedSocketIsExplained(t *testing.T) {
	api, err := client.New(client.WithHost("unix://"+filepath.Join(t.TempDir(), "s")), client.WithDialContext(func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Net: "unix", Err: syscall.EACCES}
	}))
	check.NoError(t, err)

	check.Error(t, (&engine{Client: api}).greet(t.Context()), "permission denied", "add the user to the group docker")
}

func TestLimitsFitTheDaemon(t *testing.T) {
	limits := Limits{MemoryBytes: 8 << 30, Processes: 100, CPUs: 8}
	small := system.Info{NCPU: 2, MemTotal: 2 << 30, CPUCfsPeriod: true, CPUCfsQuota: true}
	resources, _ := limits.on(small)
	check.Equal(t, "the quota", resources.CPUQuota, 2*cpuPeriod)
	check.Equal(t, "the memory", resources.Memory, 0)
	check.Equal(t, "/dev/shm", limits.sharedMemory(small), 1<<30)

	host := answering(t, "1.44", "linux", `{"PidsLimit": true}`)
	check.Text(t, fmt.Sprint(New(Config{Owner: "test", Host: host, Limits: limits}).Notices(t.Context())), "no limit on memory or CPU here", "docs/reference/docker.md")
	check.Equal(t, "notices with no limits", len(New(Config{Owner: "test", Host: host}).Notices(t.Context())), 0)
}

func TestAnImagesIDIsTakenForAName(t *testing.T) {
	for id, want := range map[string]string{"4f2a9c": "docker.io/library/4f2a9c:latest", "sha256:4f2a9c": "docker.io/library/sha256:4f2a9c"} {
		ref, err := parseImage(id)
		check.NoError(t, err)
		check.Equal(t, "what the daemon is asked for", ref.String(), want)
	}
}
