package postgres_test

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/check"
)

// startFoundry runs a server in a process that the test can kill.
func startFoundry(t *testing.T, dir string) (foundry *exec.Cmd, url string) {
	t.Helper()
	self, err := os.Executable()
	check.NoError(t, err)
	foundry = exec.CommandContext(t.Context(), self)
	foundry.Env = append(os.Environ(), holdVariable+"="+dir, "GITHUB_TOKEN=hunter2")
	foundry.Stderr = t.Output()
	_, err = foundry.StdinPipe()
	check.NoError(t, err)
	stdout, err := foundry.StdoutPipe()
	check.NoError(t, err)
	check.NoError(t, foundry.Start())
	t.Cleanup(func() { _ = foundry.Wait() })
	url, err = bufio.NewReader(stdout).ReadString('\n')
	check.NoError(t, err)
	return foundry, strings.TrimSpace(url)
}

func wantMarks(t *testing.T, url string) {
	t.Helper()
	if got := value[int](t, open(t, url), `SELECT n FROM marks`); got != 7 {
		t.Errorf("the table holds %d, want 7", got)
	}
}

const createMarks = `CREATE TABLE marks AS SELECT 7 AS n`

func TestServerIsPrivateDurableAndSurvivesAKillOfFoundry(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	foundry, url := startFoundry(t, dir)
	pool := open(t, url)
	for setting, want := range map[string]string{"listen_addresses": "", "fsync": "on", "server_encoding": "UTF8"} {
		if got := value[string](t, pool, `SHOW `+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	if info, err := os.Stat(pool.Config().ConnConfig.Host); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's folder is %v, %v", info, err)
	}
	execute(t, pool, `CREATE TABLE environment (line text); COPY environment FROM PROGRAM 'env'`)
	if value[bool](t, pool, `SELECT bool_or(line LIKE '%hunter2%') FROM environment`) {
		t.Error("the server has Foundry's environment")
	}
	pid := postmaster(t, dir)
	if group, err := syscall.Getpgid(pid); err != nil || group != pid {
		t.Errorf("the server is in process group %d, %v; want its own", group, err)
	}
	execute(t, pool, createMarks)

	check.NoError(t, foundry.Process.Kill())
	wantMarks(t, start(t, dir).URL())
}

// A stopped Foundry stands for one whose death did not reach its server.
func TestStartStopsAnOrphan(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	foundry, url := startFoundry(t, dir)
	execute(t, open(t, url), createMarks)
	check.NoError(t, foundry.Process.Signal(syscall.SIGSTOP))

	wantMarks(t, start(t, dir).URL())
}

func TestStartAfterTheServerWasKilledToo(t *testing.T) {
	t.Parallel()
	for name, reusePid := range map[string]bool{"it is a zombie": false, "its pid is another's": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := newDir(t)
			foundry, url := startFoundry(t, dir)
			execute(t, open(t, url), createMarks)
			// A stopped parent does not reap its child.
			check.NoError(t, foundry.Process.Signal(syscall.SIGSTOP))
			var status syscall.WaitStatus
			_, err := syscall.Wait4(foundry.Process.Pid, &status, syscall.WUNTRACED, nil)
			check.NoError(t, err)
			check.NoError(t, syscall.Kill(postmaster(t, dir), syscall.SIGKILL))
			if !reusePid {
				wantMarks(t, start(t, dir).URL())
				return
			}

			// Another server is the worst heir: it has the same user and program.
			otherDir := newDir(t)
			other := open(t, start(t, otherDir).URL())
			heir := postmaster(t, otherDir)
			path := filepath.Join(dir, "data", "postmaster.pid")
			content, err := os.ReadFile(path)
			check.NoError(t, err)
			_, rest, _ := strings.Cut(string(content), "\n")
			check.NoError(t, os.WriteFile(path, []byte(strconv.Itoa(heir)+"\n"+rest), 0o600))

			wantMarks(t, start(t, dir).URL())
			if err := other.Ping(t.Context()); err != nil || postmaster(t, otherDir) != heir {
				t.Errorf("the heir of the pid was disturbed: %v", err)
			}
		})
	}
}

func TestServerThatDiesIsRestarted(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server := start(t, dir)
	pool := open(t, server.URL())
	execute(t, pool, createMarks)
	const startTime = `SELECT pg_postmaster_start_time()::text`
	before := value[string](t, pool, startTime)

	check.NoError(t, syscall.Kill(postmaster(t, dir), syscall.SIGKILL))
	eventually(t, "the pool reaches a new server", func() bool {
		var now string
		return pool.QueryRow(t.Context(), startTime).Scan(&now) == nil && now != before
	})
	wantMarks(t, server.URL())
}

