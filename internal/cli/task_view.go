package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

func statusOf(task contracts.TaskSummary) string {
	switch {
	case task.Step == "":
		return string(task.Status)
	case task.Status == contracts.TaskWaiting && task.Step == contracts.StepUpkeep:
		return "waiting (upkeep needs a person)"
	case task.Status == contracts.TaskWaiting:
		return "waiting (for a person)"
	case task.Step == contracts.StepQueue:
		return fmt.Sprintf("%s (%s: place %d)", task.Status, task.Step, task.QueuePlace)
	}
	return fmt.Sprintf("%s (%s)", task.Status, task.Step)
}

func taskRows(task contracts.Task) [][]string {
	rows := [][]string{{"Task", string(task.ID)}, {"Title", task.Title}, {"Status", statusOf(task.TaskSummary)}}
	add := func(present bool, label, value string) {
		if present {
			rows = append(rows, []string{label, value})
		}
	}
	add(task.Error != "", "Error", task.Error)
	add(true, "Branch", task.Branch+", from "+task.BaseBranch)
	add(task.Issue != 0, "Issue", numberOf(task.Issue))
	add(task.Attempt != 0, "Attempt", attemptText(task))
	add(true, "Agent", string(task.Agent))
	add(task.Schedule != "", "Schedule", task.Schedule)
	if task.Workflow != nil {
		add(true, "Workflow", runText(*task.Workflow))
	}
	for _, session := range task.Sessions {
		state := string(session.Status)
		if session.Agent != task.Agent {
			state += ", with " + string(session.Agent)
		}
		add(true, "Session", fmt.Sprintf("%s (%s) %s", session.ID, state, session.Title))
	}
	add(task.AskSessionID != "", "Ask", string(task.AskSessionID))
	where := string(task.SandboxProviderID)
	if task.SandboxStatus == contracts.SandboxSuspended {
		where += ", suspended until its next use"
	}
	add(true, "Sandbox", where)
	changes := task.Changes
	add(changes.ChangedFiles > 0, "Changed files", fmt.Sprintf("%d (+%d -%d)", changes.ChangedFiles, changes.Additions, changes.Deletions))
	add(changes.Git.UnpushedCount > 0, "Unpushed commits", strconv.Itoa(changes.Git.UnpushedCount))
	add(len(changes.Git.Conflicts) > 0, "Conflicts", strings.Join(changes.Git.Conflicts, "\n"))
	add(task.Delay != "", "Waits for", task.Delay)
	add(changes.Error != "", "Diff error", changes.Error)
	add(task.Verification != nil, "Verify", verifyText(task.Verification))
	add(task.Checkpoints.Error != "", "Not saved", task.Checkpoints.Error)
	if task.PullRequest != nil {
		rows = append(rows, pullRows(*task.PullRequest)...)
	}
	if task.Publication != nil {
		add(task.Publication.Error != "", "Publish error", task.Publication.Error)
	}
	rows = append(rows, upkeepRows(task)...)
	for _, warning := range task.Warnings {
		add(true, "Warning", warning)
	}
	return rows
}

// showTask prints a task, its stages, and what its waiting sessions ask.
func (c *cli) showTask(ctx context.Context, api *client.Client, task contracts.Task) error {
	view, rows := viewedTask{Task: task}, taskRows(task)
	for _, listed := range task.Sessions {
		if listed.Status != contracts.SessionWaiting {
			continue
		}
		session, err := api.Session(ctx, listed.ID)
		if err != nil {
			return err
		}
		view.Waiting = append(view.Waiting, session)
		rows = append(rows, []string{"Waiting", cmp.Or(openQuestion(session), wayOn(session))})
	}
	if c.json {
		return printJSON(c, view)
	}
	return c.printTables(rows, stageTable(task.Workflow, time.Now()))
}

// viewedTask is what `task view` and `task wait` print.
type viewedTask struct {
	contracts.Task
	Waiting []contracts.Session `json:"waiting,omitempty"`
}
