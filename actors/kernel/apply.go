package kernel

import (
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/foundry-agents/foundry/internal/observe"
)

// apply decides, commits, and only then acts.
func (a *activation) apply(c actor.Context, command *envelope, cause observe.Cause) (outcome, error) {
	// The database keeps microseconds, and an event must read the same from the log as it did live.
	step := &Step{Now: time.Now().UTC().Truncate(time.Microsecond), By: command.By}
	reply, err := a.state.decide(a.kernel.ctx, a.kernel.DB, step, command)
	// A letter is always deleted, and a caller's own id always gets a receipt.
	if err != nil || (step.empty() && command.First && !command.isLetter()) {
		// A "no" or a "nothing to do" from stale state would lose the command.
		if err := a.checkFence(); err != nil {
			return outcome{}, err
		}
		return outcome{reply: reply}, err
	}

	if a.task = a.state.task(); step.erased {
		a.erase(step)
	}
	jobs := a.state.owed()
	u := &unit{address: a.address, fence: a.fence, command: command, reply: reply, writes: step.Writes, events: step.Events}
	u.tally = tally{sent: a.saved.sent, owed: len(jobs) > 0}
	for i := range u.events {
		a.seq++
		u.events[i].Topic, u.events[i].Seq = a.topic, a.seq
	}
	if trim, due := a.definition.trim(a.topic, a.seq-int64(len(u.events)), a.seq); due {
		u.writes = append(u.writes, trim)
	}
	for _, send := range step.Sends {
		sealed, err := seal(send.Command, step.By)
		if err != nil {
			return outcome{}, err
		}
		if !send.Apart {
			sealed.Cause = cause
		}
		u.sent++
		sealed.Letter = letterKey{Sender: a.address, Number: u.sent}
		u.letters = append(u.letters, &letter{envelope: sealed, dueAt: step.Now.Add(send.Delay), timer: send.Timer})
	}
	u.sameTally, a.saved = u.tally == a.saved, u.tally
	if err := a.kernel.commit(u); err != nil {
		return outcome{}, err
	}

	if len(u.events) > 0 {
		a.kernel.Publisher.Publish(a.topic, a.seq, u.events)
	}
	done := outcome{reply: reply}
	for _, l := range u.letters {
		if l.timer == "" {
			l.envelope.First = true
			a.kernel.post(l)
			done.letters = append(done.letters, l)
		}
	}
	a.tell(step, cause)
	a.runJobs(c, jobs, cause)
	return done, nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
