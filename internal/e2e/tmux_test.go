package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// literal has tmux take a window's name as it is.
func literal(name string) string {
	name = strings.ReplaceAll(name, "#", "##")
	if start, ok := strings.CutSuffix(name, ";"); ok {
		return start + `\;`
	}
	return name
}

func (m multiplexer) window(name string) string {
	m.t.Helper()
	return m.do("new-window", "-d", "-P", "-F", "#{window_id}", "-n", literal(name), "cat", "-")
}

// settings are all names and options.
func (m multiplexer) settings() string {
	m.t.Helper()
	all := m.do("show-options", "-g", ";", "show-options", "-gw", ";", "show-hooks", "-g")
	for id := range strings.FieldsSeq(m.do("list-windows", "-a", "-F", "#{window_id}")) {
		all += m.do("display-message", "-p", "-t", id, "\n#{window_name}", ";", "show-options", "-w", "-t", id)
	}
	return all
}

// watched returns a second tmux whose screen is that of a person attached to the first, with its status line.
func (m multiplexer) watched() multiplexer {
	m.t.Helper()
	return m.tmux(240, 5, "env", "-u", "TMUX", "tmux", "-u", "-S", m.socket, "attach-session")
}

func (w *world) onBranch(branch string, lines ...string) contracts.Task {
	w.t.Helper()
	return runJSON[contracts.Task](w.terminal, "task", "create", "--repo", "acme/api", "--branch", branch, strings.Join(lines, "\n"))
}

// awaitLine asks again as a status bar does, since the command waits neither for the counts nor for a busy machine.
func (term terminal) awaitLine(want string, flags ...string) {
	term.t.Helper()
	for deadline := time.Now().Add(screenTimeout); ; time.Sleep(100 * time.Millisecond) {
		r := term.try("", append([]string{"status", "--line"}, flags...)...)
		if r.stdout == want+"\n" {
			return
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("the line is %q, want %q: %s", r.stdout, want, r.stderr)
		}
	}
}

func TestTmuxWindowsShowTheirTasks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	s := w.begin()
	w.awaitLine("idle")
	held := w.onBranch("fix/#12-日本語", "HOLD: gate")
	w.onBranch("feat(ui)+a,b", `CALL: ask_user {"question":"Which?"}`)
	done := w.onBranch("x$(id)", "SAY: Fine.")
	w.onBranch("end;", "SAY: Fine.")
	w.onBranch("a#S$HOME", "SAY: Fine.")

	m := w.tmux(80, 24, "cat", "-")
	for _, name := range []string{"fix/#12-日本語", "feat(ui)+a,b", "x$(id)", "end;", "x$(id)-not"} {
		m.window(name)
	}
	m.do("set-option", "-w", "-t", ":4", "window-status-format", `<#I #W>\;`)
	before, person := m.settings(), m.watched()
	marking := w.start("foundry", "tmux", "--socket", m.socket)
	marked := []string{" 0:first* ", " ●1:fix/#12-日本語 ", " ?2:feat(ui)+a,b ", " ✓3:x$(id) ", " ✓<4 end;>; ", " 5:x$(id)-not "}
	person.sees(marked...)
	w.awaitLine("1 running · 1 waiting")
	w.awaitLine(`{"pending":0,"provisioning":0,"running":1,"waiting":1,"failed":0}`, "--json")

	// What a killed one has left is put right by the next, which takes it all away in the end.
	_ = marking.end(syscall.SIGKILL)
	w.model.Release("gate")
	w.run("task", "wait", string(held.ID))
	w.run("task", "archive", string(done.ID))
	marking = w.start("foundry", "tmux", "--socket", m.socket, "--json")
	person.sees(" ✓1:fix/#12-日本語 ", " ?2:feat(ui)+a,b ", " 3:x$(id) ", " ✓<4 end;>; ")
	marking.until(t, `"branch":"fix/#12-日本語","state":"done","taskId":"`+string(held.ID)+`"`)
	check.Equal(t, "the option", m.do("display-message", "-p", "-t", ":2", "#{@foundry_state}"), "waiting")

	later := m.window("a#S$HOME")
	m.do("rename-window", "-t", ":5", `end\;`, ";", "rename-window", "-t", ":2", "mine")
	person.sees(" ✓6:a#S", " ✓5:end; ", " 2:mine ")
	m.do("kill-window", "-t", later, ";", "rename-window", "-t", ":5", "x$(id)-not", ";", "rename-window", "-t", ":2", "feat(ui)+a,b")

	_ = s.end(syscall.SIGKILL)
	person.sees(" ~1:fix/#12-日本語 ")
	down := w.with(map[string]string{"FOUNDRY_URL": s.URL, "FOUNDRY_TOKEN": "none"})
	for _, term := range []terminal{w.terminal, down} {
		r := term.try("", "status", "--line")
		check.Equal(t, "the line and the exit code with no server", []any{r.stdout, r.code}, []any{"offline\n", 1})
	}
	w.settings["FOUNDRY_LISTEN"] = strings.TrimPrefix(s.URL, "http://")
	w.serve(w.settings)
	person.sees(" ✓1:fix/#12-日本語 ", " ?2:feat(ui)+a,b ")
	down.awaitLine("signed out")

	_ = marking.end(syscall.SIGHUP)
	check.Text(t, marking.stderr.String(), "is lost", "Connected again")
	check.Equal(t, "tmux afterwards", m.settings(), before)
}

