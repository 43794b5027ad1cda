package workflow

import (
	"fmt"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/contracts"
)

// MaxVisits bounds the attempts of all of a run's stages together, retries included.
const MaxVisits = 200

// Run is a task's way through a workflow.
type Run struct {
	Definition Definition
	Task       Value
	Progress
	// Visits are the attempts so far, oldest first.
	Visits []Visit
}

// Progress is where a run stands.
type Progress struct {
	Status contracts.RunStatus
	Error  string
	// At is the place of the stage that runs or is next, or at which the run has failed or was stopped.
	At int
	// Since counts the visits before the latest retry, whose failures count no more.
	Since int
}

// Visit is one attempt at one stage.
type Visit struct {
	// Number counts a run's visits from 1, and Stage is a place in the definition.
	Number, Stage      int
	StartedAt, EndedAt time.Time
	// Checkpoint has the files as they were before it.
	Checkpoint int
	// Undone says that a retry has gone back to before it, or that its order was withdrawn. Only its time and its cost still count.
	Undone bool
	Outcome
}

// Outcome is how a visit has ended.
type Outcome struct {
	State contracts.StageState
	// Cause says in a line why it has failed. Final keeps the run from going back to another stage.
	Cause string
	Final bool
	Value
	// Remarks is what people have written to its agent.
	Remarks    string
	CostMicros contracts.Micros
	// Conversation is where an agent's stands after it.
	Conversation
}

// Conversation is the start of one line of a session's record. It is zero for none.
type Conversation struct {
	Line, Length int
}

// Start returns a run that is before its first stage.
func Start(definition Definition, task Value) Run {
	return Run{Definition: definition, Task: task, Progress: Progress{Status: contracts.RunRunning}}
}

// IsBetweenStages reports whether [Run.Begin] is next.
func (r Run) IsBetweenStages() bool {
	return r.Status == contracts.RunRunning && (len(r.Visits) == 0 || r.Visits[len(r.Visits)-1].State != contracts.StageRunning)
}

// Begin starts the next stage. There is no order if that is skipped, or if the run has had all its visits.
func (r Run) Begin(now time.Time, checkpoint int) (Run, *Order) {
	if len(r.Visits) >= MaxVisits {
		return r.Fail(fmt.Sprintf("the run has begun a stage %d times, which is the limit; go on with a message, or in a new task", MaxVisits)), nil
	}
	order := r.order()
	visit := Visit{Number: order.Visit, Stage: r.At, StartedAt: now, Checkpoint: checkpoint, Outcome: Outcome{State: contracts.StageRunning}}
	if r.Visits = append(slices.Clip(r.Visits), visit); order.Verify && order.Text == "" {
		return r.End(now, visit.Number, Outcome{State: contracts.StageSkipped}), nil
	}
	return r, &order
}

// End takes a visit's outcome, and moves on. Of one that has been stopped meanwhile it only keeps the record.
func (r Run) End(now time.Time, number int, outcome Outcome) Run {
	r.Visits = slices.Clone(r.Visits)
	visit := &r.Visits[number-1]
	stopped := visit.State != contracts.StageRunning
	if visit.Outcome, visit.EndedAt = outcome, now; stopped {
		visit.State = contracts.StageStopped
		return r
	}
	switch outcome.State {
	case contracts.StageStopped:
		r.Status = contracts.RunStopped
	case contracts.StageFailed:
		return r.goBack(outcome)
	default:
		if r.At++; r.At == len(r.Definition.Stages) {
			r.Status = contracts.RunDone
		}
	}
	return r
}

func (r Run) goBack(outcome Outcome) Run {
	stage, failures := r.Definition.Stages[r.At], 0
	for _, visit := range r.Visits[r.Since:] {
		if visit.Stage != r.At {
			continue
		}
		if failures++; visit.State != contracts.StageFailed {
			failures = 0
		}
	}
	target := r.Definition.Find(stage.OnFailure)
	if stage.Kind == contracts.StageGate && target < 0 {
		target = r.beforeGate()
	}
	switch {
	case stage.Kind == contracts.StageGate && (outcome.Final || target < 0):
		r.Status = contracts.RunStopped
	case outcome.Final || target < 0:
		return r.Fail(fmt.Sprintf("the stage %q has failed: %s", stage.Name, outcome.Cause))
	case stage.MaxAttempts > 0 && failures >= stage.MaxAttempts:
		return r.Fail(fmt.Sprintf("the stage %q has had all its attempts (%d), and has failed: %s", stage.Name, failures, outcome.Cause))
	default:
		r.At = target
	}
	return r
}

// beforeGate finds the stage that a person's reason is for: the agent's before the gate, or with none whatever is before it.
func (r Run) beforeGate() int {
	for i, stage := range slices.Backward(r.Definition.Stages[:r.At]) {
		if stage.Kind == contracts.StageAgent {
			return i
		}
	}
	return r.At - 1
}

// Fail ends a run that is between stages.
func (r Run) Fail(cause string) Run {
	r.Status, r.Error = contracts.RunFailed, cause
	return r
}

// Stop ends a run where it is.
func (r Run) Stop(now time.Time) Run {
	switch {
	case r.IsBetweenStages():
		r.Status = contracts.RunStopped
	case r.Status == contracts.RunRunning:
		return r.End(now, len(r.Visits), Outcome{State: contracts.StageStopped})
	}
	return r
}

// Withdraw is [Run.Stop] for a run whose latest order, if it is still out, nobody will carry out.
func (r Run) Withdraw(now time.Time) Run {
	ordered := r.Status == contracts.RunRunning && !r.IsBetweenStages()
	if r = r.Stop(now); ordered {
		r.Visits[len(r.Visits)-1].Undone = true
	}
	return r
}

// Retry takes up a run that has ended, at a stage. With undo it forgets that stage's latest visit, and all since.
func (r Run) Retry(at int, undo bool) Run {
	r.Progress = Progress{Status: contracts.RunRunning, At: at, Since: len(r.Visits)}
	if visit, found := r.latest(func(v Visit) bool { return v.Stage == at }); found && undo {
		r.Visits = slices.Clone(r.Visits)
		for i := visit.Number - 1; i < len(r.Visits); i++ {
			r.Visits[i].Undone = true
		}
	}
	return r
}

// latest finds the last visit of some kind that has not been undone.
func (r Run) latest(is func(Visit) bool) (_ Visit, found bool) {
	for _, visit := range slices.Backward(r.Visits) {
		if !visit.Undone && is(visit) {
			return visit, true
		}
	}
	return Visit{}, false
}
