package config

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// longestRetention is within what a duration holds.
	longestRetention = 36500
)

// Retention says how long things are kept. Zero is for ever.
type Retention struct {
	// ArchivedTasks and Blobs count from a task's archiving, and Snapshots from a snapshot's build.
	ArchivedTasks, Blobs, Snapshots time.Duration
}

type retentionValues struct {
	ArchivedTasks string `toml:"archivedTasks"`
	Blobs         string `toml:"blobs"`
	Snapshots     string `toml:"snapshots"`
}

func retentionSettings(c *Retention, file retentionValues) []setting {
	return []setting{
		{
			variable: "FOUNDRY_RETENTION_ARCHIVED_TASKS", key: "retention.archivedTasks", inFile: file.ArchivedTasks, fallback: "forever", store: into(&c.ArchivedTasks, parseRetention),
			meaning: "how long an archived task is [kept](operations.md#retention) before it is deleted, such as `90d`",
		},
		{
			variable: "FOUNDRY_RETENTION_BLOBS", key: "retention.blobs", inFile: file.Blobs, fallback: "forever", store: into(&c.Blobs, parseRetention),
			meaning: "how long an archived task keeps its attachments, its long output and the diffs of its turns",
		},
		{
			variable: "FOUNDRY_RETENTION_SNAPSHOTS", key: "retention.snapshots", inFile: file.Snapshots, fallback: "7d", store: into(&c.Snapshots, parseRetention),
			meaning: "how long a warm snapshot is used, and with it whatever its setup has fetched",
		},
	}
}

// parseRetention refuses less than an hour, since "6m" is likelier to be meant as months, and what is deleted stays so.
func parseRetention(value string) (time.Duration, error) {
	if value == "forever" {
		return 0, nil
	}
	if number, inDays := strings.CutSuffix(value, "d"); inDays {
		if days, err := strconv.Atoi(number); err == nil && days >= 1 && days <= longestRetention {
			return time.Duration(days) * day, nil
		}
	} else if kept, err := time.ParseDuration(value); err == nil && kept >= time.Hour {
		return kept, nil
	}
	return 0, errors.New("write whole days, such as 90d, an hour or more, such as 12h, or forever")
}
