package tasklist

import (
	"context"
	"iter"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

// Sight keeps a stream subscribed to the organizations that its token can see. Like the stream, it is for one goroutine.
type Sight struct {
	Stream *client.Stream
	// Organizations is nil until the topic app has named them.
	Organizations map[contracts.OrganizationID]bool
}

// Events yields what the stream does, once it has taken note of it. Whenever somebody's rights change,
// each organization begins again with a snapshot. One that has gone out of sight ends with an event of
// the type [contracts.EventError], and no error.
func (s *Sight) Events(ctx context.Context) iter.Seq2[contracts.Event, error] {
	return func(yield func(contracts.Event, error) bool) {
		s.Stream.Subscribe(contracts.AppTopic)
		for event, err := range s.Stream.Events(ctx) {
			switch kind, id := event.Topic.Split(); {
			case kind == contracts.TopicOrganization && contracts.CodeOf(err) == contracts.CodeNotFound:
				delete(s.Organizations, contracts.OrganizationID(id))
				err = nil
			case kind != contracts.TopicOrganization && err == nil:
				err = s.ofApp(event)
			}
			if !yield(event, err) {
				return
			}
		}
	}
}

func (s *Sight) ofApp(event contracts.Event) error {
	switch event.Type {
	case contracts.EventSnapshot:
		app, err := contracts.DataOf[contracts.AppSnapshot](event)
		for id := range s.Organizations {
			s.Stream.Unsubscribe(contracts.OrganizationTopic(id))
		}
		s.Organizations = map[contracts.OrganizationID]bool{}
		for _, listed := range app.Organizations {
			s.add(listed.ID)
		}
		return err
	case contracts.EventOrganizationUpdated:
		listed, err := contracts.DataOf[contracts.Organization](event)
		if err == nil && !s.Organizations[listed.ID] {
			s.add(listed.ID)
		}
		return err
	case contracts.EventAppChanged:
		// No event tells which tasks have come into sight or left it.
		changed, err := contracts.DataOf[contracts.AppChanged](event)
		if changed.Subject == contracts.SubjectAccess {
			s.Stream.Unsubscribe(contracts.AppTopic)
			s.Stream.Subscribe(contracts.AppTopic)
		}
		return err
	}
	return nil
}

func (s *Sight) add(id contracts.OrganizationID) {
	s.Organizations[id] = true
	s.Stream.Subscribe(contracts.OrganizationTopic(id))
}
