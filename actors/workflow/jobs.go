package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	engine "github.com/foundry-agents/foundry/internal/workflow"
)

// Deps is what the actor's job works with.
type Deps struct {
	DB postgres.Querier
	// Find reads a workflow at a commit of a repository, or else the built-in one of that name. With no commit there are only those.
	Find func(ctx context.Context, repository contracts.RepositoryID, commit, name string) (engine.Definition, error)
	// Suits says why an agent cannot work with a model here, if it cannot.
	Suits func(agent contracts.AgentName, model string) error
}

func (d Deps) owed(s state) []kernel.Job {
	if !s.Reading {
		return nil
	}
	return []kernel.Job{{
		Name: "read", Doing: "reading the workflow",
		Run: func(ctx context.Context) (kernel.Command, error) {
			definition, err := d.read(ctx, s)
			return message.WorkflowRead{TaskID: s.TaskID, Definition: definition}, err
		},
		Waiting: func(cause string) kernel.Command { return message.TaskDelayed{TaskID: s.TaskID, Cause: cause} },
		Failed:  func(cause string) kernel.Command { return message.WorkflowRead{TaskID: s.TaskID, Error: cause} },
	}}
}

// read takes the file from the commit that the task's settings are from, so no task can change its own.
// It refuses a stage that is bound to fail before the earlier ones have cost anything.
func (d Deps) read(ctx context.Context, s state) (engine.Definition, error) {
	var (
		commit, verify string
		timeout        time.Duration
	)
	if err := d.DB.QueryRow(ctx, `SELECT coalesce(agent ->> 'commit', ''), verify, verify_timeout FROM checkouts WHERE task_id = $1`, s.TaskID).
		Scan(&commit, &verify, &timeout); err != nil {
		return engine.Definition{}, fmt.Errorf("read the task's settings: %w", err)
	}
	definition, err := d.Find(ctx, s.RepositoryID, commit, s.run.Definition.Name)
	if err != nil {
		return definition, err
	}
	for _, stage := range definition.Stages {
		if settings := settingsOf(stage, s.SessionSettings); stage.Kind == contracts.StageAgent {
			if err := d.Suits(settings.Agent, settings.Model); err != nil {
				return definition, fmt.Errorf("the stage %q cannot run here: %w", stage.Name, err)
			}
		}
	}
	return definition.WithVerify(verify, timeout), nil
}

var levels = contracts.PermissionLevels()

// settingsOf fills a stage's in from the task's. Whoever has limited the task's permissions has limited those of every stage.
func settingsOf(stage engine.Stage, task message.SessionSettings) message.SessionSettings {
	settings := message.SessionSettings{Agent: cmp.Or(stage.Agent, task.Agent), Model: stage.Model, Permissions: task.Permissions}
	// The task's model is only known to suit the task's agent, and the built-in one.
	if settings.Agent == task.Agent || settings.Agent == contracts.AgentFoundry {
		settings.Model = cmp.Or(stage.Model, task.Model)
	}
	if stage.Permissions != "" && slices.Index(levels, stage.Permissions) < slices.Index(levels, task.Permissions) {
		settings.Permissions = stage.Permissions
	}
	return settings
}

// Permissions reads the most that a task's stages may have, if it is in a run. Its session's are then only those of one stage.
func Permissions(ctx context.Context, q postgres.Querier, task contracts.TaskID) (level contracts.Permissions, err error) {
	err = q.QueryRow(ctx, `SELECT coalesce(max(permissions), '') FROM workflow_runs WHERE task_id = $1 AND status = 'running'`, task).Scan(&level)
	return level, err
}
