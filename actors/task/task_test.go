package task

import (
	"fmt"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// story plays commands on a task's state, with no database and no other actor.
type story struct {
	state
	t *testing.T
}

// then makes a step, and checks the status after it and the commands that it sends to the task's children.
func then[C any](s *story, decide func(*state, *kernel.Step, C), command C, want string) {
	s.t.Helper()
	step, before := &kernel.Step{}, s.state
	decide(&s.state, step, command)
	s.finish(step, before)
	view := s.view()
	got := strings.TrimSpace(fmt.Sprint(view.Status, " ", view.Step)) + ":"
	for _, send := range step.Sends {
		route := send.Command.Route()
		if kind, _, _ := strings.Cut(string(route.To), ":"); kind != string(message.History) && kind != string(message.Organization) {
			got += " " + kind + "." + route.Name
		}
	}
	if got != want {
		s.t.Fatalf("after %T %+v\n got %s\nwant %s", command, command, got, want)
	}
}

func accepted[C, R any](s *story, decide func(*state, *kernel.Step, C) (R, error)) func(*state, *kernel.Step, C) {
	return func(st *state, step *kernel.Step, command C) {
		if _, err := decide(st, step, command); err != nil {
			s.t.Fatalf("%T was refused: %v", command, err)
		}
	}
}

func (s *story) hears(summary message.SessionSummary, want string) {
	s.t.Helper()
	then(s, (*state).sessionChanged, message.SessionChanged{SessionID: "session", Summary: summary}, want)
}

func cloning(t *testing.T) *story {
	s := &story{t: t}
	then(s, (*state).create, message.CreateTask{Reservation: message.Reservation{TaskID: "task", SessionID: "session"}},
		"pending: sandbox.create checkout.create session.create session.deliver")
	then(s, (*state).sandboxChanged, message.SandboxChanged{Status: contracts.SandboxCreating}, "provisioning sandbox:")
	then(s, (*state).sandboxChanged, message.SandboxChanged{Status: contracts.SandboxRunning}, "provisioning clone: checkout.prepare")
	return s
}

func ready(t *testing.T) *story {
	s := cloning(t)
	then(s, (*state).cloned, message.CheckoutCloned{BaseCommit: "base"}, "provisioning setup:")
	then(s, (*state).prepared, message.CheckoutPrepared{}, "running agent: session.gate")
	s.hears(message.SessionSummary{Received: 1, Turns: 1}, "running diff: checkout.capture")
	then(s, (*state).changesCaptured, message.ChangesCaptured{Request: 1}, "ready:")
	return s
}

func TestATaskIsNotReadyWhileAMessageIsOnItsWay(t *testing.T) {
	s := ready(t)
	send := accepted(s, (*state).sendMessage)
	then(s, send, message.SendMessage{SessionID: "session"}, "running agent: session.deliver")
	s.hears(message.SessionSummary{Received: 2, Turns: 1, Running: true}, "running agent:")

	// The next message crosses the news that the turn has ended.
	then(s, send, message.SendMessage{SessionID: "session"}, "running agent: session.deliver")
	s.hears(message.SessionSummary{Received: 2, Turns: 2}, "running agent: checkout.capture")
	then(s, (*state).changesCaptured, message.ChangesCaptured{Request: 2}, "running agent:")
}

func TestAnEarlierDiffDoesNotPassForThatOfTheLastTurn(t *testing.T) {
	s := ready(t)
	then(s, accepted(s, (*state).refreshChanges), message.RefreshChanges{}, "ready: checkout.capture")
	then(s, accepted(s, (*state).sendMessage), message.SendMessage{SessionID: "session"}, "running agent: session.deliver")
	s.hears(message.SessionSummary{Received: 2, Turns: 2}, "running diff: checkout.capture")
	then(s, (*state).changesCaptured, message.ChangesCaptured{Request: 2}, "running diff:")
	then(s, (*state).changesCaptured, message.ChangesCaptured{Request: 3}, "ready:")
}

func TestTheSandboxGoesOnlyAfterThePublicationAndTheSaving(t *testing.T) {
	s := ready(t)
	then(s, accepted(s, (*state).publish), message.PublishTask{}, "running publish: pull-request.publish session.gate")
	then(s, accepted(s, (*state).publish), message.PublishTask{}, "running publish:")
	then(s, accepted(s, (*state).archive), message.ArchiveTask{}, "running archive: session.stop")
	then(s, (*state).publicationEnded, message.PublicationEnded{Error: "refused"}, "running archive: checkout.preserve")
	then(s, (*state).workPreserved, message.WorkPreserved{Error: "too large"}, "failed archive: session.gate")

	then(s, accepted(s, (*state).retry), message.RetryTask{}, "running archive: session.stop checkout.preserve session.gate")
	then(s, (*state).workPreserved, message.WorkPreserved{},
		"running archive: checkout.close sandbox.destroy repository.release-branch session.close")
	then(s, (*state).sandboxChanged, message.SandboxChanged{Status: contracts.SandboxDestroying}, "running archive:")
	then(s, (*state).sandboxChanged, message.SandboxChanged{Status: contracts.SandboxDestroying, Error: "busy"}, "archived:")
	then(s, (*state).sandboxChanged, message.SandboxChanged{Status: contracts.SandboxDestroyed}, "archived:")
}

func TestLateNewsOfProvisioningDoesNotReviveAnArchivedTask(t *testing.T) {
	s := cloning(t)
	then(s, accepted(s, (*state).archive), message.ArchiveTask{}, "running archive: session.stop")
	then(s, (*state).cloned, message.CheckoutCloned{BaseCommit: "base"}, "running archive:")
	then(s, (*state).prepared, message.CheckoutPrepared{}, "running archive:")
	s.hears(message.SessionSummary{Received: 1, Turns: 1},
		"running archive: checkout.close sandbox.destroy repository.release-branch session.close")
}
