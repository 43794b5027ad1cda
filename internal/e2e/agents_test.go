//go:build agents

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

// TestRealAgents drives the real programs, in real sandboxes, on the scripted model. It is `make test-agents`.
func TestRealAgents(t *testing.T) {
	for _, a := range realAgents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			w := newAgentWorld(t, a)
			t.Run("write a file, metered", w.writesAFile)
			t.Run("permission", w.asksPermission)
			t.Run("read-only", w.onlyReads)
			t.Run("edit and plan", w.edits)
			t.Run("subagent", w.delegates)
			t.Run("steer", w.isSteered)
			t.Run("stop", w.stops)
			t.Run("crash", w.crashes)
			t.Run("server restart", w.outlivesTheServer)
			t.Run("resume", w.resumes)
			t.Run("budget", w.runsOutOfBudget)
			for _, request := range w.model.Requests() {
				if request.Status != http.StatusOK {
					t.Errorf("the model refused a request: %s", request.Error)
				}
			}
			t.Run("a provider that refuses", w.meetsARefusal)
		})
	}
}

func (w *agentWorld) writesAFile(t *testing.T) {
	task := w.task(t, contracts.Full, "THINK: A file it is.", "RUN: echo hello > hello.txt; env > /tmp/env; echo written", "SAY: It is there.")
	task.settle(contracts.TaskReady)
	check.Equal(t, "story", task.story(), []string{
		"thinks A file it is.", "shell echo hello > hello.txt; env > /tmp/env; echo written", "ok", "says It is there.", "completed",
	})
	events := task.events(task.session)
	check.Equal(t, "outputs", task.outputs(), []string{"written"})
	check.Text(t, task.run("task", "diff", task.id), "+hello")
	check.Equal(t, "changed files", task.shell("git status --porcelain --ignored"), "?? hello.txt\n")
	for _, notice := range dataOf[contracts.Notice](t, events, contracts.EventNotice) {
		check.Text(t, notice.Text, w.title+" is being installed")
	}
	check.Equal(t, "files with a key", task.shell("grep -rls "+secretMark+" /tmp /run/foundry ~ /checkout || true"), "")
	task.refused(1, "Read-only file system", "task", "exec", task.id, "--", "touch", "/run/foundry-agents/mine")

	requests := int64(len(w.model.Requests()))
	usage := dataOf[contracts.TurnFinished](t, events, contracts.EventTurnFinished)[0].Usage
	check.Equal(t, "tokens", [2]int64{usage.InputTokens, usage.OutputTokens}, [2]int64{1000 * requests, 10 * requests})
	if usage.CostUSD == nil || *usage.CostUSD == 0 {
		t.Errorf("%d requests have cost nothing", requests)
	}

	published := runJSON[contracts.Task](task.terminal, "task", "publish", task.id)
	content, _ := w.repository.ReadFile(published.Branch, "hello.txt")
	check.Equal(t, "the file on GitHub", content, "hello\n")
}

func (w *agentWorld) asksPermission(t *testing.T) {
	task := w.task(t, contracts.ReadWrite, "RUN: touch approved # ask", "RUN: touch denied # ask")
	task.settle(contracts.TaskWaiting)
	question := runJSON[contracts.SessionSnapshot](task.terminal, "session", "view", task.session).Question
	check.Text(t, question.Tool+string(question.Input), "shell", "touch approved")
	check.Equal(t, "files before the answer", task.shell("ls"), "README.md\n")
	task.run("session", "answer", task.session, "yes")
	task.settle(contracts.TaskWaiting)
	task.run("session", "answer", task.session, "Leave that one out.")
	task.settle(contracts.TaskReady)
	check.Equal(t, "files", task.shell("ls"), "README.md\napproved\n")
	check.Text(t, w.heard(), "denied, with these words: Leave that one out.")
}

func (w *agentWorld) onlyReads(t *testing.T) {
	task := w.task(t, contracts.ReadOnly, w.read, "RUN: touch unasked", "RUN: touch asked # ask", "SAY: I cannot.")
	task.settle(contracts.TaskReady)
	check.Equal(t, "files", task.shell("ls"), "README.md\n")
	check.Text(t, strings.Join(task.story(), "\n"), "read_file README.md\nok", "shell touch asked # ask\nfailed\nsays I cannot.\ncompleted")
	check.Text(t, w.heard(), "# API")
}

