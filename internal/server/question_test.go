package server_test

import (
	"fmt"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/server"
)

const askColour = `CALL: ask_user {"question":"Which colour?","choices":["red","green"]}`

func TestAQuestionTakesAChoiceOrAnyTextAlsoAfterARestart(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.converse("", logs("before"), askColour, `CALL: ask_user {"question":"Why\u0000?"}`, logs("after"))
	first := c.question()
	check.Equal(t, "the question", fmt.Sprint(first.Kind, " ", first.Text, first.Choices), "question Which colour?[red green]")

	w.restartInPlace()
	check.Equal(t, "the question after a restart", c.question().ID, first.ID)
	check.Equal(t, "the session's status", must(w.Task(w.ctx, c.task.ID)).Sessions[0].Status, contracts.SessionWaiting)
	c.say(logs("steered"))
	check.Equal(t, "the question after a message", c.question().ID, first.ID)
	member, token := w.member()
	answer := must(member.Answer(w.ctx, c.id, contracts.AnswerRequest{QuestionID: first.ID, Text: "2"}))
	check.Equal(t, "the answer", answer.Text+" by "+string(answer.By.TokenID), "green by "+string(token))

	check.Equal(t, "the next question", c.question().Text, "Why\x00?")
	_, err := w.Answer(w.ctx, c.id, contracts.AnswerRequest{QuestionID: first.ID, Text: "1"})
	wantProblem(t, err, contracts.CodeConflict, "no longer open")
	c.answer("It's $(calm) 🌿")
	c.settle(contracts.TaskReady)
	check.Text(t, c.outputs(), "The answer: green\nThe answer: It's $(calm) 🌿")
	c.wantLog("before after steered")
	c.wantTurns("completed")
}

func TestAnApprovalIsGivenOnceOrAlwaysOrRefused(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.converse(contracts.ReadWrite, `CALL: write_file {"path":"log","content":"written\n"}`,
		logs("once"), logs("refused"), logs("explained"), logs("always"), logs("unasked"))
	for _, step := range []struct {
		command, answer string
		want            contracts.Decision
	}{
		{"once", "yes", contracts.DecisionOnce},
		{"refused", "no", contracts.DecisionNo},
		{"explained", "yes, but use make", contracts.DecisionNo},
		{"always", "always", contracts.DecisionAlways},
	} {
		question := c.question()
		check.Text(t, fmt.Sprintf("%s of %s: %s", question.Kind, question.Tool, question.Input), "approval of shell", "echo "+step.command)
		if step.want == contracts.DecisionOnce {
			c.wantLog("written")
			w.restartInPlace()
		}
		check.Equal(t, "the decision", c.answer(step.answer).Decision, step.want)
	}
	c.settle(contracts.TaskReady)
	check.Text(t, c.outputs(), "Denied: the call was not approved.", "with these words: yes, but use make")

	w.restartInPlace()
	c.say(logs("remembered"))
	c.settle(contracts.TaskReady)
	c.wantLog("written once always unasked remembered")
	other := c.beside(contracts.CreateSessionRequest{Prompt: logs("other")})
	check.Equal(t, "what another session asks about", other.question().Tool, "shell")
}

// agentGoroutines counts those of the whole process, so its test cannot be parallel.
func agentGoroutines() (count int) {
	var dump strings.Builder
	do(pprof.Lookup("goroutine").WriteTo(&dump, 2))
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if strings.Contains(stack, "foundry/internal/agent.") || strings.Contains(stack, "foundry/actors/session.") {
			count++
		}
	}
	return count
}

func TestATurnThatWaitsForAPersonHoldsNoGoroutineAndNoPlaceInTheQueue(t *testing.T) {
	w := start(t, func(o *server.Options) { o.Config.Tasks.MaxRunning = 1 })
	asking, approving := w.converse("", askColour, logs("answered")), w.converse(contracts.ReadWrite, logs("approved"))
	asking.question()
	approving.question()
	for pace := time.Tick(time.Millisecond); agentGoroutines() > 0; <-pace {
		do(w.ctx.Err())
	}

	holder := w.converse("", "HOLD: the only place")
	w.awaitEvent(holder.task, contracts.EventMessageDelta)
	if agentGoroutines() == 0 {
		t.Error("an agent that is at work is not counted either")
	}
	asking.answer("red")
	w.awaitTask(asking.task, func(task contracts.Task) bool { return task.QueuePlace == 1 })
	asking.wantLog("")
	must(w.Stop(w.ctx, holder.id))
	asking.settle(contracts.TaskReady)
	asking.wantLog("answered")
}

