package guest

import (
	"context"
	"sync"
	"time"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// command is a command's output and exit, which are kept until it is released.
type command struct {
	live      bool
	cancelled context.Context
	cancel    context.CancelFunc
	// finished is closed once exit is set.
	finished chan struct{}
	inputs   chan guestapi.AgentInput

	mu        sync.Mutex
	changed   sync.Cond
	outputs   [2]ends
	exit      *guestapi.Exit
	followers map[*follower]struct{}
	// left is when a follower last went away.
	left time.Time
}

func newCommand(spec guestapi.Spec) *command {
	half := min(max(spec.Keep, 2), guestapi.MaxKeep) / 2
	c := &command{live: spec.Live, outputs: [2]ends{{half: half}, {half: half}}, followers: map[*follower]struct{}{}}
	c.changed.L, c.finished, c.inputs = &c.mu, make(chan struct{}), make(chan guestapi.AgentInput)
	c.cancelled, c.cancel = context.WithCancel(context.Background())
	return c
}

// write adds to an output. It waits for a live follower that lags by half of
// the kept end; the other half is what a new link may have to send again.
func (c *command) write(output guestapi.Output, data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.live && c.lag(output) > int64(c.outputs[output].half/2) {
		c.changed.Wait()
	}
	c.outputs[output].write(data)
	c.changed.Broadcast()
}

func (c *command) lag(output guestapi.Output) (lag int64) {
	for f := range c.followers {
		lag = max(lag, c.outputs[output].total-f.offsets[output])
	}
	return lag
}

func (c *command) finish(exit guestapi.Exit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.exit = &exit
	close(c.finished)
	c.changed.Broadcast()
}

func (c *command) wait() { <-c.finished }

// follower is one reader's position in a command's outputs.
type follower struct {
	command *command
	offsets [2]int64
}

func (c *command) attach(from [2]int64) *follower {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := &follower{command: c, offsets: from}
	c.followers[f] = struct{}{}
	return f
}

func (f *follower) detach() {
	c := f.command
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, attached := c.followers[f]; attached {
		c.left = time.Now()
	}
	delete(c.followers, f)
	c.changed.Broadcast()
}

// unattended returns how long the command has been without a follower.
func (c *command) unattended() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.followers) > 0 {
		return 0
	}
	return time.Since(c.left)
}

// next waits for the next frame. It returns false once the follower is detached.
func (f *follower) next() (guestapi.Frame, bool) {
	c := f.command
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; ; c.changed.Wait() {
		if _, attached := c.followers[f]; !attached {
			return guestapi.Frame{}, false
		}
		if !c.live && c.exit == nil {
			continue
		}
		for _, output := range []guestapi.Output{guestapi.Stderr, guestapi.Stdout} {
			if data, at := c.outputs[output].read(f.offsets[output]); len(data) > 0 {
				f.offsets[output] = at + int64(len(data))
				c.changed.Broadcast()
				return guestapi.Frame{Output: output, Offset: at, Data: data}, true
			}
		}
		if c.exit != nil {
			return guestapi.Frame{Exit: c.exit}, true
		}
	}
}

type outputWriter struct {
	command *command
	output  guestapi.Output
}

func (w outputWriter) Write(data []byte) (int, error) {
	w.command.write(w.output, data)
	return len(data), nil
}