func (w *agentWorld) edits(t *testing.T) {
	task := w.task(t, contracts.ReadWrite, append(w.edit, w.plan)...)
	task.settle(contracts.TaskReady)
	check.Equal(t, "the file", task.shell("cat README.md"), "# Service\n")
	check.Text(t, strings.Join(task.story(), "\n"), "edit_file README.md\nok")
	plan := runJSON[contracts.SessionSnapshot](task.terminal, "session", "view", task.session).Plan
	check.Equal(t, "plan", plan, &contracts.Plan{Steps: []contracts.PlanStep{{Text: "Rename it", Status: contracts.PlanPending}}})
}

func (w *agentWorld) delegates(t *testing.T) {
	task := w.task(t, contracts.Full, fmt.Sprintf(w.delegate, strconv.Quote(prompt("RUN: touch delegated"))))
	task.settle(contracts.TaskReady)
	check.Equal(t, "files", task.shell("ls"), "README.md\ndelegated\n")
}

func (w *agentWorld) meetsARefusal(t *testing.T) {
	// An agent may try again with fewer options.
	for range 50 {
		w.model.Stage(fakemodel.Fault{Status: http.StatusBadRequest, Message: "The credit is used up."})
	}
	check.Text(t, w.task(t, contracts.Full, "SAY: Never.").settle(contracts.TaskFailed).Error, w.title, "The credit is used up.")
}

func (w *agentWorld) isSteered(t *testing.T) {
	if !w.steerable {
		w.isSteeredAfterwards(t)
		return
	}
	// Nothing tells when a message has reached the agent's process, so the work lasts until the model has it.
	task := w.task(t, contracts.Full, "RUN: sleep 0.2 # again")
	task.until(contracts.EventToolStarted, 1)
	task.send("SAY: As steered.")
	task.settle(contracts.TaskReady)
	// The message may find a command under way, which an agent is free to break off.
	story := slices.DeleteFunc(task.story(), func(line string) bool {
		return strings.HasPrefix(line, "shell ") || line == "ok" || line == "failed"
	})
	check.Equal(t, "the story without its commands", story, []string{"says As steered.", "completed"})
	check.Equal(t, "times that the agent was told", strings.Count(w.heard(), "SAY: As steered."), 1)
}

func (w *agentWorld) isSteeredAfterwards(t *testing.T) {
	task := w.task(t, contracts.Full, "RUN: until [ -e /tmp/go ]; do sleep 0.1; done", "SAY: As first told.")
	task.until(contracts.EventToolStarted, 1)
	task.send("SAY: As steered.")
	check.Text(t, task.until(contracts.EventNotice, 1), "takes no message while it works")
	task.shell("touch /tmp/go")
	task.settle(contracts.TaskReady)
	check.Equal(t, "the story after the call", task.story()[1:], []string{"ok", "says As first told.", "says As steered.", "completed"})
	check.Equal(t, "times that the agent was told", strings.Count(w.heard(), "SAY: As steered."), 1)
}

// sleepers lists what the commands of a test have left running.
const sleepers = "cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' ' | grep -o 'sleep 9[0-9]*9 ' || true"

func (w *agentWorld) stops(t *testing.T) {
	task := w.task(t, contracts.Full, "RUN: mkfifo /tmp/begun")
	task.settle(contracts.TaskReady)
	task.send("RUN: (trap '' TERM; setsid sleep 9119 >/dev/null 2>&1 &); echo > /tmp/begun; sleep 9229")
	task.shell("cat /tmp/begun")
	task.run("session", "stop", task.session)
	task.settle(contracts.TaskReady)
	check.Equal(t, "commands left running", task.shell(sleepers), "")
	story := task.story()
	check.Equal(t, "the end of the story", story[len(story)-1], "stopped")

	task.send("SAY: Still here.")
	task.settle(contracts.TaskReady)
	check.Equal(t, "the next turn", task.story()[len(story):], []string{"says Still here.", "completed"})
	check.Text(t, w.heard(), "sleep 9229")
}

func (w *agentWorld) crashes(t *testing.T) {
	task := w.task(t, contracts.Full, "RUN: mkfifo /tmp/begun", "SAY: Ready.")
	task.settle(contracts.TaskReady)
	task.send("RUN: echo > /tmp/begun; sleep 9339")
	// The agent's own process is the child of the guest's program that speaks to it.
	task.shell(`cat /tmp/begun
		for p in /proc/[0-9]*; do
			if [ "$(tr '\0' ' ' < $p/cmdline)" = "/run/foundry-guest agent " ]; then client=${p#/proc/}; fi
		done 2>/dev/null
		for p in /proc/[0-9]*; do
			if grep -qs "^PPid:.$client$" $p/status && tr '\0' ' ' < $p/cmdline | grep -q '` + w.program + `'; then kill -9 ${p#/proc/}; fi
		done`)
	check.Text(t, task.settle(contracts.TaskFailed).Error, w.title+" was ended by signal 9", "stderr")
	check.Equal(t, "commands left running", task.shell(sleepers), "")

	task.send("SAY: Back again.")
	task.settle(contracts.TaskReady)
	check.Text(t, w.heard(), "assistant: Ready.", "SAY: Back again.")
}