func TestAnAnswerWakesASandboxThatWasSuspendedMeanwhile(t *testing.T) {
	t.Parallel()
	w := start(t, func(o *server.Options) { o.Config.Tasks.SandboxIdle = 200 * time.Millisecond })
	c := w.converse("", "RUN: touch before", askColour, "RUN: touch after")
	c.question()
	check.Equal(t, "the status while it is suspended", w.awaitTask(c.task, isSuspended).Status, contracts.TaskWaiting)
	c.answer("red")
	c.settle(contracts.TaskReady)
	must(w.Archive(w.ctx, c.task.ID, contracts.ArchiveTaskRequest{}))
	check.Equal(t, "the checkpoints", w.checkpoints(c.task), "2:turn 1:waiting")
	check.Equal(t, "the turn's files", w.pathsOf(client.DiffRef{Task: c.task.ID, Turn: 1}), "after before")
}

func TestAnApprovalOutlivesItsSandbox(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.converse(contracts.ReadWrite, logs("approved"))
	c.question()
	w.stop()
	w.lose(c.task)
	w.serve()
	c.answer("yes")
	c.settle(contracts.TaskReady)
	c.wantLog("approved")
	c.wantTurns("completed")
}

func TestAStopDropsTheQuestion(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.converse(contracts.ReadWrite, logs("unapproved"))
	c.question()
	_, err := w.Rewind(w.ctx, c.task.ID, contracts.RewindRequest{CheckpointChoice: contracts.CheckpointChoice{Turn: 1}})
	wantProblem(t, err, contracts.CodeInvalid, "no checkpoint")
	_, err = w.UpdateFromBase(w.ctx, c.task.ID)
	wantProblem(t, err, contracts.CodeConflict, "waits for a person", "foundry session stop "+string(c.id))

	check.Equal(t, "the status in the answer to the stop", must(w.Stop(w.ctx, c.id)).Status, contracts.TaskRunning)
	c.settle(contracts.TaskReady)
	_, err = w.Answer(w.ctx, c.id, contracts.AnswerRequest{Text: "yes"})
	wantProblem(t, err, contracts.CodeConflict, "no open question")
	c.say("Go on")
	c.settle(contracts.TaskReady)
	c.wantLog("")
	c.wantTurns("stopped completed")
}

func TestATaskIsArchivedOrDeletedWhileAQuestionWaits(t *testing.T) {
	t.Parallel()
	w := start(t)
	c := w.converse("", logs("kept"), askColour)
	c.question()
	paired := c.beside(contracts.CreateSessionRequest{})
	must(w.Pair(w.ctx, paired.id, contracts.PairRequest{}))
	paired.say("Hello")
	paired.await(contracts.SessionWaiting)

	check.Equal(t, "the status", must(w.Archive(w.ctx, c.task.ID, contracts.ArchiveTaskRequest{})).Status, contracts.TaskArchived)
	for _, each := range []conversation{c, paired} {
		if session := each.await(contracts.SessionClosed); session.Question != nil || session.Pairing != nil {
			t.Errorf("the archived session is %+v", session)
		}
		each.wantTurns("stopped")
	}
	_, err := w.Answer(w.ctx, c.id, contracts.AnswerRequest{Text: "red"})
	wantProblem(t, err, contracts.CodeConflict, "no open question")

	must(w.Unarchive(w.ctx, c.task.ID))
	c.say(askColour)
	c.question()
	c.wantLog("kept")
	c.send(contracts.SendFollowUp, "Later")
	must(w.DeleteTask(w.ctx, c.task.ID))
	_, err = w.Answer(w.ctx, c.id, contracts.AnswerRequest{Text: "red"})
	wantProblem(t, err, contracts.CodeNotFound)
	w.until(`NOT EXISTS (SELECT FROM sessions) AND NOT EXISTS (SELECT FROM session_inbox) AND NOT EXISTS (SELECT FROM session_record)`)
}
