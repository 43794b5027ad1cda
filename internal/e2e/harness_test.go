package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// The stand-ins' credentials share a mark, so that one search finds either.
const (
	secretMark  = "0f6c1d9a7be2"
	githubToken = "ghp_" + secretMark
	modelKey    = "sk-" + secretMark
)

// commandTimeout turns a command that hangs into a failure with the server's log.
const commandTimeout = 20 * time.Minute

// binDir holds the programs, built once for all tests.
var binDir string

func TestMain(m *testing.M) {
	// Under nohup the programs would ignore a hang-up too. A signal that is caught is not handed down.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	os.Exit(buildAndRun(m))
}

func buildAndRun(m *testing.M) int {
	var err error
	if binDir, err = os.MkdirTemp("", "foundry-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	build := exec.Command("go", "build", "-o", binDir, "../../cmd/...")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "build the programs:", err)
		return 1
	}
	return m.Run()
}

// terminal runs foundry with an environment built from nothing.
type terminal struct {
	t   *testing.T
	env map[string]string
	// dir is the current folder, if not the test's own.
	dir string
	// bin is the programs' folder, if not binDir.
	bin string
}

func newTerminal(t *testing.T) terminal {
	return terminal{t: t, env: map[string]string{
		"PATH": os.Getenv("PATH"), "FOUNDRY_HOME": sandboxtest.Home(t), "FOUNDRY_NETWORK_REGISTRIES": "none",
		// A server that finds no bubblewrap tries Docker, and must not find this machine's.
		"DOCKER_HOST": "unix:///nonexistent/docker.sock",
	}}
}

func (term terminal) with(settings map[string]string) terminal {
	term.env = maps.Clone(term.env)
	maps.Copy(term.env, settings)
	return term
}

func (term terminal) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(cmp.Or(term.bin, binDir), program), args...)
	command.Dir = term.dir
	for name, value := range term.env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

type result struct {
	code           int
	stdout, stderr string
}

func (term terminal) try(stdin string, args ...string) result {
	term.t.Helper()
	ctx, cancel := context.WithTimeout(term.t.Context(), commandTimeout)
	defer cancel()
	var stdout, stderr strings.Builder
	command := term.command(ctx, "foundry", args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		term.t.Fatalf("foundry %q: %v", args, err)
	}
	return result{code: command.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// run returns the output of a command that must succeed.
func (term terminal) run(args ...string) string {
	term.t.Helper()
	r := term.try("", args...)
	if r.code != 0 {
		term.t.Fatalf("foundry %q exited %d: %s", args, r.code, r.stderr)
	}
	return r.stdout
}

// refused checks a command's exit code and what it says on stderr.
func (term terminal) refused(code int, says string, args ...string) {
	term.t.Helper()
	if r := term.try("", args...); r.code != code || !strings.Contains(r.stderr, says) {
		term.t.Errorf("foundry %q exited %d and said %q, want %d and %q", args, r.code, r.stderr, code, says)
	}
}

func runJSON[T any](term terminal, args ...string) (value T) {
	term.t.Helper()
	output := term.run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		term.t.Fatalf("foundry %q printed %q: %v", args, output, err)
	}
	return value
}

// process is a program that runs beside the test.
type process struct {
	command *exec.Cmd
	lines   *bufio.Scanner
	stderr  bytes.Buffer
}

func (term terminal) start(program string, args ...string) *process {
	term.t.Helper()
	return term.launch(term.command(context.WithoutCancel(term.t.Context()), program, args...))
}

func (term terminal) launch(command *exec.Cmd) *process {
	term.t.Helper()
	p := &process{command: command}
	p.command.Stderr = &p.stderr
	stdout, err := p.command.StdoutPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		term.t.Fatal(err)
	}
	p.lines = bufio.NewScanner(stdout)
	p.lines.Buffer(nil, 1<<20)
	term.t.Cleanup(func() {
		_ = p.end(syscall.SIGTERM)
		if term.t.Failed() {
			term.t.Logf("%q said:\n%s", command.Args, &p.stderr)
		}
	})
	return p
}

