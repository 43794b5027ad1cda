package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// fileDiff is what `task diff TASK PATH --json` prints.
type fileDiff struct {
	contracts.Diff
	Patch string `json:"patch"`
}

func (c *cli) diffCommand() *cobra.Command {
	// ref is the one place that says which diff is meant.
	var (
		ref  client.DiffRef
		stat bool
	)
	command := c.remote("diff TASK [PATH]", "Print the task's changes, or one file's, as a patch; with --json list the files",
		func(ctx context.Context, api *client.Client, args []string) error {
			ref.Task = contracts.TaskID(args[0])
			var file string
			if len(args) > 1 {
				file = path.Clean(args[1])
			}
			c.progress("Reading the changes")
			// A viewer may not have the diff refreshed, and gets the stored one.
			task, err := api.RefreshDiff(ctx, ref.Task)
			if contracts.CodeOf(err) == contracts.CodeNotFound {
				task, err = api.Task(ctx, ref.Task)
			}
			if err != nil {
				return err
			}
			if c.json || stat {
				err = c.listChanges(ctx, api, ref, file)
			} else {
				err = c.printPatch(ctx, api, ref, file)
			}
			if err == nil && task.Changes.Error != "" {
				err = fmt.Errorf("this is the last diff that could be stored, and may be out of date: %s", task.Changes.Error)
			}
			return err
		})
	command.Flags().BoolVar(&stat, "stat", false, "list the changed files in place of the patch")
	countFlag(command, &ref.Turn, "turn", "only what the turn with this `number` changed")
	turnSessionFlag(command, &ref.Session)
	command.Flags().BoolVar(&ref.SinceReview, "since-review", false, "only what has changed since your last 'task reviewed'")
	command.MarkFlagsMutuallyExclusive("turn", "since-review")
	return command
}

func (c *cli) listChanges(ctx context.Context, api *client.Client, ref client.DiffRef, file string) error {
	diff, err := api.DiffOf(ctx, ref)
	if err != nil {
		return err
	}
	c.noteGaps(diff)
	if file != "" {
		patch, err := api.PatchOf(ctx, ref, file)
		if err != nil {
			return err
		}
		defer patch.Close()
		diff.Files = slices.DeleteFunc(diff.Files, func(f contracts.ChangedFile) bool { return f.Path != file && f.OldPath != file })
		if diff.DiffStat = contracts.StatOf(diff.Files); c.json {
			text, err := io.ReadAll(patch)
			if err != nil {
				return err
			}
			return printJSON(c, fileDiff{Diff: diff, Patch: string(text)})
		}
	}
	return show(c, diff, func(diff contracts.Diff) [][]string {
		return tableOf(diff.Files, []string{"STATUS", "LINES", "PATH"}, changeCells)
	})
}

func changeCells(file contracts.ChangedFile) []string {
	lines, name := fmt.Sprintf("+%d/-%d", file.Additions, file.Deletions), file.Path
	if file.Binary {
		lines = "binary"
	}
	if file.OldPath != "" {
		name = file.OldPath + " → " + name
	}
	return []string{string(file.Status), lines, name}
}

func (c *cli) printPatch(ctx context.Context, api *client.Client, ref client.DiffRef, file string) error {
	head, err := api.DiffPage(ctx, ref, "", 1)
	if err != nil {
		return err
	}
	c.noteGaps(head)
	patch, err := api.PatchOf(ctx, ref, file)
	if err != nil {
		return err
	}
	defer patch.Close()
	if isTerminal(c.Stdout) && c.colours(c.Stdout) {
		return paintPatch(c.results(), patch)
	}
	return c.passOn(patch)
}

// paintPatch tells a file's header from its lines by where they stand, since a removed line may also start with "---".
func paintPatch(w io.Writer, patch io.Reader) error {
	in, out := bufio.NewReader(patch), bufio.NewWriter(w)
	for inHeader := false; ; {
		line, err := in.ReadString('\n')
		style := unstyled
		switch {
		case strings.HasPrefix(line, "@@"):
			style, inHeader = active, false
		case inHeader, strings.HasPrefix(line, "diff --git "):
			style, inHeader = strong, true
		case strings.HasPrefix(line, "+"):
			style = good
		case strings.HasPrefix(line, "-"):
			style = bad
		}
		// The writer keeps its first error for the flush.
		_, _ = out.WriteString(paint(style, plain.Printable(line)))
		if errors.Is(err, io.EOF) {
			return out.Flush()
		} else if err != nil {
			return errors.Join(err, out.Flush())
		}
	}
}

// noteGaps says what the list of files cannot.
func (c *cli) noteGaps(diff contracts.Diff) {
	if len(diff.Unreadable) > 0 {
		c.notef("The diff lacks what git cannot read: %s", strings.Join(diff.Unreadable, ", "))
	} else if diff.ChangedFiles == 0 && !c.json {
		c.notef("Nothing has changed.")
	}
}
