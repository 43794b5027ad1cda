package kernel

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/observe"
)

// ErrUnavailable means that a command got no answer in time. It may have taken
// effect; sending it again with the same id is safe.
var ErrUnavailable = errors.New("the command got no answer")

// Origin says where a command comes from. The zero value is Foundry itself.
type Origin struct {
	By contracts.Author
	// ID makes commands with the same receiver and ID one command, for a day.
	// If it is empty, only the kernel's own retries are.
	ID string
	// Asked, if set, is what a retry is compared by, in place of the command. It is for a
	// command that holds more than was asked for, such as facts from GitHub, which may change.
	Asked []byte
	// Settle delays the answer, for a moment at most, until the commands that
	// the receiver sent on have been handled, so that a read finds their effects.
	Settle bool
}

// Ask sends a request and returns its answer, once its effects are committed.
// It retries until ctx ends. A refusal is a [*contracts.Problem].
func Ask[R any](ctx context.Context, k *Kernel, origin Origin, request Request[R]) (R, error) {
	encoded, err := k.send(ctx, origin, request)
	if err != nil {
		var none R
		return none, err
	}
	return decodeReply(request, encoded)
}

// Recall returns the answer that a request with this origin has had, if it has had one. It wakes nobody.
func Recall[R any](ctx context.Context, k *Kernel, origin Origin, request Request[R]) (reply R, found bool, err error) {
	sealed, err := seal(request, origin.By)
	if sealed.ID, sealed.Asked = origin.ID, origin.Asked; err != nil || origin.ID == "" {
		return reply, false, err
	}
	encoded, found, err := k.earlierAnswer(ctx, &sealed)
	if found {
		reply, err = decodeReply(request, encoded)
	}
	return reply, found, err
}

func decodeReply[R any](request Request[R], encoded []byte) (reply R, _ error) {
	if err := json.Unmarshal(encoded, &reply); err != nil {
		return reply, fmt.Errorf("decode the answer to %s: %w", request.Route().Name, err)
	}
	return reply, nil
}

// Tell is [Ask] for a command that has no answer.
func (k *Kernel) Tell(ctx context.Context, origin Origin, command Command) error {
	_, err := k.send(ctx, origin, command)
	return err
}

func (k *Kernel) send(ctx context.Context, origin Origin, command Command) ([]byte, error) {
	if _, ok := command.(interface{ repeatable() }); ok && origin.ID == "" {
		route := command.Route()
		return k.deliver(ctx, k.requests, envelope{
			To: route.To, Name: route.Name, By: origin.By, Cause: observe.CauseOf(ctx), plain: command, First: true, Settle: origin.Settle,
		})
	}
	sealed, err := seal(command, origin.By)
	if err != nil {
		return nil, err
	}
	sealed.ID, sealed.Asked, sealed.Settle, sealed.Cause = origin.ID, origin.Asked, origin.Settle, observe.CauseOf(ctx)
	if sealed.ID == "" {
		sealed.ID, sealed.First = rand.Text(), true
	}
	return k.deliver(ctx, k.requests, sealed)
}

// deliver repeats a command until it is handled, refused or found faulty.
func (k *Kernel) deliver(ctx context.Context, slots chan struct{}, command envelope) ([]byte, error) {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 2 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.3, MaxInterval: time.Second,
	}
	for {
		said := k.attempt(ctx, slots, command)
		switch {
		case said.Refusal != nil:
			return nil, said.Refusal
		case said.Fault != "":
			return nil, fmt.Errorf("%s failed to handle %s: %s", command.To, command.Name, said.Fault)
		case said.Retry == "":
			return said.Reply, nil
		}
		command.First = false
		if own := claimOn(ctx, command.To); own != nil && own.ended.Load() || !k.pause(ctx, pauses.NextBackOff()) {
			return nil, fmt.Errorf("%w: %s to %s: %s", ErrUnavailable, command.Name, command.To, said.Retry)
		}
	}
}

// pause waits, and reports whether both ctx and the kernel have lasted.
func (k *Kernel) pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
	case <-k.ctx.Done():
	}
	return false
}
