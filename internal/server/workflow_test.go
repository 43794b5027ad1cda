package server_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/server"
)

// stenographer is the scripted model, which keeps the last request of each model name as text.
type stenographer struct{ requests sync.Map }

func (s *stenographer) Stream(ctx context.Context, name string, request model.Request, onText func(string)) (model.Reply, error) {
	var text strings.Builder
	for _, m := range request.Messages {
		fmt.Fprintf(&text, "%s: %s\n", m.Role, m.Text)
	}
	s.requests.Store(name, text.String())
	reply, err := directives{}.Stream(ctx, name, request, onText)
	return reply, err
}

func (s *stenographer) install(o *server.Options) { o.Models[model.ProviderAnthropic] = s }

func (s *stenographer) heardBy(name string) string {
	text, _ := s.requests.Load(name)
	return fmt.Sprint(text)
}

// stage is a table of a workflow file, with its lines.
func stage(name string, lines ...string) string {
	return fmt.Sprintf("[[stage]]\nname = %q\n%s\n", name, strings.Join(lines, "\n"))
}

func prompt(lines ...string) string { return "prompt = '''\n" + strings.Join(lines, "\n") + "'''" }

// following starts a task that follows a workflow of these stages.
func (w *world) following(task string, stages ...string) conversation {
	must(w.repository.Commit("trunk", map[string]string{".foundry/workflows/ours.toml": strings.Join(stages, "")}))
	return w.firstSession(w.create(contracts.CreateTaskRequest{Prompt: task, Workflow: "ours"}))
}

func (c conversation) wantRun(status contracts.TaskStatus, want string) contracts.Task {
	c.w.t.Helper()
	task := c.settle(status)
	got := fmt.Sprint(task.Workflow.Status, ":")
	for _, stage := range task.Workflow.Stages {
		got += fmt.Sprintf(" %s×%d", stage.State, stage.Attempts)
	}
	check.Equal(c.w.t, "the run", got, want)
	return task
}

func (c conversation) retry(body string) {
	c.w.t.Helper()
	if code, answer := c.w.request(http.MethodPost, "/v1/tasks/"+string(c.task.ID)+"/retry", body); code != http.StatusAccepted {
		c.w.t.Fatalf("the retry got %d: %s", code, answer)
	}
}

// interval is a script that lasts until [conversation.during] has done its part.
const interval = "mkfifo /tmp/go; touch /tmp/paused; cat /tmp/go; rm /tmp/go /tmp/paused"

func (c conversation) awaitPause() {
	c.w.awaitEvent(c.task, contracts.EventTurnStarted)
	c.w.shell(c.task, "until [ -e /tmp/paused ]; do sleep 0.01; done")
}

func (c conversation) during(do func()) {
	c.awaitPause()
	do()
	c.w.shell(c.task, "echo > /tmp/go")
}

func TestAThreadOutlastsARestartAndEachStageHasItsOwnAgent(t *testing.T) {
	t.Parallel()
	var models stenographer
	w := start(t, models.install)
	c := w.following("Count widgets",
		stage("plan", prompt("Plan {{task}}", logs("planned"), "SAY: The plan."), `thread = "main"`, `permissions = "read-only"`, `model = "anthropic/planner"`),
		stage("approve", `ask = "Build this? {{stages.plan}}"`),
		stage("build", prompt(logs("built"), "SAY: It is built."), `thread = "main"`, `model = "anthropic/builder"`),
		stage("review", prompt("Review it.", logs("reviewed")), `model = "anthropic/reviewer"`, "[[stage.hook]]", `event = "before_tool"`, `run = "exit 1"`),
		stage("publish", "publish = true"))
	check.Equal(t, "the question", c.question().Text, "Build this? The plan.")
	c.answer("no, too vague")
	c.wantRun(contracts.TaskWaiting, "running: passed×2 waiting×2 pending×0 pending×0 pending×0")
	check.Text(t, models.heardBy("planner"), "too vague")

	w.stop()
	w.serve()
	c.say(logs("steered"))
	c.wantRun(contracts.TaskWaiting, "running: passed×2 waiting×2 pending×0 pending×0 pending×0")
	c.answer("yes")
	task := c.wantRun(contracts.TaskReady, "done: passed×2 passed×2 passed×1 passed×1 passed×1")
	check.Equal(t, "what has been published", w.onGitHub(task, "log"), "built\nsteered\n")
	check.Text(t, models.heardBy("builder"), "user: Plan Count widgets", "assistant: The plan.")
	check.Text(t, models.heardBy("reviewer"), "Count widgets", "<result>\nThe plan.\n</result>", "Review it.")
	check.Equal(t, "whether the reviewer has the conversation", strings.Contains(models.heardBy("reviewer"), "assistant: The plan."), false)

	// Afterwards the session is a person's, with no stage's hooks.
	c.complete(logs("later"))
	c.wantLog("built steered later")
}

