package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/contracts"
)

// DefaultPatience is how long a [Stream] waits for a server that has gone away.
const DefaultPatience = 2 * time.Minute

// maxTopicBytes keeps a request within the server's 4 KiB, even if JSON escapes every byte.
const maxTopicBytes = 512

var errGap = fmt.Errorf("%w: an event is missing", errBroken)

// Stream follows any number of topics over one connection. It yields each
// topic's events once and in order, also across lost connections and restarts of
// the server. Another snapshot takes the place of events that the server no longer has.
//
// It is for one goroutine, which may subscribe and unsubscribe while it ranges over [Stream.Events].
type Stream struct {
	// Patience bounds the attempts to come back after a connection is lost. Zero means that they never end.
	// It starts anew only once a connection has brought an event, or the server has taken up every topic.
	Patience time.Duration
	// Lost, if set, is called when a connection is lost, and Back when there is one again.
	Lost, Back func()

	client *Client
	// topics holds the request that takes each up where it stands.
	topics map[contracts.Topic]*contracts.SubscriptionRequest
	// unsent is what the present connection has yet to be told.
	unsent []contracts.SubscriptionRequest
	// leaving lists the unsubscriptions that the present connection has yet to confirm, each with a pong.
	// What comes of such a topic until then was meant for the old subscription, and would misplace a new one.
	leaving []contracts.Topic
	// malformed lists the topics that cannot be sent, until their refusals have been yielded.
	malformed []contracts.Topic
}

// Stream returns a stream with no topics. It connects in [Stream.Events].
func (c *Client) Stream() *Stream {
	return &Stream{Patience: DefaultPatience, client: c, topics: map[contracts.Topic]*contracts.SubscriptionRequest{}}
}

// Subscribe adds a topic, from a snapshot on. If the stream has it already, nothing changes.
func (s *Stream) Subscribe(topic contracts.Topic) { s.add(topic, nil) }

// SubscribeAfter is [Stream.Subscribe] from a known seq. There is a snapshot only if the events after it are gone.
func (s *Stream) SubscribeAfter(topic contracts.Topic, seq int64) { s.add(topic, &seq) }

func (s *Stream) add(topic contracts.Topic, after *int64) {
	if checkTopic(topic) != nil {
		s.malformed = append(s.malformed, topic)
	} else if s.topics[topic] == nil {
		request := contracts.SubscriptionRequest{Op: contracts.OpSubscribe, Topic: topic, After: after}
		s.topics[topic], s.unsent = &request, append(s.unsent, request)
	}
}

// checkTopic refuses what the server could not name in a refusal of its own.
func checkTopic(topic contracts.Topic) *contracts.Problem {
	if topic == "" || len(topic) > maxTopicBytes || !utf8.ValidString(string(topic)) {
		return contracts.Problemf(contracts.CodeInvalid, "a topic is 1 to %d bytes of UTF-8, and %.60q is not", maxTopicBytes, topic)
	}
	return nil
}

// refuseMalformed reports whether the caller wants more.
func (s *Stream) refuseMalformed(yield func(contracts.Event, error) bool) bool {
	for len(s.malformed) > 0 {
		topic := s.malformed[0]
		s.malformed = s.malformed[1:]
		problem := checkTopic(topic)
		data, _ := json.Marshal(contracts.SubscriptionError{Code: problem.Code, Message: problem.Detail})
		if !yield(contracts.Event{Topic: topic, Type: contracts.EventError, Time: time.Now().UTC(), Data: data}, problem) {
			return false
		}
	}
	return true
}

// Unsubscribe drops a topic. None of its events is yielded afterwards.
func (s *Stream) Unsubscribe(topic contracts.Topic) {
	if checkTopic(topic) != nil {
		s.malformed = slices.DeleteFunc(s.malformed, func(other contracts.Topic) bool { return other == topic })
		return
	}
	delete(s.topics, topic)
	s.unsent = append(s.unsent, contracts.SubscriptionRequest{Op: contracts.OpUnsubscribe, Topic: topic}, contracts.SubscriptionRequest{Op: contracts.OpPing})
	s.leaving = append(s.leaving, topic)
}

// Events yields the events of all topics. An error with an event of the type
// [contracts.EventError] is the refusal of that event's topic, which drops it while the
// others go on. Any other error, which is ctx's when that ends, is the last thing yielded.
func (s *Stream) Events(ctx context.Context) iter.Seq2[contracts.Event, error] {
	return func(yield func(contracts.Event, error) bool) {
		if err := s.run(ctx, yield); ctx.Err() != nil && err != nil {
			yield(contracts.Event{}, context.Cause(ctx))
		} else if err != nil {
			yield(contracts.Event{}, err)
		}
	}
}

