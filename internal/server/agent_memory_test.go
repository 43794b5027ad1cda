package server_test

import (
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
)

// fruit returns what the scripted agent's own folder has of it, after a turn.
func (c conversation) fruit() string {
	c.w.t.Helper()
	c.complete("SAY: Has $(grep -x '[a-z]*s' $DIR/memory | xargs)")
	replies := c.replies()
	return replies[len(replies)-1]
}

func TestAnAgentsMemoryGoesWithARewindAForkAndARebuiltSandbox(t *testing.T) {
	t.Parallel()
	w := start(t, withScripted(t))
	c := w.scripted("", "apples")
	c.settle(contracts.TaskReady)
	c.complete("pears")

	fork := w.firstSession(w.settle(must(w.Fork(w.ctx, c.task.ID, contracts.ForkRequest{CheckpointChoice: atTurn(2)})), contracts.TaskReady))
	must(w.Rewind(w.ctx, c.task.ID, contracts.RewindRequest{CheckpointChoice: atTurn(1)}))
	check.Equal(t, "after the rewind", c.fruit(), "Has apples")
	check.Equal(t, "in the fork", fork.fruit(), "Has apples pears")

	c.occupy("plums")
	w.lose(must(w.Task(w.ctx, c.task.ID)))
	c.settle(contracts.TaskReady)
	check.Text(t, c.outputs(), "outcome is unknown")
	check.Text(t, w.notices(c.task), "is given a recap")
	check.Text(t, w.shell(c.task, "cat ~/heard"), "<recap>", `plums"`, "The sandbox restarted")
	check.Equal(t, "after the loss", c.fruit(), "Has apples")
}

func TestAConversationMovesBetweenTheBuiltInAgentAndOneInTheSandbox(t *testing.T) {
	t.Parallel()
	w, heard := startOverheard(t, withScripted(t))
	task := w.finished("echo apples")
	record := must(w.Record(w.ctx, task.Sessions[0].ID))
	c := w.firstSession(task).beside(contracts.CreateSessionRequest{Agent: "scripted", Record: &record})
	c.complete("RUN: echo pears", "SAY: Picked.")
	check.Equal(t, "what it has run", c.outputs(), "pears")
	check.Text(t, w.shell(task, "cat ~/heard"), `result: "apples\n"`, "goes on from a record")

	record = must(w.Record(w.ctx, c.id))
	c.beside(contracts.CreateSessionRequest{Agent: contracts.AgentFoundry, Record: &record}).complete("Go on")
	check.Equal(t, "the results that the model reads", heard.texts(model.RoleTool), []string{"apples\n", "pears\n"})
}

func TestAnAgentWhoseMemoryIsPastItsRetentionIsGivenARecap(t *testing.T) {
	t.Parallel()
	w := start(t, withScripted(t))
	c := w.scripted("", "apples")
	w.archived(c.settle(contracts.TaskReady))
	w.restartAged(config.Retention{Blobs: day}, 2*day, c.task)
	w.until(`NOT EXISTS (SELECT FROM blob_chunks WHERE owner = 'session')`)

	must(w.Unarchive(w.ctx, c.task.ID))
	c.complete("pears")
	check.Text(t, w.shell(c.task, "cat ~/heard"), "<recap>", "apples")
}
