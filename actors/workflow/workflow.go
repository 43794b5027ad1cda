// Package workflow is the actor that takes a task through a workflow. It owns the
// run: its definition, its position, and each stage's result. The decisions are
// the engine's, in internal/workflow.
//
// A prompt, a command and a gate are each one turn of the task's first session,
// and publishing is the task's. Before each stage it asks the task to say when
// that is at rest, which is after the checkpoint of the stage before. All of this goes
// through the outbox, so a crash only delays it.
package workflow

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/blob"
	"github.com/foundry-agents/foundry/internal/table"
	engine "github.com/foundry-agents/foundry/internal/workflow"
)

type state struct {
	head
	run engine.Run
}

type head struct {
	TaskID       contracts.TaskID
	RepositoryID contracts.RepositoryID
	SessionID    contracts.SessionID
	message.SessionSettings
	// Ticket counts the times that it has asked for the task's rest, and Asking says that the last is unanswered.
	Ticket int
	Asking bool
	// Reading says that the workflow's file is being read.
	Reading bool
	Retries int
}

type (
	runRow struct {
		head
		Definition engine.Definition
		Task       engine.Value
		engine.Progress
	}
	visitRow struct {
		TaskID contracts.TaskID
		engine.Visit
	}
)

var (
	runs   = table.New[runRow]("workflow_runs", "task_id")
	visits = table.New[visitRow]("workflow_visits", "task_id, number")
)

// New returns the actor.
func New(deps Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Workflow,
		Load: load,
		Handlers: []kernel.Handler[state]{
			kernel.On((*state).start).Creating(),
			kernel.On((*state).atRest),
			kernel.On((*state).read),
			kernel.OnKnowing(spokenIn, (*state).stageEnded),
			kernel.On((*state).stop),
			kernel.On((*state).retry),
			kernel.On((*state).adjust),
			kernel.On((*state).erase),
		},
		Finish: (*state).finish,
		Owed:   deps.owed,
	}
}

func load(ctx context.Context, q postgres.Querier, id string) (state, error) {
	row, err := runs.Get(ctx, q, id)
	if err != nil {
		return state{}, err
	}
	s := state{head: row.head, run: engine.Run{Definition: row.Definition, Task: row.Task, Progress: row.Progress}}
	all, err := visits.All(ctx, q, "WHERE task_id = $1 ORDER BY number", id)
	for _, visit := range all {
		s.run.Visits = append(s.run.Visits, visit.Visit)
	}
	return s, err
}

func (s *state) row() runRow {
	return runRow{head: s.head, Definition: s.run.Definition, Task: s.run.Task, Progress: s.run.Progress}
}

func (s *state) start(step *kernel.Step, c message.StartRun) {
	s.head = head{TaskID: c.TaskID, RepositoryID: c.RepositoryID, SessionID: c.SessionID, SessionSettings: c.SessionSettings}
	s.run = engine.Start(engine.Definition{Name: c.Name}, s.keep(step, c.Prompt))
	if attachments := agent.Say(c.Prompt).Cited; len(attachments) > 0 {
		step.Save(blob.Claim(s.TaskID, step.By, attachments))
	}
}

// keep stores a value in the commit that first refers to it.
func (s *state) keep(step *kernel.Step, content string) engine.Value {
	value := engine.ValueOf([]byte(content))
	if value.Blob != "" {
		for _, statement := range blob.Keep(s.TaskID, []byte(content)) {
			step.Save(statement)
		}
	}
	return value
}

func (s *state) atRest(step *kernel.Step, c message.TaskAtRest) {
	if !s.Asking || c.Ticket != s.Ticket {
		return
	}
	if s.Asking, s.Reading = false, len(s.run.Definition.Stages) == 0; s.Reading {
		return
	}
	var order *engine.Order
	if s.run, order = s.run.Begin(step.Now, c.Checkpoint); order != nil {
		if order.Kind == contracts.StageAgent {
			settings := settingsOf(order.Stage, s.SessionSettings)
			order.Agent, order.Model, order.Permissions = settings.Agent, settings.Model, settings.Permissions
		}
		step.Send(message.RunStage{TaskID: s.TaskID, Ticket: s.Ticket, Order: *order})
	}
}

