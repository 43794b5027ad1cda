package agent

import (
	"encoding/json"

	"github.com/foundry-agents/foundry/contracts"
)

// Step is what is stored in one commit.
type Step struct {
	// Position is the length of the record that the entries extend.
	Position int     `json:"position"`
	Entries  []Entry `json:"entries,omitempty"`
	Events   []Event `json:"events,omitempty"`
	// Discarded is a request whose reply was of no use, and so is in no entry.
	Discarded *Bill `json:"discarded,omitempty"`
}

// Piece is text of a reply that is still streaming.
type Piece struct {
	// Position is the length of the record that the reply will extend.
	Position int `json:"position"`
	// Number counts a reply's pieces from zero, and again after a reset.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Event is a line of the transcript.
type Event struct {
	Type contracts.EventType `json:"type"`
	Data json.RawMessage     `json:"data"`
}

// eventData is the data of a transcript's events. None of it can fail to encode.
type eventData interface {
	contracts.AssistantText | contracts.MessageReset | contracts.ToolStarted | contracts.ToolFinished |
		contracts.Notice | contracts.Plan | contracts.Question | contracts.Answer |
		contracts.UserMessage | contracts.MessagesRead | contracts.TurnStarted | contracts.TurnFinished
}

// NewEvent returns an event with its data encoded.
func NewEvent[T eventData](eventType contracts.EventType, data T) Event {
	encoded, _ := json.Marshal(data)
	return Event{Type: eventType, Data: encoded}
}

// Notice returns the event of a notice.
func Notice(kind contracts.NoticeKind, text string) Event {
	return NewEvent(contracts.EventNotice, contracts.Notice{Kind: kind, Text: text})
}