func TestTmuxMarksGiveWayToPeopleAndToEachOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	w.refused(1, "no tmux server is running", "tmux", "--socket", t.TempDir()+"/none")
	w.with(map[string]string{"PATH": t.TempDir()}).refused(1, "tmux is not on PATH", "tmux", "--socket", t.TempDir()+"/none")
	task := w.onBranch("fix", "SAY: Fine.")
	m := w.tmux(80, 24, "cat", "-")
	check.Equal(t, "no window", w.run("tmux", "--socket", m.socket, "--once", "--json"), "[]\n")
	m.window("fix")
	before, person := m.settings(), m.watched()

	// Inside tmux it needs no flag.
	inside := w.with(map[string]string{"TMUX": m.socket + ",1,0"})
	first := inside.start("foundry", "tmux")
	person.sees(" ✓1:fix ")
	second := inside.start("foundry", "tmux")
	check.NoError(t, first.command.Wait())
	check.Text(t, first.stderr.String(), "has taken over")
	person.sees(" ✓1:fix ")
	_ = second.end(syscall.SIGINT)
	check.Equal(t, "tmux after Ctrl-C", m.settings(), before)

	check.Text(t, words(inside.run("tmux", "--once")), "done "+string(task.ID)+" fix")
	person.sees(" ✓1:fix ")
	inside.run("tmux", "--clear")
	check.Equal(t, "tmux after --clear", m.settings(), before)

	last := inside.start("foundry", "tmux")
	person.sees(" ✓1:fix ")
	m.do("set-option", "-gw", "window-status-format", "(#W)")
	person.sees(" ✓(fix) ")
	m.do("set-option", "-gw", "window-status-format", "#W=#{@foundry_state}")
	person.sees(" fix=done ")
	m.do("kill-server")
	check.NoError(t, last.command.Wait())
	check.Text(t, last.stderr.String(), "tmux has ended")
}

func TestTmuxMarksStartFromItsConfiguration(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	w.onBranch("fix", "HOLD: gate")
	m := w.with(map[string]string{"PATH": binDir + ":" + w.env["PATH"]}).tmux(80, 24, "cat", "-")
	// While tmux reads its configuration, it has no session.
	m.do("set-option", "-g", "exit-empty", "off", ";", "kill-session")
	marking := w.start("foundry", "tmux", "--socket", m.socket)
	for deadline := time.Now().Add(screenTimeout); m.do("show-options", "-gqv", "@foundry_claim") == ""; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("tmux has not been claimed")
		}
	}
	m.do("new-session", "-d", "-n", "fix", "cat", "-")
	marking.until(t, "running")

	m.do("run-shell", "-b", "foundry tmux >/dev/null 2>&1 || true", ";", "set-option", "-g", "status-right", "#(foundry status --line)", ";", "set-option", "-g", "status-interval", "1")
	check.NoError(t, marking.command.Wait())
	m.watched().sees("●0:fix", "1 running")
}
