package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// poisonAttempts is how often a receiver may fail at a letter before it is set aside.
	poisonAttempts = 3
	// settleTimeout bounds the wait that [Origin.Settle] asks for.
	settleTimeout = 2 * time.Second
)

// letterKey names a row of the outbox.
type letterKey struct {
	Sender Address `json:"sender"`
	Number int64   `json:"number"`
}

// letter is a row of the outbox.
type letter struct {
	envelope envelope
	dueAt    time.Time
	timer    string
	// gone is closed once a posted letter has been handled or set aside.
	gone chan struct{}
}

// outbox holds the letters that are on their way, in one lane for each sender
// and receiver. A lane has a goroutine only while it has letters.
type outbox struct {
	mu    sync.Mutex
	lanes map[laneKey]*lane
	held  map[letterKey]*letter
}

type laneKey struct{ from, to Address }

type lane struct{ letters []*letter }

// post puts a committed letter at the end of its lane, unless it is there already.
func (k *Kernel) post(l *letter) {
	o := &k.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, ok := o.held[l.envelope.Letter]; ok {
		return
	}
	l.gone = make(chan struct{})
	o.held[l.envelope.Letter] = l
	key := laneKey{from: l.envelope.Letter.Sender, to: l.envelope.To}
	if busy, ok := o.lanes[key]; ok {
		busy.letters = append(busy.letters, l)
		return
	}
	o.lanes[key] = &lane{letters: []*letter{l}}
	k.spawn(func() {
		for next := l; next != nil && k.carry(next); {
			next = o.advance(key)
		}
	})
}

// advance drops a lane's first letter and returns the next, if there is one.
func (o *outbox) advance(key laneKey) *letter {
	o.mu.Lock()
	defer o.mu.Unlock()
	busy := o.lanes[key]
	close(busy.letters[0].gone)
	delete(o.held, busy.letters[0].envelope.Letter)
	if busy.letters = busy.letters[1:]; len(busy.letters) == 0 {
		delete(o.lanes, key)
		return nil
	}
	return busy.letters[0]
}

// carry delivers a letter or sets it aside. It gives up only when the kernel stops.
func (k *Kernel) carry(l *letter) bool {
	command := l.envelope
	for failures := 1; ; failures++ {
		_, err := k.deliver(k.ctx, k.deliveries, command)
		switch {
		case err == nil:
			return true
		case errors.Is(err, ErrUnavailable):
			return false
		case failures >= poisonAttempts && k.setAside(command.Letter, err) == nil:
			return true
		case !k.pause(k.ctx, 100*time.Millisecond):
			return false
		}
		command.First = false
	}
}

func (k *Kernel) setAside(key letterKey, cause error) error {
	_, err := k.DB.Exec(k.ctx, `UPDATE outbox SET failure = $3 WHERE sender = $1 AND number = $2`,
		key.Sender, key.Number, Explain(cause))
	if err != nil {
		return fmt.Errorf("set a letter aside: %w", err)
	}
	k.Log.Error("a command was set aside", "sender", key.Sender, "number", key.Number, "error", cause)
	return nil
}

// resend posts a sender's stored letters and due timers. It runs in the
// sender's mailbox, so no newer letter can get ahead of them.
func (k *Kernel) resend(ctx context.Context, sender Address) error {
	type row struct {
		Number   int64
		Envelope []byte
	}
	rows, _ := k.DB.Query(ctx, `
		SELECT number, envelope FROM outbox
		WHERE sender = $1 AND failure IS NULL AND (timer IS NULL OR due_at <= $2)
		ORDER BY number`, sender, time.Now())
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	for _, r := range stored {
		var command envelope
		if err := json.Unmarshal(r.Envelope, &command); err == nil {
			k.post(&letter{envelope: command})
		} else if err := k.setAside(letterKey{Sender: sender, Number: r.Number}, err); err != nil {
			return err
		}
	}
	return nil
}

func (k *Kernel) awaitDelivery(letters []*letter) {
	ctx, cancel := context.WithTimeout(k.ctx, k.settleFor)
	defer cancel()
	for _, l := range letters {
		select {
		case <-l.gone:
		case <-ctx.Done():
		}
	}
}