func (w *agentWorld) restart() {
	_ = w.server.end(syscall.SIGKILL)
	w.settings["FOUNDRY_LISTEN"] = strings.TrimPrefix(w.server.URL, "http://")
	w.server = w.serve(w.settings)
}

func (w *agentWorld) outlivesTheServer(t *testing.T) {
	task := w.task(t, contracts.ReadWrite, "SAY: Ready.")
	task.settle(contracts.TaskReady)
	task.shell("mkfifo /tmp/begun /tmp/go")
	const command = "echo once >> lines.txt; echo > /tmp/begun; cat /tmp/go # ask"
	task.send("RUN: "+command, "STREAM: 20 20ms")
	task.settle(contracts.TaskWaiting)
	w.restart()
	task.run("session", "answer", task.session, "yes")
	task.shell("cat /tmp/begun")
	w.restart()
	task.shell("echo the-same-process > /tmp/go")
	task.settle(contracts.TaskReady)

	check.Equal(t, "the file", task.shell("cat lines.txt"), "once\n")
	events, closing := task.events(task.session), strings.Join(fakemodel.Chunks(20), "")
	check.Equal(t, "calls", len(dataOf[contracts.ToolStarted](t, events, contracts.EventToolStarted)), 1)
	check.Equal(t, "questions", len(dataOf[contracts.Question](t, events, contracts.EventQuestionAsked)), 1)
	check.Equal(t, "outputs", task.outputs(), []string{"the-same-process"})
	var streamed strings.Builder
	for _, piece := range dataOf[contracts.AssistantText](t, events, contracts.EventMessageDelta) {
		streamed.WriteString(piece.Text)
	}
	check.Equal(t, "streamed text", streamed.String(), "Ready."+closing)
}

func (w *agentWorld) resumes(t *testing.T) {
	task := w.task(t, contracts.Full, "RUN: echo 1 > turn.txt", "SAY: The first.")
	task.settle(contracts.TaskReady)
	remembers := func(when string, said ...string) {
		t.Helper()
		task.settle(contracts.TaskReady)
		var replies []string
		for line := range strings.Lines(w.heard()) {
			if text, ok := strings.CutPrefix(strings.TrimSpace(line), "assistant: "); ok {
				replies = append(replies, text)
			}
		}
		check.Equal(t, "its own replies that the agent has "+when, replies, said)
	}

	task.run("task", "suspend", task.id)
	task.send("RUN: echo 2 > turn.txt", "SAY: The second.")
	remembers("after a suspension", "The first.")

	task.run("task", "archive", task.id)
	task.run("task", "unarchive", task.id)
	task.send("SAY: The third.")
	remembers("in a rebuilt sandbox", "The first.", "The second.")

	task.run("task", "rewind", task.id, "--turn", "1")
	task.send("SAY: The second again.")
	remembers("after a rewind", "The first.")
	check.Equal(t, "the file", task.shell("cat turn.txt"), "1\n")

	fork := runJSON[contracts.Task](task.terminal, "task", "fork", task.id, prompt("SAY: Elsewhere."))
	task.id, task.session = string(fork.ID), string(fork.Sessions[0].ID)
	remembers("in a fork", "The first.", "The second again.")
}

func (w *agentWorld) runsOutOfBudget(t *testing.T) {
	task := w.task(t, contracts.Full, "SAY: Ready.")
	task.settle(contracts.TaskReady)
	task.shell("mkfifo /tmp/begun /tmp/go")
	task.send("RUN: echo > /tmp/begun; cat /tmp/go", "RUN: touch too-far")
	task.shell("cat /tmp/begun")
	task.run("budget", "set", "task", "0.001", "--task", task.id)
	before := len(w.model.Requests())
	task.shell("echo > /tmp/go")
	check.Text(t, task.settle(contracts.TaskFailed).Error, "the task's budget is spent")
	check.Equal(t, "requests over the budget", len(w.model.Requests())-before, 0)
	check.Equal(t, "files", task.shell("ls"), "README.md\n")
}
