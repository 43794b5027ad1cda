package kernel

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/observe"
)

// Kind names a type of actor.
type Kind string

// Address names one actor, as "kind:id". It is also the topic of the actor's events, but see [Definition.Topic].
type Address string

// At returns the address of the actor of this kind with the given id.
func (k Kind) At(id string) Address { return Address(string(k) + ":" + id) }

func (a Address) split() (kind, id string) {
	kind, id, _ = strings.Cut(string(a), ":")
	return kind, id
}

// Route says which actor a command is for, and under what name it is stored.
// Names and JSON fields outlive releases in the outbox, so they never change.
type Route struct {
	To   Address
	Name string
}

// Command is a plain struct that an actor handles.
type Command interface {
	Route() Route
}

// Request is a [Command] whose answer is an R. A command becomes one by embedding [Returns].
type Request[R any] interface {
	Command
	answer(R)
}

// Returns declares the type of a command's answer.
type Returns[R any] struct{}

func (Returns[R]) answer(R) {} //nolint:unused // It is never called: it ties a command to R for the type checker.

// Repeatable is embedded in a command whose handler itself knows one that it has
// handled before. Such a command needs no receipt, and since nothing of it is
// stored, it is encoded only for another node. So it must hold nothing that its sender can change.
type Repeatable struct{}

func (Repeatable) repeatable() {}

// envelope is a command as it is stored in the outbox and sent to a mailbox.
type envelope struct {
	To   Address          `json:"to"`
	Name string           `json:"name"`
	Body json.RawMessage  `json:"body,omitempty"`
	By   contracts.Author `json:"by,omitzero"`
	// Cause is for logs and traces alone.
	Cause observe.Cause `json:"cause,omitzero"`

	// plain is a [Repeatable] command, in place of its body.
	plain Command

	// A command is known by its ID, or by its row of the outbox. A [Repeatable] one needs neither.
	ID     string    `json:"id,omitempty"`
	Letter letterKey `json:"letter,omitzero"`
	// Asked is [Origin.Asked].
	Asked []byte `json:"asked,omitempty"`

	// First spares the receiver the search for an earlier delivery. If it is
	// wrong, the commit's guards still refuse the duplicate.
	First bool `json:"first,omitempty"`
	// Settle holds the answer back until the commands that follow from this one have been handled.
	Settle bool `json:"settle,omitempty"`
}

func (e envelope) isLetter() bool { return e.Letter != letterKey{} }

// encode cannot fail: an envelope is strings, numbers and JSON that has been encoded before.
func (e envelope) encode() []byte {
	data, _ := json.Marshal(e)
	return data
}

func seal(command Command, by contracts.Author) (envelope, error) {
	route := command.Route()
	body, err := json.Marshal(command)
	if err != nil {
		return envelope{}, fmt.Errorf("encode %s for %s: %w", route.Name, route.To, err)
	}
	return envelope{To: route.To, Name: route.Name, Body: body, By: by}, nil
}

// encoded returns an envelope that can leave this node.
func (e envelope) encoded() (envelope, error) {
	if e.plain == nil {
		return e, nil
	}
	sealed, err := seal(e.plain, e.By)
	e.Body = sealed.Body
	return e, err
}

func unseal[C Command](sealed *envelope) (C, error) {
	if command, ok := sealed.plain.(C); ok {
		return command, nil
	}
	var command C
	if err := json.Unmarshal(sealed.Body, &command); err != nil {
		return command, fmt.Errorf("decode the command: %w", err)
	}
	return command, nil
}

// answer is what a mailbox says to an envelope. At most one field is set.
type answer struct {
	Reply json.RawMessage `json:"reply,omitempty"`
	// Refusal is the handler's "no".
	Refusal *contracts.Problem `json:"refusal,omitempty"`
	// Retry says why the command should be sent again. It may have taken effect.
	Retry string `json:"retry,omitempty"`
	// Fault is a bug: a panic, or a write that the database rejects.
	Fault string `json:"fault,omitempty"`
}
