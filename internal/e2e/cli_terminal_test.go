package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

var colourTerminal = map[string]string{"TERM": "xterm-256color"}

// rest reads the screen until the program has ended, which Linux reports as an error.
func (k keyboard) rest(code int) string {
	k.t.Helper()
	shown, _ := io.ReadAll(k.screen)
	check.Equal(k.t, "the exit code, after "+string(shown), k.exitCode(), code)
	return string(shown)
}

func TestATerminalGetsTablesColourAndProgress(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	person := w.with(colourTerminal)
	title := strings.Repeat("長い題", 30)

	following := person.atKeyboard("task", "create", "--repo", "acme/api", "--title", title, "--follow", "HOLD: gate\nRUN: printf 'new\\033[2J\\n' | tee new.txt")
	following.press("", "The task is running (agent)")
	<-w.model.Held("gate")
	task := string(runJSON[[]contracts.Task](w.terminal, "task", "list")[0].ID)
	waiting := person.atKeyboard("task", "wait", task)
	waiting.press("", "Waiting for the task, which is running (agent)")
	w.model.Release("gate")
	check.Text(t, waiting.rest(0), "\r\x1b[K\x1b[1mTask\x1b[m", task, "\x1b[32mready\x1b[m")
	check.Text(t, following.rest(0), "\x1b[36m$ printf", "new\uFFFD[2J", "[turn 1 completed]", "\x1b[32mready")

	list := person.atKeyboard("task", "list").rest(0)
	check.Text(t, list, "\x1b[1mSTATUS\x1b[m", task[:11]+"  \x1b[32mready\x1b[m", "長い題", "…\r\n")
	check.Equal(t, "whether the time is relative", regexp.MustCompile(`just now|\dm ago`).MatchString(list), true)
	for line := range strings.Lines(list) {
		check.Equal(t, "whether this fits: "+line, ansi.StringWidth(line) <= 100, true)
	}
	check.Text(t, person.atKeyboard("task", "diff", task[:11]).rest(0), "\x1b[32m+new\uFFFD[2J\x1b[m")
	for name, value := range map[string]string{"NO_COLOR": "1", "TERM": "dumb"} {
		list := person.with(map[string]string{name: value}).atKeyboard("task", "list").rest(0)
		check.Equal(t, "the list with "+name, list, ansi.Strip(list))
	}

	cells := strings.Split(person.run("task", "list"), "\t")
	check.Equal(t, "the cells in a pipe", append(cells[:5:5], cells[7:]...), []string{task, "ready", "acme/api", "-", "-", title + "\n"})
	patch := person.with(map[string]string{"CLICOLOR_FORCE": "1"}).try("", "task", "diff", task)
	check.Text(t, patch.stdout, "\n+new\x1b[2J\n")
	check.Equal(t, "the progress in a pipe", patch.stderr, "")
}

func TestAPromptComesFromAPipeOrAnEditorAndIsNeverLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	drafts := t.TempDir()
	w.env["TMPDIR"] = drafts
	kept := func(said string) string {
		t.Helper()
		path := regexp.MustCompile(`Your text is in (.*\.md)\.`).FindStringSubmatch(said)
		if path == nil {
			t.Fatalf("no file is named in %q", said)
		}
		text, err := os.ReadFile(path[1])
		check.NoError(t, err)
		check.NoError(t, os.Remove(path[1]))
		return string(text)
	}
	create := []string{"task", "create", "--repo", "acme/api"}

	asked := w.try(`CALL: ask_user {"question": "Which one?"}`, append(create, "--follow", "--json", "--branch", "piped")...)
	check.Equal(t, "the exit code of a task that waits", asked.code, 3)
	var last contracts.Task
	check.NoError(t, json.Unmarshal([]byte(asked.stdout), &last))
	check.Equal(t, "its status", last.Status, contracts.TaskWaiting)
	check.Text(t, asked.stderr, "? Which one?")
	check.Equal(t, "a refused prompt", kept(w.try("From a pipe", append(create, "--branch", "piped")...).stderr), "From a pipe")

	// This editor adds a line that it reads from the terminal.
	person := w.with(map[string]string{"EDITOR": "false", "VISUAL": `sh -c 'echo Editing; head -n 1 >>"$0"'`})
	write := func(line string, code int, args ...string) string {
		t.Helper()
		k := person.atKeyboard(args...)
		k.press("", "Editing")
		k.press(line+"\r", "\n")
		return k.rest(code)
	}
	check.Equal(t, "a refused text", kept(write("Long thought", 1, append(create, "--branch", "piped")...)), "Long thought\n")
	check.Text(t, write("", 1, create...), "nothing was sent")
	write(" and more", 0, "session", "send", "piped", "--editor", "A start")
	check.Text(t, w.run("session", "log", "piped"), "> A start and more\n")
	// This one takes Ctrl-C for a key.
	person = w.with(map[string]string{"VISUAL": `bash -c 'trap "echo Caught; read -r line; echo \$line >$0; exit 0" INT; echo Editing; while :; do read -r; done'`})
	k := person.atKeyboard("session", "send", "piped")
	k.press("", "Editing")
	k.press("\x03", "Caught")
	k.press("Not interrupted\r", "\n")
	k.rest(0)
	failed := w.with(map[string]string{"EDITOR": "false"}).try("", append(create, "--editor", "So far")...)
	check.Equal(t, "what a failed editor had", kept(failed.stderr), "So far")

	left, err := filepath.Glob(filepath.Join(drafts, "*"))
	check.NoError(t, err)
	check.Equal(t, "the files left behind", len(left), 0)
	check.Equal(t, "the tasks", len(runJSON[[]contracts.Task](w.terminal, "task", "list")), 1)
}

