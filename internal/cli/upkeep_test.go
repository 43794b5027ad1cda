package cli

import (
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/plain"
)

func TestATaskShowsItsUpkeep(t *testing.T) {
	t.Parallel()
	task := contracts.Task{
		TaskSummary: contracts.TaskSummary{Status: contracts.TaskWaiting, Step: contracts.StepUpkeep, PullRequest: &contracts.PullRequest{HeadSHA: "bbbbbbbbbb"}},
		Issue:       7,
		Publication: &contracts.Publication{Verification: &contracts.Verification{Command: "make test", Commit: "aaaaaaaaaa", ExitCode: 2, Seconds: 75, Changed: true, Output: "\x1b[2JFAIL\n"}},
		Upkeep:      &contracts.Upkeep{Cause: &contracts.Cause{Summary: "lint\nfailed", URL: "https://github.test/run"}, Needs: "fix lint by hand", CheckAttempts: 3},
		Overlaps:    []contracts.Overlap{{TaskID: "task_b", Title: "Other", Files: []string{"a.go", "b.go"}, Count: 25}},
	}
	var output strings.Builder
	check.NoError(t, (&cli{Program: Program{Stdout: &output, Getenv: func(string) string { return "" }}}).printTables(taskRows(task)))

	check.Text(t, plain.OneLine(output.String()), "waiting (upkeep needs a person)", "Issue #7",
		"Verification commit aaaaaaa failed with exit code 2 (1m15s) That is out of date: the pull request is at bbbbbbb.",
		"the result may not hold. $ make test \ufffd[2JFAIL",
		"Check attempts 3 Needs you fix lint by hand", "Overlap task_b Other also changes a.go, b.go and 23 more")
	check.Text(t, output.String(), "last: lint failed https://github.test/run")
	check.Error(t, upkeepNeeds(task), "fix lint by hand")
	check.Equal(t, "a verification of the head", verificationText(contracts.Verification{Command: "true", Commit: "bbbbbbbbbb", Output: "ok"}, task.PullRequest),
		"commit bbbbbbb passed with exit code 0 (0s)\n$ true")
}
