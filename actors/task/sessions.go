package task

import (
	"slices"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// edit returns one of the task's sessions, to be changed.
func (s *state) edit(id contracts.SessionID) (*session, error) {
	i := slices.IndexFunc(s.sessions, func(session session) bool { return session.SessionID == id })
	if i < 0 {
		return nil, contracts.Problemf(contracts.CodeNotFound, "%s has no session %s", s.TaskID, id)
	}
	s.sessions = slices.Clone(s.sessions)
	return &s.sessions[i], nil
}

// sendMessage also retries a task that is broken, since the message would otherwise wait for ever.
func (s *state) sendMessage(step *kernel.Step, c message.SendMessage) (contracts.SentMessage, error) {
	if err := s.checkNotArchived(); err != nil {
		return contracts.SentMessage{}, err
	}
	session, err := s.edit(c.SessionID)
	if err != nil {
		return contracts.SentMessage{}, err
	}
	if session.backlog() >= contracts.MaxQueuedMessages {
		return contracts.SentMessage{}, conflict("%d messages are waiting for the agent, which is the limit; wait for it, or stop the session",
			contracts.MaxQueuedMessages)
	}
	id := session.deliver(step, c.Text)
	s.revive(step)
	s.record(step, contracts.ActionSendMessage, string(id))
	return contracts.SentMessage{ID: id, SessionID: c.SessionID, TaskID: s.TaskID}, nil
}

func (s *session) deliver(step *kernel.Step, text string) contracts.MessageID {
	id := contracts.MessageID(step.NewID("message"))
	s.Sent++
	step.Send(message.DeliverMessage{SessionID: s.SessionID, MessageID: id, Text: text})
	return id
}

func (s *state) stopSession(step *kernel.Step, c message.StopSession) (contracts.Task, error) {
	session, err := s.edit(c.SessionID)
	if err != nil {
		return contracts.Task{}, err
	}
	if session.busy() {
		step.Send(message.StopTurn{SessionID: c.SessionID})
		s.record(step, contracts.ActionStop, string(c.SessionID))
	}
	return s.view(), nil
}

func (s *state) sessionChanged(step *kernel.Step, c message.SessionChanged) {
	session, err := s.edit(c.SessionID)
	if err != nil {
		return
	}
	if c.Summary.Turns > session.Turns {
		s.awaitChanges(step)
	}
	session.SessionSummary = c.Summary
}
