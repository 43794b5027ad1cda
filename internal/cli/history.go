package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

// maxExportLine is above any entry that a request can cause.
const maxExportLine = 128 << 20

func (c *cli) historyCommand() *cobra.Command {
	var (
		filter client.HistoryFilter
		limit  *int
		format contracts.ExportFormat
	)
	command := c.inOrganization("history", "List who did what, newest first", func(ctx context.Context, api *client.Client, organization string) error {
		if filter.Organization = organization; format != "" {
			return c.exportHistory(ctx, api, filter, format)
		}
		entries, err := newest(c, api.History(ctx, filter), *limit)
		if err != nil {
			return err
		}
		name, err := c.repositoryNames(ctx, api)
		if err != nil {
			return err
		}
		author := authorNames(ctx, api)
		return showList(c, entries, "The history has no such entries.",
			[]string{"TIME", "BY", "ACTION", "REPOSITORY", "TASK", "DETAIL"}, func(e contracts.HistoryEntry) []string {
				if e.Action == contracts.ActionGrant || e.Action == contracts.ActionRevoke {
					e.Detail = name(contracts.RepositoryID(e.Detail))
				}
				return []string{c.when(e.Time), author(e.OrganizationID, e.By), string(e.Action), name(e.RepositoryID), string(e.TaskID), e.Detail}
			})
	})
	flags := command.Flags()
	flags.StringVar(&filter.Repository, "repo", "", "only this repository's")
	flags.StringVar((*string)(&filter.Task), "task", "", "only this task's")
	flags.StringVar(&filter.Branch, "branch", "", "only those of tasks on this branch")
	flags.BoolVar(&filter.Server, "server", false, "only what belongs to no organization, such as settings; for the server's owner")
	momentFlag(command, &filter.Since, "since", "only from this `date` or RFC 3339 time on")
	momentFlag(command, &filter.Until, "until", "only before this `date` or RFC 3339 time")
	flags.Func("export", "print all of them, oldest first, in this `format`: jsonl or csv", func(text string) error {
		if format = contracts.ExportFormat(text); format != contracts.ExportJSONLines && format != contracts.ExportCSV {
			return errors.New("the formats are jsonl and csv")
		}
		return nil
	})
	limit = limitFlag(command)
	command.MarkFlagsMutuallyExclusive("export", "limit")
	command.MarkFlagsMutuallyExclusive("server", "org")
	return command
}

// momentFlag takes a date for its start in the local time zone.
func momentFlag(command *cobra.Command, moment *time.Time, name, usage string) {
	command.Flags().Func(name, usage, func(text string) (err error) {
		for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
			if *moment, err = time.ParseInLocation(layout, text, time.Local); err == nil {
				return nil
			}
		}
		return errors.New("write it as 2026-03-01, or as 2026-03-01T09:30:00Z")
	})
}

func (c *cli) exportHistory(ctx context.Context, api *client.Client, filter client.HistoryFilter, format contracts.ExportFormat) error {
	export, err := api.ExportHistory(ctx, filter, format)
	if err != nil {
		return err
	}
	defer export.Close()
	if isTerminal(c.Stdout) {
		lines := bufio.NewScanner(export)
		for lines.Buffer(nil, maxExportLine); lines.Scan(); {
			fmt.Fprintln(c.Stdout, plain.Printable(lines.Text()))
		}
		err = lines.Err()
	} else {
		_, err = io.Copy(c.Stdout, export)
	}
	if err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}

func limitFlag(command *cobra.Command) *int {
	return command.Flags().Int("limit", 50, "how many to list at most; 0 lists all")
}

// newest takes the start of a list, and says so if there is more.
func newest[T any](c *cli, all iter.Seq2[T, error], limit int) ([]T, error) {
	if limit < 0 {
		return nil, exitError{exitUsage, errors.New("--limit cannot be negative; 0 lists all")}
	}
	items := []T{}
	for item, err := range all {
		if err != nil {
			return nil, err
		}
		if limit > 0 && len(items) == limit {
			c.notef("These are the newest %d; --limit 0 lists all.", limit)
			break
		}
		items = append(items, item)
	}
	return items, nil
}

// repositoryNames returns how a table shows a repository. One that has been removed has only its id.
func (c *cli) repositoryNames(ctx context.Context, api *client.Client) (func(contracts.RepositoryID) string, error) {
	names := map[contracts.RepositoryID]string{}
	if !c.json {
		repositories, err := api.Repositories(ctx, client.RepositoryFilter{})
		if err != nil {
			return nil, err
		}
		for _, r := range repositories {
			names[r.ID] = r.FullName
		}
	}
	return func(id contracts.RepositoryID) string { return cmp.Or(names[id], string(id)) }, nil
}