// until reads up to the first line that holds a text, and returns all that it has read.
func (p *process) until(t *testing.T, text string) string {
	t.Helper()
	var read strings.Builder
	for p.lines.Scan() {
		if fmt.Fprintln(&read, p.lines.Text()); strings.Contains(p.lines.Text(), text) {
			return read.String()
		}
	}
	t.Fatalf("%q ended before it printed %q; it printed:\n%s", p.command.Args, text, &read)
	return ""
}

func (p *process) end(with syscall.Signal) error {
	if p.command.ProcessState != nil {
		return nil
	}
	return errors.Join(p.command.Process.Signal(with), p.command.Wait())
}

// server is a running `foundry serve`.
type server struct {
	*process
	contracts.Status
	URL string
}

// ports counts those that have been tried. They lie below the range from which the system hands out any.
var ports atomic.Int32

// steadyAddress returns one that no other test takes while its server is away.
func steadyAddress() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 12000+os.Getpid()%16*1000+int(ports.Add(1)))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
}

// serve starts a server with settings that the terminal's other commands do not get.
func (term terminal) serve(settings map[string]string) *server {
	term.t.Helper()
	s := &server{process: term.with(map[string]string{"FOUNDRY_LISTEN": steadyAddress()}).with(settings).start("foundry", "serve", "--json")}
	if err := json.Unmarshal([]byte(s.until(term.t, `"url"`)), s); err != nil {
		term.t.Fatal(err)
	}
	return s
}

// world is a terminal with the stand-ins, and the repository acme/api on GitHub.
type world struct {
	terminal
	github     *fakegithub.Server
	repository *fakegithub.Repository
	model      *fakemodel.Server
	settings   map[string]string
}

func newWorld(t *testing.T, script fakemodel.Script) *world {
	t.Helper()
	w := &world{github: fakegithub.New(t.TempDir(), githubToken), model: fakemodel.New(modelKey, script)}
	github, model := httptest.NewServer(w.github), httptest.NewServer(w.model)
	t.Cleanup(github.Close)
	t.Cleanup(model.Close)
	var err error
	if w.repository, err = w.github.CreateRepository("acme/api", "trunk", map[string]string{"README.md": "# API\n"}); err != nil {
		t.Fatal(err)
	}
	w.terminal = newTerminal(t)
	w.settings = map[string]string{
		"FOUNDRY_GITHUB_URL": github.URL, "GITHUB_TOKEN": githubToken,
		"ANTHROPIC_BASE_URL": model.URL, "ANTHROPIC_API_KEY": modelKey,
		"OPENAI_BASE_URL": model.URL + "/v1", "OPENAI_API_KEY": modelKey,
	}
	return w
}

// begin starts a server and adds the repository.
func (w *world) begin() *server {
	w.t.Helper()
	s := w.serve(w.settings)
	w.run("repo", "add", "acme/api")
	return s
}

// create starts a task, and returns its id and its session's.
func (w *world) create(lines ...string) (task, session string) {
	w.t.Helper()
	created := runJSON[contracts.Task](w.terminal, "task", "create", "--repo", "acme/api", strings.Join(lines, "\n"))
	return string(created.ID), string(created.Sessions[0].ID)
}

func (term terminal) events(session string) (events []contracts.Event) {
	term.t.Helper()
	for line := range strings.Lines(term.run("session", "log", "--json", session)) {
		var event contracts.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			term.t.Fatal(err)
		}
		if events = append(events, event); event.Seq != int64(len(events)) {
			term.t.Fatalf("event %d of the log has seq %d", len(events), event.Seq)
		}
	}
	return events
}

func dataOf[T any](t *testing.T, events []contracts.Event, eventType contracts.EventType) (all []T) {
	t.Helper()
	for _, event := range events {
		if event.Type == eventType {
			data, err := contracts.DataOf[T](event)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, data)
		}
	}
	return all
}