func TestAwkwardFolders(t *testing.T) {
	t.Parallel()
	top := newDir(t)
	dir := filepath.Join(top, "first")
	server := start(t, dir)
	execute(t, open(t, server.URL()), createMarks)
	check.NoError(t, server.Stop())

	for _, name := range []string{`größe + 100% 'a' "b" &#?`, "a,b", strings.Repeat("long", 40)} {
		check.NoError(t, os.Rename(dir, filepath.Join(top, name)))
		dir = filepath.Join(top, name)
		server := start(t, dir)
		wantMarks(t, server.URL())
		socketDir := open(t, server.URL()).Config().ConnConfig.Host
		check.NoError(t, server.Stop())
		if _, err := os.Stat(socketDir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is left behind: %v", socketDir, err)
		}
	}
}

func TestPGVariablesDoNotAffectTheServer(t *testing.T) {
	dir := filepath.Join(newDir(t), "größe, 'x'")
	for _, name := range []string{
		"DATA", "HOST", "PORT", "DATABASE", "USER", "PASSWORD", "PASSFILE", "APPNAME", "CONNECT_TIMEOUT", "SSLMODE", "SSLKEY",
		"SSLCERT", "SSLCERTMODE", "SSLSNI", "SSLROOTCERT", "SSLPASSWORD", "SSLNEGOTIATION", "TARGETSESSIONATTRS", "SERVICE",
		"SERVICEFILE", "TZ", "OPTIONS", "MINPROTOCOLVERSION", "MAXPROTOCOLVERSION", "CHANNELBINDING", "REQUIREAUTH",
	} {
		t.Setenv("PG"+name, filepath.Join(dir, "nonsense"))
	}
	if got := value[string](t, open(t, start(t, dir).URL()), `SHOW application_name`); got != "foundry" {
		t.Errorf("application_name is %q", got)
	}
}

func TestStartAfterAnInterruptedCreation(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	leftover := filepath.Join(dir, "init-1")
	check.NoError(t, os.Mkdir(leftover, 0o700))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := make(chan error, 1)
	go func() {
		_, err := postgres.Start(ctx, dir, testLog(t))
		interrupted <- err
	}()
	eventually(t, "initdb is at work", func() bool {
		matches, err := filepath.Glob(filepath.Join(dir, "init-*", "PG_VERSION"))
		return err == nil && len(matches) > 0
	})
	cancel()
	if err := <-interrupted; !errors.Is(err, context.Canceled) {
		t.Fatalf("Start: %v", err)
	}

	execute(t, open(t, start(t, dir).URL()), createMarks)
	if drafts, err := filepath.Glob(filepath.Join(dir, "init-*")); err != nil || len(drafts) > 0 {
		t.Errorf("left behind: %v, %v", drafts, err)
	}
}

func TestStartRefusesAClusterThatItCannotRun(t *testing.T) {
	t.Parallel()
	dir := newDir(t)
	server := start(t, dir)
	execute(t, open(t, server.URL()), createMarks)
	check.NoError(t, server.Stop())

	for _, test := range []struct {
		file, content string
		want          []string
	}{
		{"PG_VERSION", "10\n", []string{"made by PostgreSQL 10", "untouched", "pg_upgrade"}},
		{"PG_VERSION", "", []string{"is damaged"}},
		{"postgresql.conf", "no_such_setting = 1\n", []string{"exit status 1", "no_such_setting"}},
	} {
		path := filepath.Join(dir, "data", test.file)
		original, err := os.ReadFile(path)
		check.NoError(t, err)
		check.NoError(t, os.WriteFile(path, []byte(test.content), 0o600))
		_, err = postgres.Start(t.Context(), dir, testLog(t))
		check.Error(t, err, test.want...)
		check.NoError(t, os.WriteFile(path, original, 0o600))
	}
	wantMarks(t, start(t, dir).URL())
}

func TestStartBelowAPrivateFolder(t *testing.T) {
	t.Parallel()
	private := newDir(t)
	check.NoError(t, os.Chmod(private, 0o700))
	server, err := postgres.StartDisposable(t.Context(), filepath.Join(private, "postgres"), testLog(t))
	if os.Geteuid() == 0 {
		check.Error(t, err, "may not enter", private+";", "chmod")
		return
	}
	check.NoError(t, err)
	check.NoError(t, server.Stop())
}