// completions returns the words that a shell would be offered.
func (term terminal) completions(args ...string) (words []string) {
	term.t.Helper()
	for line := range strings.Lines(term.run(append([]string{"__complete"}, args...)...)) {
		if word, _, _ := strings.Cut(strings.TrimSpace(line), "\t"); word[0] != ':' {
			words = append(words, word)
		}
	}
	return words
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.begin()
	old, _ := w.create("Old")
	w.run("task", "archive", old)
	made := runJSON[contracts.Task](w.terminal, "task", "create", "--repo", "acme/api", "--branch", "fix/retry", "New")
	task, session := string(made.ID), string(made.Sessions[0].ID)

	for line, want := range map[string]string{
		"task view ": task, "task view task_": task, "task view " + task[5:10]: task[5:], "task view fix/": "fix/retry", "task view " + task + " ": "",
		"task unarchive ": old, "history --task ": task, "session log ": session, "session log " + task[:9]: task,
		"repo view ": "acme/api", "task create --automation push=on --repo ac": "acme/api", "org view ": "acme",
		"task create --repo acme/api --base t": "trunk", "task create --repo acme/api --workflow pl": "plan", "task create --agent cl": "claude",
		"task create --permissions ": "read-only read-write full", "member set-role ann ": "viewer member admin",
	} {
		// On a loaded machine the server may be too slow for one key press, which then gets nothing.
		var got string
		for presses := 0; presses == 0 || got == "" && want != "" && presses < 30; presses++ {
			got = strings.Join(w.completions(strings.Split(line, " ")...), " ")
		}
		check.Equal(t, "the completions of "+line, got, want)
	}

	bash := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-i")
	bash.Env = w.with(map[string]string{"PATH": binDir + ":" + w.env["PATH"], "TERM": "dumb", "PS1": "prompt> ", "HOME": t.TempDir()}).command(t.Context(), "").Env
	file, err := pty.StartWithSize(bash, &pty.Winsize{Cols: 200, Rows: 30})
	check.NoError(t, err)
	k := keyboard{File: file, t: t, command: bash, screen: bufio.NewReader(file)}
	defer k.Close()
	k.press("", "prompt> ")
	k.press(`eval "$(foundry completion bash)"`+"\r", "prompt> ")
	k.press("foundry ta\t", "task ")
	k.press("li\t", "st ")
	k.press("--status=arc\t", "hived ")
	k.press("\r", old[:11])
	k.press("", "prompt> ")
	k.press("exit\r", "exit")
	k.rest(0)
}

// The real server cannot be made to hang, or to answer 503, so this test plays it.
func TestAServerThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	check.Equal(t, "the completions with no server", len(term.completions("task", "view", "")), 0)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			<-r.Context().Done()
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(server.Close)
	term = term.with(map[string]string{"FOUNDRY_URL": server.URL, "FOUNDRY_TOKEN": "foundry_dummy"})
	check.Equal(t, "the completions with one that hangs", len(term.completions("task", "view", "")), 0)

	k := term.atKeyboard("repo", "sync", "acme/api")
	k.press("", "Trying again: "+server.URL+" answered 503")
	check.NoError(t, k.command.Process.Signal(syscall.SIGINT))
	k.rest(130)
}
