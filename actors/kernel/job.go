package kernel

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/observe"
)

// Job is slow work that an actor owes. It may be cut off at any point and run
// again from the start, so it must be safe to repeat.
type Job struct {
	// Name tells the job from the actor's others. The job keeps running for as
	// long as one of this name is owed, and is cancelled when none is.
	Name string
	// Doing is the work in a person's words, which follow "Foundry gave up".
	Doing string
	// Timeout bounds each run, from its start or from when it has last [Progressed].
	// No job is without one: zero means half an hour.
	Timeout time.Duration
	// Run does the work and returns the report that settles the debt.
	Run func(ctx context.Context) (Command, error)
	// Failed returns the report for an error, panic or time-out of Run, from a
	// cause that is fit to store and show. After a database outage or
	// [ErrStartOver], Run is repeated instead.
	Failed func(cause string) Command
	// Waiting, if set, has Run repeated while an outside service is out. It returns what to tell before each pause, which leaves the job owed.
	Waiting func(cause string) Command
}

// ErrStartOver is returned by a job that should be run again from the start.
var ErrStartOver = errors.New("the job must start over")

// maxCauseBytes bounds what [Explain] returns.
const maxCauseBytes = 8 << 10

// Explain returns an error's text in a form that a text column takes.
func Explain(err error) string {
	text := strings.ReplaceAll(err.Error(), "\x00", "\uFFFD")
	if len(text) > maxCauseBytes {
		text = text[:maxCauseBytes] + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func callsForAnotherRun(err error) bool {
	return errors.Is(err, ErrStartOver) || errors.Is(err, ErrUnavailable) || postgres.IsOutage(err)
}

// Outcome is for a part of a job that may fail by itself. It turns the part's error
// into a cause to report, unless it is one that must end the whole run.
func Outcome(ctx context.Context, err error) (cause string, fatal error) {
	if err == nil || ctx.Err() != nil || callsForAnotherRun(err) {
		return "", err
	}
	return Explain(err), nil
}

// child is a running job, as its parent sees it.
type child struct {
	pid    *actor.PID
	cancel context.CancelFunc
}

// runJobs makes the activation's children match the jobs that are owed.
func (a *activation) runJobs(c actor.Context, owed []Job, cause observe.Cause) {
	for name, running := range a.jobs {
		if !slices.ContainsFunc(owed, func(job Job) bool { return job.Name == name }) {
			running.cancel()
			c.Stop(running.pid)
			delete(a.jobs, name)
		}
	}
	for _, job := range owed {
		if _, ok := a.jobs[job.Name]; ok {
			continue
		}
		ctx, cancel := context.WithCancel(context.WithValue(a.contextOf(cause), claimKey{}, a.claim))
		w := &worker{kernel: a.kernel, parent: a.address, job: job, ctx: ctx, notBefore: a.notBefore, running: a.gauges.jobs}
		a.jobs[job.Name] = &child{pid: c.SpawnPrefix(actor.PropsFromFunc(w.receive), job.Name), cancel: cancel}
	}
}

// worker is the child actor of one job. The job has a goroutine, so that the
// child's mailbox stays free for its supervisor.
type worker struct {
	kernel *Kernel
	parent Address
	job    Job
	ctx    context.Context // ends when the job is no longer owed

	notBefore time.Time
	running   prometheus.Gauge
}

// interrupted says that a job has ended and is still owed.
type interrupted struct{ cause error }

func (w *worker) receive(c actor.Context) {
	switch message := c.Message().(type) {
	case *actor.Started:
		root, self := c.ActorSystem().Root, c.Self()
		w.kernel.spawn(func() {
			if cause := w.work(); w.ctx.Err() == nil {
				root.Send(self, interrupted{cause})
			}
		})
	case interrupted:
		w.kernel.Log.WarnContext(w.ctx, "a job will be restarted", "actor", w.parent, "job", w.job.Name, "error", message.cause)
		// A panic is how a child reports to its supervisor, which restarts it after a pause.
		panic(message.cause)
	}
}

// work runs the job and delivers its report. Handling the report cancels the
// worker, so the returned cause matters only if the debt was not settled.
func (w *worker) work() (err error) {
	defer w.survive(&err)
	if wait := time.Until(w.notBefore); wait > 0 && !w.kernel.pause(w.ctx, wait) {
		return w.ctx.Err()
	}
	report, err := w.runPatiently()
	switch {
	case w.ctx.Err() != nil:
		return w.ctx.Err()
	case callsForAnotherRun(err):
		return err
	case err != nil:
		w.kernel.Log.WarnContext(w.ctx, "a job failed", "actor", w.parent, "job", w.job.Name, "error", err)
		report = w.job.Failed(Explain(err))
	}
	if err = w.kernel.Tell(w.ctx, Origin{}, report); err != nil && !errors.Is(err, ErrUnavailable) {
		// The actor cannot take this report, and would be no more able to after a second run.
		err = w.kernel.Tell(w.ctx, Origin{}, w.job.Failed(Explain(err)))
	}
	if err != nil {
		return err
	}
	return errors.New("its report left it owed")
}

// runInTime tells a job that was too slow from one that waited for a database
// that is down. Their errors cannot: a deadline that passes during a query or
// a command looks like an outage.
func (w *worker) runInTime() (report Command, progressed bool, err error) {
	ctx, deadline, stop := startDeadline(w.ctx, w.job.Timeout)
	defer stop()
	report, err = w.runObserved(ctx)
	if err == nil || !errors.Is(context.Cause(ctx), ErrOverdue) {
		return report, deadline.progressed.Load(), err
	}
	pingCtx, cancel := context.WithTimeout(w.ctx, databaseTimeout)
	defer cancel()
	if outage := postgres.Probe(pingCtx, w.kernel.DB); outage != nil {
		return nil, false, fmt.Errorf("%w: %w", ErrStartOver, outage)
	}
	w.kernel.Log.WarnContext(w.ctx, "a job is overdue", "actor", w.parent, "job", w.job.Name, "error", err)
	return nil, false, deadline.missed(w.job.Doing, err)
}

func (w *worker) run(ctx context.Context) (report Command, err error) {
	defer w.survive(&err)
	if err := w.ctx.Err(); err != nil {
		return nil, err
	}
	if report, err = w.job.Run(ctx); report == nil && err == nil {
		err = fmt.Errorf("%s ended without a report", w.job.Name)
	}
	return report, err
}

// survive, when deferred, turns a panic into an error that is fit to show.
func (w *worker) survive(err *error) {
	if reason := recover(); reason != nil {
		w.kernel.Log.ErrorContext(w.ctx, "a job panicked", "actor", w.parent, "job", w.job.Name, "panic", reason, "stack", string(debug.Stack()))
		*err = fmt.Errorf("a fault in Foundry ended %s; the server's log has the details", w.job.Name)
	}
}
