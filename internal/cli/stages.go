package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func (c *cli) retryCommand() *cobra.Command {
	var request contracts.RetryTaskRequest
	command := c.taskVerb("retry TASK", "Repeat the step that a task failed at, or its workflow from a stage",
		func(api *client.Client, ctx context.Context, id contracts.TaskID) (contracts.Task, error) {
			if request.From == "" {
				return api.RetryTask(ctx, id)
			}
			return api.RetryWorkflow(ctx, id, request)
		})
	nameFlag(command, &request.From, "from", "go on at this `stage`, with the files and conversations as they were before its latest attempt")
	command.Flags().BoolVar(&request.KeepFiles, "keep-files", false, "with --from, leave the files and conversations as they are now")
	command.PreRunE = func(*cobra.Command, []string) error {
		if request.KeepFiles && request.From == "" {
			return errors.New("--keep-files needs --from; without both, a retry keeps the files anyway")
		}
		return nil
	}
	return command
}

func runText(run contracts.WorkflowRun) string {
	if run.Current == "" {
		return fmt.Sprintf("%s (%s)", run.Name, run.Status)
	}
	return fmt.Sprintf("%s (%s, at %s)", run.Name, run.Status, run.Current)
}

func stageTable(run *contracts.WorkflowRun, now time.Time) [][]string {
	if run == nil {
		return nil
	}
	return tableOf(run.Stages, []string{"STAGE", "KIND", "STATE", "ATTEMPTS", "TIME", "COST", "ERROR"}, func(stage contracts.RunStage) []string {
		var took, cost string
		spent := time.Duration(stage.Millis) * time.Millisecond
		if stage.State == contracts.StageRunning || stage.State == contracts.StageWaiting {
			spent += max(now.Sub(stage.StartedAt), 0)
		}
		if stage.Attempts > 0 {
			took = spent.Round(time.Second).String()
		}
		if stage.CostMicros > 0 {
			cost = stage.CostMicros.String()
		}
		return []string{stage.Name, string(stage.Kind), string(stage.State), strconv.Itoa(stage.Attempts), took, cost, stage.Error}
	})
}

// awaitsStage reports whether a task's first session, if it is idle, is only between two stages. A retry from a stage begins with an edit.
func awaitsStage(task contracts.Task) bool {
	return task.Workflow != nil && (task.Workflow.Status == contracts.RunRunning || task.Step == contracts.StepEdit)
}