func TestACommandRunsOnceThroughARestartAndMessagesWaitForTheNextAgent(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.following("$(touch injected) `touch injected`",
		stage("slow", fmt.Sprintf("run = %q", `echo slow >> log; `+interval+`; echo "$FOUNDRY_TASK"`)),
		stage("build", prompt(logs("built"))),
		stage("last", fmt.Sprintf("run = %q", `test "$FOUNDRY_STAGE_SLOW" = "$FOUNDRY_TASK" && test ! -e injected && echo last >> log`)))
	c.during(func() {
		c.send(contracts.SendNow, logs("steered"))
		c.send(contracts.SendFollowUp, logs("followed"))
		_, err := w.Publish(w.ctx, c.task.ID)
		wantProblem(t, err, contracts.CodeConflict, "still at work")
		w.stop()
		w.serve()
	})
	task := c.wantRun(contracts.TaskReady, "done: passed×1 passed×1 passed×1")
	c.wantLog("slow built steered last followed")
	for i, stage := range task.Workflow.Stages {
		check.Equal(t, "the checkpoint before "+stage.Name, stage.Checkpoint, i+1)
	}
}

func TestAHugeResultIsAFileOutsideTheCheckoutThatComesBack(t *testing.T) {
	t.Parallel()
	var models stenographer
	w := start(t, models.install)
	const remove = "rm $FOUNDRY_RUNTIME_DIR/blob-*"
	c := w.following("Read it",
		stage("dump", `run = "seq 500000"`),
		stage("read", prompt("It is {{stages.dump}}", "RUN: "+remove, "RUN: cat $FOUNDRY_RUNTIME_DIR/blob-* | grep -cx 250000; "+remove)),
		stage("count", fmt.Sprintf("run = %q", `seq 500000 | cmp - "$FOUNDRY_STAGE_DUMP_FILE" && test ${#FOUNDRY_STAGE_DUMP} -lt 8192 && git status --short --ignored`)))
	task := c.wantRun(contracts.TaskReady, "done: passed×1 passed×1 passed×1")
	check.Equal(t, "the changed files", task.Changes.ChangedFiles, 0)
	results := eventsOf[contracts.ToolFinished](c, contracts.EventToolFinished)
	check.Equal(t, "the lines found after the deletion, and git's status", []string{strings.TrimSpace(results[2].Output), results[3].Output}, []string{"1", ""})
	heard := models.heardBy("scripted")
	check.Text(t, heard, "It is 1\n2\n", "bytes omitted", "/blob-"+results[0].Blob.Digest()[:16], "500000")
	check.Equal(t, "whether the prompt is small", len(heard) < 8<<10, true)
}

func TestAFailedRunIsRetriedWhereItWasOrFromAnyStage(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.following("Go",
		stage("build", prompt(logs("built"))),
		stage("verify", `run = "echo no luck; test -e /tmp/lucky"`, `on_failure = "build"`, "max_attempts = 2"))
	task := c.wantRun(contracts.TaskFailed, "failed: passed×2 failed×2")
	check.Text(t, task.Error, `"verify"`, "exit code 1")
	check.Text(t, w.heard(task)[1].Text, "no luck")

	w.shell(task, "touch /tmp/lucky; echo mended >> log")
	c.retry("")
	c.wantRun(contracts.TaskReady, "done: passed×2 passed×3")
	c.wantLog("built built mended")

	c.retry(`{"from": "build"}`)
	c.wantRun(contracts.TaskReady, "done: passed×3 passed×4")
	c.wantLog("built built")
	c.retry(`{"from": "build", "keepFiles": true}`)
	c.wantRun(contracts.TaskReady, "done: passed×4 passed×5")
	c.wantLog("built built built")

	code, answer := w.request(http.MethodPost, "/v1/tasks/"+string(task.ID)+"/retry", `{"from": "biuld"}`)
	check.Text(t, fmt.Sprint(code, answer), "422", "has no stage")
}

