// Package tmux puts marks on the windows of a tmux server, and takes them away.
//
// A mark is two user options of a window, and a reference to one of them at the start of the window's
// status formats. All that is needed to undo it is kept in tmux, so any process can finish what a killed one has left.
// No window is renamed, and no name or format is ever sent to tmux, which would expand it or take it for a command.
package tmux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// commandTimeout is for a tmux server that has been suspended.
const commandTimeout = 30 * time.Second

// ErrNoServer says that tmux is not running.
var ErrNoServer = errors.New("no tmux server is running")

// errNoSession is that of a server which is still reading its configuration, or is about to end.
var errNoSession = errors.New("tmux has no session")

// Server is a tmux server, as its command line reaches it.
type Server struct {
	// Socket is empty for the one that tmux itself would take from the environment.
	Socket  string
	Environ []string
}

// command is one of tmux's, with its arguments.
type command []string

// run has tmux carry out commands in order, up to the first that fails.
func (s Server) run(ctx context.Context, commands ...command) (string, error) {
	// Without -u, tmux prints "_" for what is not ASCII unless the locale says UTF-8.
	args := []string{"-u"}
	if s.Socket != "" {
		args = append(args, "-S", s.Socket)
	}
	for i, c := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		args = append(args, c...)
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, "tmux", args...)
	// The client hands its pipes to the server, which may hold them after the client is killed.
	process.Env, process.WaitDelay = s.Environ, 5*time.Second
	// A Ctrl-C is for this program, which then needs tmux to finish.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := process.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return string(output), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("tmux is not on PATH; install it")
	case ctx.Err() != nil:
		return "", fmt.Errorf("tmux has not answered: %w", ctx.Err())
	case !exited || len(exit.Stderr) == 0:
		return "", fmt.Errorf("run tmux: %w", err)
	}
	said := strings.TrimSpace(string(exit.Stderr))
	if said == "no current target" {
		return "", errNoSession
	}
	if slices.ContainsFunc(gone, func(words string) bool { return strings.Contains(said, words) }) {
		return "", fmt.Errorf("%w (%s)", ErrNoServer, said)
	}
	return "", fmt.Errorf("tmux: %s", said)
}

// gone is what tmux says when its server has ended.
var gone = []string{"no server running", "No such file or directory", "server exited", "lost server"}

// window is what tmux shows of one.
type window struct {
	id, name string
	mark     Mark
	// formats are in the order of [formatOptions].
	formats [len(formatOptions)]format
}

// format is one of a window's status formats.
type format struct {
	// value is the window's own, or else the global one.
	value, global string
	// kept is set if the window had one of its own before it was marked.
	kept bool
}

// look reads every window once, though it may be in several sessions, and who has last claimed the server.
func (s Server) look(ctx context.Context) (windows []window, claim string, err error) {
	// Names and formats may hold any other separator.
	separator := "<" + rand.Text() + ">"
	var commands []command
	fields := []string{"#{window_id}", "#{window_name}", "#{" + stateOption + "}", "#{" + symbolOption + "}", "#{" + claimOption + "}"}
	for _, option := range formatOptions {
		commands = append(commands, command{"show-options", "-gwv", option}, command{"display-message", "-p", separator})
		fields = append(fields, "#{"+option+"}", "#{"+keptOption(option)+"}")
	}
	output, err := s.run(ctx, append(commands, command{"list-windows", "-a", "-F", strings.Join(fields, separator) + separator})...)
	if err != nil {
		return nil, "", err
	}
	parts := strings.Split(output, separator)
	if len(parts) <= len(formatOptions) || (len(parts)-len(formatOptions))%len(fields) != 1 {
		return nil, "", errors.New("tmux has listed its windows in an unknown form")
	}
	globals, seen := parts[:len(formatOptions)], map[string]bool{}
	for row := range slices.Chunk(parts[len(globals):len(parts)-1], len(fields)) {
		// Some versions of tmux put a backslash before a dollar sign in a name.
		w := window{id: strings.TrimSpace(row[0]), name: strings.ReplaceAll(row[1], `\$`, "$"), mark: Mark{State: row[2], Symbol: row[3]}}
		for i := range w.formats {
			w.formats[i] = format{value: row[5+2*i], global: strings.Trim(globals[i], "\n"), kept: row[6+2*i] != ""}
		}
		if claim = row[4]; !seen[w.id] {
			windows, seen[w.id] = append(windows, w), true
		}
	}
	return windows, claim, nil
}