func (s *state) read(_ *kernel.Step, c message.WorkflowRead) {
	switch {
	case !s.Reading:
	case c.Error != "":
		s.run = s.run.Fail(c.Error)
	default:
		s.run.Definition = c.Definition
	}
	s.Reading = false
}

func (s *state) stageEnded(step *kernel.Step, c message.StageEnded, said spoken) {
	if c.Remarks = said.remarks; said.result != "" {
		c.Value = s.keep(step, said.result)
	}
	before := s.run
	if s.run = s.run.End(step.Now, c.Visit, c.Outcome); c.State == contracts.StageFailed && s.run.IsBetweenStages() && !before.IsBetweenStages() {
		stages := s.run.Definition.Stages
		s.tell(step, fmt.Sprintf("The stage %q has not passed (%s), so the workflow goes back to %q.", stages[before.At].Name, c.Cause, stages[s.run.At].Name))
	}
}

func (s *state) stop(step *kernel.Step, c message.StopRun) {
	if s.Asking, s.Reading = false, false; c.Voided == s.Ticket {
		s.run = s.run.Withdraw(step.Now)
	} else {
		s.run = s.run.Stop(step.Now)
	}
}

func (s *state) retry(_ *kernel.Step, c message.RetryRun) {
	at := s.run.At
	if c.From != "" {
		at = s.run.Definition.Find(c.From)
	}
	if !c.Undo {
		s.run = s.run.Continued(c.Present)
	}
	s.run, s.Retries = s.run.Retry(at, c.Undo), s.Retries+1
}

// adjust has what a person has chosen for the session hold for the later stages too.
func (s *state) adjust(_ *kernel.Step, c message.AdjustRun) {
	if s.Permissions = cmp.Or(c.Permissions, s.Permissions); c.Model != nil && c.Agent == s.Agent {
		s.Model = *c.Model
	}
}

func (s *state) erase(step *kernel.Step, _ message.Erase) {
	step.Write(`DELETE FROM workflow_visits WHERE task_id = $1`, s.TaskID)
	step.Write(`DELETE FROM workflow_runs WHERE task_id = $1`, s.TaskID)
	step.Save(blob.Erase(s.TaskID))
	step.Erase()
}

func (s *state) tell(step *kernel.Step, text string) {
	step.Send(message.NotifySession{SessionID: s.SessionID, Notice: contracts.Notice{Kind: contracts.NoticeWorkflow, Text: text}})
}

func (s *state) finish(step *kernel.Step, before state) {
	summary := message.RunChanged{TaskID: s.TaskID, Run: s.run.View(), Retries: s.Retries}
	if s.run.IsBetweenStages() && !s.Asking && !s.Reading {
		s.Ticket++
		s.Asking, summary.Ticket = true, s.Ticket
	}
	if before.run.Status == contracts.RunRunning && s.run.Status != contracts.RunRunning {
		summary.Release = s.release()
		s.tell(step, farewell(summary.Run))
	}
	if summary.Ticket != 0 || !reflect.DeepEqual(summary.Run, before.run.View()) {
		step.Send(summary)
	}
	if row := s.row(); !reflect.DeepEqual(row, before.row()) {
		step.Save(runs.Put(row))
	}
	for i, visit := range s.run.Visits {
		if i >= len(before.run.Visits) || visit != before.run.Visits[i] {
			step.Save(visits.Put(visitRow{TaskID: s.TaskID, Visit: visit}))
		}
	}
}

// release gives people a stage's agent and model, but the task's permissions.
func (s *state) release() *message.ReleaseSession {
	after := func(stage engine.Stage) message.SessionSettings {
		stage.Permissions = ""
		return settingsOf(stage, s.SessionSettings)
	}
	stage, conversation := s.run.Sequel()
	release := &message.ReleaseSession{SessionID: s.SessionID, Resume: conversation, SessionSettings: after(stage), Hold: s.run.Status != contracts.RunDone}
	if stage, found := s.run.Interrupted(); found {
		release.Interrupted = new(after(stage))
	}
	return release
}

func farewell(run contracts.WorkflowRun) string {
	switch run.Status {
	case contracts.RunFailed:
		return "The workflow has ended: " + run.Error
	case contracts.RunStopped:
		return "The workflow has been stopped. `foundry task retry` takes it up again."
	}
	return "The workflow is done."
}
