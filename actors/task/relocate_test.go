package task

import (
	"testing"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func (s *story) isAskedToMove(want string) {
	s.t.Helper()
	then(s, func(st *state, step *kernel.Step, c message.MoveSandbox) { st.relocate(step, c, true) }, message.MoveSandbox{}, want)
}

// clears goes from the end of the sandbox's processes to where only the checkpoint is missing.
func (s *story) clears() {
	s.t.Helper()
	s.sandboxIs(contracts.SandboxSuspended, "running suspend:")
	then(s, (*state).suspensionEnded, message.SuspensionEnded{}, "running suspend: checkout.capture")
	s.sandboxIs(contracts.SandboxRunning, "running suspend:")
}

func TestAnAnswerDuringAMoveStartsNothingInTheOldSandbox(t *testing.T) {
	s := ready(t)
	s.sends("running agent: session.deliver scheduler.request-slot")
	s.getsSlot("running agent: session.gate")
	s.isAskedToMove("running agent:")
	s.hears(message.SessionSummary{Received: 2, Turns: 1, Running: true, Waiting: true}, "waiting agent: scheduler.release-slot session.gate")
	s.isAskedToMove("running suspend: sandbox.suspend")

	s.hears(message.SessionSummary{Received: 2, Turns: 1, Running: true}, "running suspend: scheduler.request-slot")
	s.getsSlot("running suspend:")

	_, err := s.admitExec(&kernel.Step{}, message.AdmitExec{})
	check.Error(t, err, "moving to another node")
	s.clears()
	s.captures(2, "pending: session.notify checkout.close sandbox.destroy")
	check.Equal(t, "whether the turn is held up", s.gate(s.sessions[0]).Paused, true)
	then(s, (*state).checkoutClosed, message.CheckoutClosed{}, "provisioning sandbox: sandbox.create")
}

func TestAMoveIsNotToldAsALoss(t *testing.T) {
	s := ready(t)
	s.isAskedToMove("running suspend: sandbox.suspend")
	s.clears()

	step := &kernel.Step{}
	s.changesCaptured(step, message.ChangesCaptured{Request: 2, Checkpoints: contracts.Checkpoints{Latest: 2}})
	s.advanceRelocation(step)

	check.Text(t, step.Sends[0].Command.(message.NotifySession).Notice.Text, "being drained", "has been saved", "from checkpoint 2")
	check.Equal(t, "whether the notice of a loss is to follow", s.Rebuilding, false)
}

func TestAMoveRetriesNoTaskThatHasFailed(t *testing.T) {
	s := cloning(t)
	then(s, (*state).cloned, message.CheckoutCloned{Attempt: 1, BaseCommit: "base"}, "provisioning setup:")
	then(s, (*state).prepared, message.CheckoutPrepared{Attempt: 1, Error: "exit 1"}, "failed setup: scheduler.release-slot")
	s.isAskedToMove("running suspend: sandbox.suspend")
	s.clears()

	s.captures(1, "failed setup: session.notify checkout.close sandbox.destroy")

	then(s, (*state).checkoutClosed, message.CheckoutClosed{}, "failed setup:")
	s.sandboxIs(contracts.SandboxDestroyed, "failed setup:")
	then(s, accepted(s, (*state).retry), message.RetryTask{}, "pending: scheduler.request-slot")
	s.getsSlot("provisioning sandbox: sandbox.create")
}

func TestASandboxWhoseWorkCannotBeSavedDoesNotMove(t *testing.T) {
	s := ready(t)
	s.isAskedToMove("running suspend: sandbox.suspend")
	s.clears()

	then(s, (*state).changesCaptured, message.ChangesCaptured{Request: 2, Checkpoints: contracts.Checkpoints{Latest: 1, Error: "too large"}}, "ready:")

	check.Text(t, s.Warnings[0], "stays on a node that is being drained", "too large")
	s.isAskedToMove("ready:")
}