// run returns nil once the caller wants no more.
func (s *Stream) run(ctx context.Context, yield func(contracts.Event, error) bool) error {
	// These pauses are for a server that takes a connection and then drops it. Their spread keeps a crowd from coming back at once.
	pauses := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 5 * time.Second}
	// lost is when the last connection that made progress broke, or else the first one.
	var lost time.Time
	onRetry := s.client.OnRetry
	if s.Lost != nil {
		onRetry = nil
	}
	for patience := requestPatience; s.refuseMalformed(yield); {
		socket, err := persist(ctx, patience, false, onRetry, func() (*socket, error) { return s.client.dial(ctx) })
		if err != nil {
			return err
		}
		resuming, yielded := !lost.IsZero(), false
		if resuming && s.Back != nil {
			s.Back()
		}
		confirmed, err := s.listen(ctx, socket, resuming, func(event contracts.Event, err error) bool {
			pauses.Reset()
			yielded = true
			return yield(event, err)
		})
		if socket.close(); !errors.Is(err, errBroken) || ctx.Err() != nil {
			return err
		}
		if !resuming || yielded || (confirmed && !errors.Is(err, errGap)) {
			lost = time.Now()
		}
		if patience = cmp.Or(s.Patience, math.MaxInt64) - time.Since(lost); patience <= 0 {
			return contracts.Problemf(contracts.CodeUnavailable, "for %s Foundry at %s has not kept a subscription up; see its log", s.Patience, s.client.url)
		}
		if s.Lost != nil {
			s.Lost()
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// listen yields one connection's events, and keeps each topic's place. A quiet topic is
// resumed without a word, so when resuming it has the server confirm them all with a pong.
func (s *Stream) listen(ctx context.Context, socket *socket, resuming bool, yield func(contracts.Event, error) bool) (confirmed bool, _ error) {
	s.unsent, s.leaving = nil, nil
	for _, request := range s.topics {
		s.unsent = append(s.unsent, *request)
	}
	if resuming {
		s.unsent = append(s.unsent, contracts.SubscriptionRequest{Op: contracts.OpPing})
	}
	for s.refuseMalformed(yield) {
		events, err := socket.exchange(ctx, s.unsent)
		if s.unsent = nil; err != nil {
			return confirmed, err
		}
		for _, event := range events {
			var refusal error
			switch place := s.topics[event.Topic]; {
			case event.Type == contracts.EventError && event.Topic == "":
				return confirmed, refusalOf(event)
			case event.Type == contracts.EventPong && resuming && !confirmed:
				confirmed = true
				continue
			case event.Type == contracts.EventPong && len(s.leaving) > 0:
				s.leaving = s.leaving[1:]
				continue
			case place == nil, slices.Contains(s.leaving, event.Topic):
				continue
			case event.Type == contracts.EventError:
				delete(s.topics, event.Topic)
				refusal = refusalOf(event)
			case event.Type == contracts.EventSnapshot, place.After != nil && event.Seq == *place.After+1:
				place.After = new(event.Seq)
			case place.After != nil && event.Seq > *place.After:
				return confirmed, errGap
			default:
				// It has been yielded already, or the snapshot is yet to come.
				continue
			}
			if !yield(event, refusal) {
				return confirmed, nil
			}
		}
	}
	return confirmed, nil
}

func refusalOf(event contracts.Event) error {
	refusal, err := contracts.DataOf[contracts.SubscriptionError](event)
	if err != nil {
		return err
	}
	return contracts.Problemf(refusal.Code, "%s", refusal.Message)
}

// errEnded follows a loop over a subscription, which never ends without an error of its own.
var errEnded = errors.New("the subscription has ended")

// Subscribe is a [Stream] of one topic. It ends only with an error, which is ctx's when that ends.
func (c *Client) Subscribe(ctx context.Context, topic contracts.Topic) iter.Seq2[contracts.Event, error] {
	return c.subscribe(ctx, topic, nil)
}

// SubscribeAfter is [Client.Subscribe] from a known seq. There is a snapshot only if the events after it are gone.
func (c *Client) SubscribeAfter(ctx context.Context, topic contracts.Topic, seq int64) iter.Seq2[contracts.Event, error] {
	return c.subscribe(ctx, topic, &seq)
}

func (c *Client) subscribe(ctx context.Context, topic contracts.Topic, after *int64) iter.Seq2[contracts.Event, error] {
	return func(yield func(contracts.Event, error) bool) {
		s := c.Stream()
		s.add(topic, after)
		for event, err := range s.Events(ctx) {
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}
