package agent

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/wake"
)

// draft gathers what has happened to a request since the last commit.
type draft struct {
	// live says that viewers see the text.
	live bool
	// filled has a value when there may be something to take.
	filled chan struct{}

	mu     sync.Mutex
	events []Event
	text   strings.Builder
	pieces int
	// afresh says that a provider has refused earlier reasoning.
	afresh bool
}

func (d *draft) add(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.live {
		d.text.WriteString(text)
		wake.Up(d.filled)
	}
}

func (d *draft) retry(retry model.Retry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	wake.Up(d.filled)
	d.afresh = d.afresh || isOfKind(retry.Cause, model.KindStaleReasoning)
	when := "now"
	if wait := retry.Wait.Round(time.Second); wait > 0 {
		when = "in " + wait.String()
	}
	failsOver := retry.Next != retry.Failed
	switch {
	case d.live && !failsOver:
		d.reset(fmt.Sprintf("trying %s %s, because %v", retry.Next, when, retry.Cause))
	case d.pieces > 0:
		d.reset("the reply broke off")
	}
	if d.text.Reset(); failsOver {
		d.events = append(d.events, Notice(contracts.NoticeFailover, fmt.Sprintf("%s takes over from %s, because %v", retry.Next, retry.Failed, retry.Cause)))
	}
}

func (d *draft) reset(reason string) {
	d.events, d.pieces = append(d.events, NewEvent(contracts.EventMessageReset, contracts.MessageReset{Reason: reason})), 0
}

// take returns the next piece, which may be empty, and the events that come before it.
func (d *draft) take() (events []Event, piece Piece) {
	d.mu.Lock()
	defer d.mu.Unlock()
	events, piece = d.events, Piece{Number: d.pieces, Text: d.text.String()}
	if piece.Text != "" {
		d.pieces++
	}
	d.events = nil
	d.text.Reset()
	return events, piece
}
