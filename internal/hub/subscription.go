package hub

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/eventlog"
)

const (
	// MaxTopics bounds the subscriptions of one connection.
	MaxTopics = 1000
	// catchUpEvents bounds one read of the log.
	catchUpEvents = 1000
)

type subscription struct {
	topic        *topic
	filter       Filter
	authorizedAt time.Time
	era          *Era
	// seq is that of the last event that the subscriber has.
	seq int64
	// stored is where the log ended when the subscription began, which the topic may not have heard of.
	stored int64
}

func (s *subscription) behind() bool { return s.seq < max(s.stored, s.topic.head.Load()) }

// handle answers a bad request with an error event, and leaves the other subscriptions alone.
func (c *connection) handle(text []byte, f *frame) error {
	var request contracts.SubscriptionRequest
	err := json.Unmarshal(text, &request)
	switch {
	case len(text) > maxRequestBytes:
		request.Topic, err = "", contracts.Problemf(contracts.CodeTooLarge, "a request holds at most %d bytes", maxRequestBytes)
	case err != nil:
		err = contracts.Problemf(contracts.CodeInvalid, `a request is JSON such as {"op":"subscribe","topic":"task:ID"}: %v`, err)
	case request.Op == contracts.OpSubscribe:
		err = c.subscribe(request, f)
	case request.Op == contracts.OpUnsubscribe:
		c.unsubscribe(request.Topic)
	case request.Op == contracts.OpPing:
		f.add(ownEvent("", 0, contracts.EventPong, nil))
	default:
		err = contracts.Problemf(contracts.CodeInvalid, "op is %q, and must be subscribe, unsubscribe or ping", request.Op)
	}
	return c.refuse(request.Topic, err, f)
}

// refuse ends one subscription for a [*contracts.Problem], and returns any error that ends the connection.
func (c *connection) refuse(name contracts.Topic, err error, f *frame) error {
	problem, ok := errors.AsType[*contracts.Problem](err)
	if !ok || problem.Code == contracts.CodeUnauthenticated {
		return err
	}
	c.unsubscribe(name)
	f.add(errorEvent(name, problem))
	return nil
}

// subscribe joins the topic before it reads where that stands, so that no event can fall between the two.
func (c *connection) subscribe(request contracts.SubscriptionRequest, f *frame) error {
	name := request.Topic
	c.unsubscribe(name)
	switch {
	case len(c.subscriptions) >= MaxTopics:
		return contracts.Problemf(contracts.CodeTooMany, "a connection follows at most %d topics", MaxTopics)
	case request.After != nil && *request.After < 0:
		return contracts.Problemf(contracts.CodeInvalid, "after is a seq, and cannot be negative")
	case strings.ContainsRune(string(name), 0):
		// The database would fail on it, and that ends the whole connection.
		return contracts.Problemf(contracts.CodeInvalid, "a topic cannot hold a NUL")
	}
	return inTurn(c.ctx, c.hub.reads, func(ctx context.Context) error {
		era := c.hub.Era()
		filter, err := c.viewer.Authorize(ctx, name)
		if err != nil {
			return err
		}
		s := &subscription{topic: c.hub.join(name, c), filter: filter, authorizedAt: time.Now(), era: era}
		c.subscriptions = append(c.subscriptions, s)
		if request.After != nil {
			head, err := eventlog.Head(ctx, c.hub.DB, name)
			// A cursor beyond the log is from another database, and only a snapshot can mend that.
			if err != nil || *request.After <= head {
				s.seq, s.stored = *request.After, head
				return err
			}
		}
		return c.snapshot(ctx, s, f)
	})
}

func (c *connection) snapshot(ctx context.Context, s *subscription, f *frame) error {
	data, seq, err := c.viewer.Snapshot(ctx, s.topic.name)
	if err == nil {
		s.seq = seq
		f.add(ownEvent(s.topic.name, seq, contracts.EventSnapshot, data))
	}
	return err
}

func (c *connection) unsubscribe(name contracts.Topic) {
	if i := slices.IndexFunc(c.subscriptions, func(s *subscription) bool { return s.topic.name == name }); i >= 0 {
		c.hub.leave(c.subscriptions[i].topic, c)
		c.subscriptions = slices.Delete(c.subscriptions, i, i+1)
	}
}

func (c *connection) unsubscribeAll() {
	for _, s := range c.subscriptions {
		c.hub.leave(s.topic, c)
	}
	c.subscriptions = nil
}

// gather fills a frame with each topic's next events, and reports whether there may be more.
func (c *connection) gather(f *frame) (more bool, _ error) {
	for i, s := range c.subscriptions {
		if f.full() {
			// The next frame begins with those that this one had no room for.
			c.subscriptions = slices.Concat(c.subscriptions[i:], c.subscriptions[:i])
			return true, nil
		}
		if !s.behind() {
			continue
		}
		if err := c.advance(s, f); err != nil {
			return true, c.refuse(s.topic.name, err, f)
		}
		more = more || s.behind()
	}
	return more, nil
}

func (c *connection) reauthorize(s *subscription) error {
	return inTurn(c.ctx, c.hub.checks, func(ctx context.Context) (err error) {
		s.era, s.authorizedAt = c.hub.Era(), time.Now()
		s.filter, err = c.viewer.Authorize(ctx, s.topic.name)
		return err
	})
}

// advance adds a subscription's next events to a frame. Time alone has no quiet one authorized again, since it gives nothing away.
func (c *connection) advance(s *subscription, f *frame) error {
	if s.era != c.hub.Era() || time.Since(s.authorizedAt) >= c.hub.Trust {
		if err := c.reauthorize(s); err != nil {
			return err
		}
	}
	events := s.topic.after(s.seq)
	if events == nil {
		return c.catchUp(s, f)
	}
	for ; len(events) > 0 && !f.full(); events = events[1:] {
		s.pass(events[0], f)
	}
	return nil
}

func (s *subscription) pass(event []byte, f *frame) {
	f.add(s.filter.shown(event))
	s.seq++
}

// catchUp adds a page of the log, or a snapshot if the log no longer has the next event.
func (c *connection) catchUp(s *subscription, f *frame) error {
	c.hub.metrics.catchUps.Inc()
	return inTurn(c.ctx, c.hub.reads, func(ctx context.Context) error {
		stored, err := eventlog.After(ctx, c.hub.DB, s.topic.name, s.seq, eventlog.Limit{Events: catchUpEvents, Bytes: frameBytes})
		switch {
		case err != nil:
			return err
		case len(stored) == 0:
			return errors.New("the event log has lost its end")
		case stored[0].Seq != s.seq+1:
			return c.snapshot(ctx, s, f)
		}
		for _, event := range encode(stored...) {
			s.pass(event, f)
		}
		return nil
	})
}
