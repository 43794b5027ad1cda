package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// tui leaves its exit code on the screen.
func (term terminal) tui() multiplexer {
	term.t.Helper()
	return term.tmux(80, 24, "sh", "-c", `"$0" tui; echo "exit code $?"; exec cat`, filepath.Join(binDir, "foundry"))
}

func TestTheTUIFollowsAndSteersTasks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.serve(w.settings)
	w.refused(1, "needs a terminal", "tui")
	w.refused(2, "has no JSON", "tui", "--json")
	m := w.tui()
	m.sees("No tasks yet", "foundry task create")

	w.run("repo", "add", "acme/api")
	_, session := w.create("Fix the flaky retry test", `RUN: printf '\033]2;owned\007\033[2Jlisted\n'`, "HOLD: gate")
	m.sees("1 running", "● Fix the flaky retry test", "running · acme/api", "$ printf", "]2;owned", strings.TrimSpace(fakemodel.HoldText))
	if title := m.do("display-message", "-p", "#{pane_title}"); title == "owned" {
		t.Error("the command's output has set the terminal's title")
	}

	// One that needs a person goes to the top, and the selection stays where it is.
	w.run("task", "create", "--repo", "acme/api", "--permissions", "read-write", "--title", "日本語のタイトルはとても長いので切り詰められる",
		`CALL: ask_user {"question":"Which colour?","choices":["red","green"]}`+"\nRUN: echo approved-$((6*7))\nSAY: All painted.")
	m.sees("1 running · 1 waiting", " ? 日本語のタイトルはとても", "▌● Fix the flaky", "2 of 2")
	m.press("s")
	m.sees("Stop this turn?")
	m.press("y")
	m.sees("[turn 1 stopped]", "▌✓ Fix the flaky")

	m.press("k")
	m.sees("? Which colour?", "2. green", "Waiting for you")
	m.press("a")
	m.sees("a choice's number")
	m.press("2", "Enter")
	m.sees("> Answered: green", "May the agent use shell?", "Waiting for you")
	m.press("a")
	m.sees("yes, always, no")
	m.press("y", "Enter")
	m.sees("| approved-42", "All painted.", "idle", "!sending")

	m.write("/FLAKY acme")
	m.sees("1 of 1", "!日本語", "[turn 1 stopped]")
	m.write("x")
	m.sees("No task matches")
	m.press("BSpace", "Enter")
	m.sees("/FLAKY acme 1 of 1", "[turn 1 stopped]")
	m.write("mOnce more, 世界")
	m.press("C-j")
	m.write("SAY: As you wish.")
	m.sees("> Once more, 世界", "> SAY: As you wish.", "enter send")
	m.press("Enter")
	m.sees("│ As you wish.", "[turn 2 completed]", "!enter send")
	check.Equal(t, "the message", dataOf[contracts.UserMessage](t, w.events(session), contracts.EventMessageUser)[1].Text, "Once more, 世界\nSAY: As you wish.")

	task := runJSON[contracts.Session](w.terminal, "session", "view", session).TaskID
	w.run("session", "add", string(task), "--title", "Review", "SAY: Looks right.")
	m.sees("[Session 1]", "Review")
	m.press("]")
	m.sees("[Review]", "│ Looks right.", "!As you wish")

	m.do("resize-window", "-x", "40", "-y", "16")
	m.sees("Fix the flaky", "!│", "!Looks right", "? keys")
	m.press("Enter")
	m.sees("Looks right.", "esc back")
	m.do("resize-window", "-x", "80", "-y", "24")
	m.press("?")
	m.sees("next session", "esc close")
	m.press("x", "q")
	m.sees("exit code 0", "!Foundry")
}

func TestTheTUIScrollsAndKeepsWhatIsTypedThroughARestart(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	s := w.begin()
	// These are more events than a snapshot has.
	prompt := []string{"The very beginning"}
	for i := range 110 {
		prompt = append(prompt, fmt.Sprintf(`CALL: read_file {"path":"missing-%d"}`, i))
	}
	task, session := w.create(append(prompt, "STREAM: 300")...)
	w.run("task", "wait", task)
	m := w.tui()
	m.sees("[300]", "[turn 1 completed]")
	m.press("Enter", "g")
	m.sees("> The very beginning", "more below")
	w.run("session", "send", session, "SAY: Meanwhile.")
	w.run("task", "wait", task)
	m.sees("> The very beginning", "more below")
	m.press("G")
	m.sees("│ Meanwhile.", "[turn 2 completed]", "!more below")

	_ = s.end(syscall.SIGKILL)
	m.sees("offline, retrying")
	m.write("mSAY: Back again.")
	m.press("Enter")
	m.sees("cannot reach", "> SAY: Back again.")
	w.settings["FOUNDRY_LISTEN"] = strings.TrimPrefix(s.URL, "http://")
	w.serve(w.settings)
	m.sees("!offline", "> SAY: Back again.")
	m.press("Enter")
	m.sees("│ Back again.", "[turn 3 completed]", "!enter send")
	check.Equal(t, "the messages", len(dataOf[contracts.UserMessage](t, w.events(session), contracts.EventMessageUser)), 3)

	m.write("mHalf a thought")
	m.press("Escape")
	m.sees("Unsent text")
	m.press("C-c")
	m.sees("Not sent to "+session, "Half a thought", "exit code 0")
}
