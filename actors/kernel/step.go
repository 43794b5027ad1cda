package kernel

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
)

// Step is the input and the output of one decision. A handler reads the time
// and the author from it, and notes in it what is to be saved. It does no I/O,
// so a test can make one, call a handler, and read the result.
type Step struct {
	Now time.Time
	By  contracts.Author
	// Seed makes the ids that the step mints differ from those of all others. If it is empty, it is random.
	Seed string

	Writes []postgres.Statement
	Events []contracts.Event
	Sends  []Send
	Notes  []Note

	erased bool
	minted int
	err    error
}

// Send is a command that a step puts in the outbox.
type Send struct {
	Command Command
	// Timer names a command that is due only after Delay.
	Timer string
	Delay time.Duration
	// Apart keeps it out of the trace of the command in hand.
	Apart bool
}

// Note is a line for the server's log.
type Note struct {
	Message string
	Attrs   []slog.Attr
}

// Write notes a change to the actor's own tables.
func (s *Step) Write(sql string, args ...any) {
	s.Save(postgres.Statement{SQL: sql, Args: args})
}

// Save is [Step.Write] for a statement that is ready made.
func (s *Step) Save(statement postgres.Statement) {
	s.Writes = append(s.Writes, statement)
}

// Emit notes an event for the actor's topic. The data is encoded at once.
func (s *Step) Emit(eventType contracts.EventType, data any) {
	encoded, err := json.Marshal(data)
	if err != nil {
		s.err = errors.Join(s.err, fmt.Errorf("encode a %s event: %w", eventType, err))
	}
	s.Events = append(s.Events, contracts.Event{Type: eventType, Time: s.Now, Data: encoded})
}

// Send notes a command for an actor. It has the same author as the one in hand.
func (s *Step) Send(command Command) {
	s.Sends = append(s.Sends, Send{Command: command})
}

// SendApart is [Step.Send] for a command that is somebody else's business, and no part of the request in hand.
func (s *Step) SendApart(command Command) {
	s.Sends = append(s.Sends, Send{Command: command, Apart: true})
}

// Log notes a line that is logged if the step is committed, with the actor's ids and the request's.
func (s *Step) Log(message string, attrs ...slog.Attr) {
	s.Notes = append(s.Notes, Note{Message: message, Attrs: attrs})
}

// SetTimer notes a command that is sent after delay, also across restarts. It
// replaces the actor's timer of the same name, which then never fires.
func (s *Step) SetTimer(name string, delay time.Duration, command Command) {
	s.Sends = append(s.Sends, Send{Command: command, Timer: name, Delay: delay, Apart: true})
}

// Erase ends the actor for good. The step's writes are to delete its rows, and the kernel deletes its
// timers and earlier events. From then on its letters are dropped, and requests to it are refused.
func (s *Step) Erase() { s.erased = true }

// NewID mints an id of 80 unguessable bits, such as "task_k3x9w2m4p7q5r6s2".
func (s *Step) NewID(prefix string) string {
	if s.Seed == "" {
		s.Seed = rand.Text()
	}
	s.minted++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%d", s.Seed, s.minted))
	return prefix + "_" + strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

func (s *Step) empty() bool { return len(s.Writes)+len(s.Events)+len(s.Sends) == 0 && !s.erased }