func TestStoppingEndsTheRunAtACommandAndAtAGate(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.following("Go", stage("slow", fmt.Sprintf("run = %q", "test -e /tmp/paused || { "+interval+"; }")), stage("approve", `ask = "Go on?"`), stage("end", `run = "touch end"`))
	c.awaitPause()
	must(w.Stop(w.ctx, c.id))
	c.wantRun(contracts.TaskReady, "stopped: stopped×1 pending×0 pending×0")
	c.complete(logs("meanwhile"))

	c.retry("")
	c.question()
	must(w.Stop(w.ctx, c.id))
	c.wantRun(contracts.TaskReady, "stopped: passed×2 stopped×1 pending×0")

	c.retry("")
	c.question()
	w.archived(c.task)
	must(w.Unarchive(w.ctx, c.task.ID))
	c.wantRun(contracts.TaskReady, "stopped: passed×2 stopped×2 pending×0")
	c.retry("")
	c.question()
	c.answer("no")
	c.wantRun(contracts.TaskReady, "stopped: passed×2 failed×3 pending×0")
	check.Equal(t, "the changed files", w.changedNow(c.task), []string{"log"})

	must(w.DeleteTask(w.ctx, c.task.ID))
	w.until(`NOT EXISTS (SELECT FROM workflow_runs)`)
}

func TestAStoppedStagesConversationGoesOn(t *testing.T) {
	t.Parallel()
	var models stenographer
	w := start(t, models.install)
	c := w.following("Go",
		stage("plan", prompt("SAY: The plan."), `thread = "main"`, `permissions = "read-only"`, `model = "anthropic/planner"`),
		stage("build", prompt("RUN: test -e /tmp/paused || { "+interval+"; }"), `thread = "main"`, `model = "anthropic/builder"`))
	c.awaitPause()
	must(w.Stop(w.ctx, c.id))
	c.wantRun(contracts.TaskReady, "stopped: passed×1 stopped×1")

	c.complete("SAY: Another way, then.")
	check.Text(t, models.heardBy("builder"), "assistant: The plan.", "mkfifo", "SAY: Another way, then.")
	c.retry("")
	c.wantRun(contracts.TaskReady, "done: passed×1 passed×2")
	check.Text(t, models.heardBy("builder"), "tool: ", "assistant: Another way, then.")
}

func TestPairingHoldsTheStageThatIsRunning(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.following("Go", stage("build", prompt("RUN: "+interval)), stage("next", `run = "echo next >> log"`))
	c.during(func() { must(w.Pair(w.ctx, c.id, contracts.PairRequest{})) })
	c.wantRun(contracts.TaskWaiting, "running: waiting×1 pending×0")
	c.say(logs("paired"))
	c.wantRun(contracts.TaskWaiting, "running: waiting×1 pending×0")
	must(w.EndPairing(w.ctx, c.id))
	w.awaitTask(c.task, func(task contracts.Task) bool { return task.Status == contracts.TaskReady })
	c.wantLog("paired next")
}

func TestACommandWhoseSandboxIsLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.following("Go", stage("deploy", fmt.Sprintf("run = %q", interval), "max_attempts = 3"))
	c.awaitPause()
	w.lose(must(w.Task(w.ctx, c.task.ID)))
	check.Text(t, c.wantRun(contracts.TaskFailed, "failed: failed×1").Error, "outcome is unknown")
}

func TestStagesCanHaveDifferentAgents(t *testing.T) {
	t.Parallel()
	w := start(t, withScripted(t))
	c := w.following("Go",
		stage("one", prompt(logs("one"), "SAY: First."), `agent = "scripted"`, `thread = "theirs"`),
		stage("two", prompt(logs("two"))),
		stage("three", prompt(logs("three")), `agent = "scripted"`, `thread = "theirs"`),
		stage("check", `run = "test \"$FOUNDRY_STAGE_ONE\" = First."`))
	c.wantRun(contracts.TaskReady, "done: passed×1 passed×1 passed×1 passed×1")
	c.wantLog("one two three")
	check.Equal(t, "the agent that goes on", c.view().Agent, "scripted")
}
