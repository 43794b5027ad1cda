package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/plain"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// verifyLines are shown from each end of a failed verification's output.
const verifyLines = 10

// upkeepRows tell how a task's pull request is being kept mergeable.
func upkeepRows(task contracts.Task) [][]string {
	var rows [][]string
	if task.Publication != nil && task.Publication.Verification != nil {
		rows = append(rows, []string{"Verification", verificationText(*task.Publication.Verification, task.PullRequest)})
	}
	if upkeep := task.Upkeep; upkeep != nil {
		if upkeep.Cause != nil {
			state := "last"
			if upkeep.Active {
				state = "under way"
			}
			rows = append(rows, []string{"Upkeep", state + ": " + transcript.CauseText(*upkeep.Cause)})
		}
		if upkeep.CheckAttempts > 0 {
			rows = append(rows, []string{"Check attempts", fmt.Sprint(upkeep.CheckAttempts)})
		}
		rows = append(rows, []string{"Needs you", upkeep.Needs})
	}
	for _, other := range task.Overlaps {
		files := strings.Join(other.Files, ", ")
		if more := other.Count - len(other.Files); more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
		rows = append(rows, []string{"Overlap", fmt.Sprintf("%s %s\nalso changes %s", other.TaskID, plain.OneLine(other.Title), plain.OneLine(files))})
	}
	return present(rows)
}

func verificationText(v contracts.Verification, pull *contracts.PullRequest) string {
	text := fmt.Sprintf("commit %.7s %s (%s)", v.Commit, v.Outcome(), time.Duration(v.Seconds)*time.Second)
	if pull != nil && pull.HeadSHA != v.Commit {
		text += fmt.Sprintf("\nThat is out of date: the pull request is at %.7s.", pull.HeadSHA)
	}
	if v.Changed {
		text += "\nHEAD or tracked files changed while it ran, so the result may not hold."
	}
	return text + commandText(v)
}

// commandText is the further lines with a verification's command, and its output unless it has passed.
func commandText(v contracts.Verification) string {
	text := "\n$ " + plain.Abridged(v.Command, verifyLines)
	if v.ExitCode != 0 && v.Output != "" {
		text += "\n" + plain.Abridged(v.Output, verifyLines)
	}
	return text
}

// upkeepNeeds says why a task waits at the step upkeep. It is nil for any other.
func upkeepNeeds(task contracts.Task) error {
	if task.Step != contracts.StepUpkeep || task.Upkeep == nil || task.Upkeep.Needs == "" {
		return nil
	}
	return fmt.Errorf("the task waits for a person: %s", task.Upkeep.Needs)
}
