package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
)

// screenTimeout turns a screen that never comes into a failure that shows the last one.
const screenTimeout = 3 * time.Minute

// multiplexer is a tmux server of the test's own, with the default configuration.
type multiplexer struct {
	terminal
	socket string
}

// tmux starts a server whose first window runs a command, which must have arguments to need no shell.
func (term terminal) tmux(columns, rows int, command ...string) multiplexer {
	term.t.Helper()
	// The test's own folder may be too long a path for a socket.
	dir, err := os.MkdirTemp("", "tmux-")
	check.NoError(term.t, err)
	m := multiplexer{term.with(map[string]string{"LANG": "C.UTF-8", "SHELL": "/bin/sh"}), filepath.Join(dir, "socket")}
	term.t.Cleanup(func() {
		_, _ = m.attempt("kill-server")
		_ = os.RemoveAll(dir)
	})
	m.do(append([]string{"new-session", "-d", "-s", "main", "-n", "first", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows)}, command...)...)
	return m
}

func (m multiplexer) attempt(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.t.Context()), screenTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", m.socket, "-f", "/dev/null"}, args...)...)
	for name, value := range m.env {
		command.Env = append(command.Env, name+"="+value)
	}
	output, err := command.CombinedOutput()
	return strings.TrimSuffix(string(output), "\n"), err
}

func (m multiplexer) do(args ...string) string {
	m.t.Helper()
	output, err := m.attempt(args...)
	if err != nil {
		m.t.Fatalf("tmux %q: %v: %s", args, err, output)
	}
	return output
}

func (m multiplexer) press(keys ...string) {
	m.t.Helper()
	m.do(append([]string{"send-keys"}, keys...)...)
}

// write types a text that does not end with a semicolon.
func (m multiplexer) write(text string) {
	m.t.Helper()
	m.do("send-keys", "-l", text)
}

// sees waits for a screen with all of the texts, but for those after a "!", which it must lack. tmux has no signal for that.
func (m multiplexer) sees(texts ...string) {
	m.t.Helper()
	for deadline := time.Now().Add(screenTimeout); ; time.Sleep(50 * time.Millisecond) {
		screen := m.do("capture-pane", "-p")
		if !slices.ContainsFunc(texts, func(text string) bool {
			text, absent := strings.CutPrefix(text, "!")
			return strings.Contains(screen, text) == absent
		}) {
			m.t.Logf("the screen with %q:\n%s", texts, screen)
			return
		}
		if time.Now().After(deadline) {
			m.t.Fatalf("the screen has not come to show %q:\n%s", texts, screen)
		}
	}
}
