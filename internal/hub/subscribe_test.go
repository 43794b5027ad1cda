package hub_test

import (
	"context"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

const (
	task  contracts.Topic = "task:a"
	other contracts.Topic = "task:b"
)

func TestASnapshotIsFollowedByTheNextEvent(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	s.publish(t, task, 3)
	c := s.connect(t)

	if seq := c.subscribe(task); seq != 3 {
		t.Fatalf("the snapshot is at %d, want 3", seq)
	}
	s.publish(t, other, 1)
	s.publish(t, task, 2)

	c.wantEvents(task, 4, 5)
	c.sync()
}

func TestAnEventDuringTheSnapshotIsNotLost(t *testing.T) {
	t.Parallel()
	s := newServer(t, func(s *server) {
		s.onSnapshot = func(ctx context.Context, topic contracts.Topic) {
			if err := s.emit(ctx, topic, 1, 0); err != nil {
				t.Error(err)
			}
		}
	})
	c := s.connect(t)

	c.subscribe(task)

	c.wantEvents(task, 1, 1)
}

func TestAnEventThatIsInTheSnapshotIsNotSentAgain(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	late, err := s.store(t.Context(), task, 2, 0)
	check.NoError(t, err)
	c := s.connect(t)
	c.subscribe(task)

	s.Publish(task, 2, late)
	s.publish(t, task, 1)

	c.wantEvents(task, 3, 3)
}

func TestSubscribersThatJoinAStreamSeeNoGapAndNoOverlap(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	const joiners, burst = 15, 10
	bursts := make(chan struct{}, joiners)
	var publishing errgroup.Group
	publishing.Go(func() error {
		for range bursts {
			for range burst {
				if err := s.emit(t.Context(), task, 1, 0); err != nil {
					return err
				}
			}
		}
		return nil
	})

	snapshots := map[*client]int64{}
	for range joiners {
		c := s.connect(t)
		bursts <- struct{}{}
		snapshots[c] = c.subscribe(task)
	}
	close(bursts)
	check.NoError(t, publishing.Wait())

	for c, seq := range snapshots {
		c.wantEvents(task, seq+1, joiners*burst)
		c.sync()
	}
}

func TestEventsThatWereNeverPublishedComeFromTheLog(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	c := s.connect(t)
	c.subscribe(task)

	_, err := s.store(t.Context(), task, 2, 0)
	check.NoError(t, err)
	s.Publish(task, 2, nil)
	c.wantEvents(task, 1, 2)

	_, err = s.store(t.Context(), task, 2, 0)
	check.NoError(t, err)
	s.publish(t, task, 1)
	c.wantEvents(task, 3, 5)
}

func TestUnsubscribeEndsOneSubscription(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	c, bystander := s.connect(t), s.connect(t)
	c.subscribe(task)
	c.subscribe(other)
	bystander.subscribe(task)

	c.unsubscribe(task)
	c.unsubscribe("task:never followed")
	c.sync()
	s.publish(t, task, 1)
	s.publish(t, other, 1)

	bystander.wantEvents(task, 1, 1)
	c.wantEvents(other, 1, 1)
	c.sync()
}

func TestSubscribingAgainStartsOverAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	c := s.connect(t)
	c.subscribe(task)

	c.subscribe(task)
	s.publish(t, task, 1)

	c.wantEvents(task, 1, 1)
	c.sync()
}
