package contracts

import "time"

// ScheduleID names a schedule.
type ScheduleID string

// Limits on schedules.
const (
	// MaxSchedules bounds those of one repository.
	MaxSchedules = 50
	// MaxScheduleNameLength bounds a name, in characters.
	MaxScheduleNameLength = 100
	// MaxSchedulePromptBytes is less than a task's, since every list of schedules has their prompts.
	MaxSchedulePromptBytes = 64 << 10
)

// ScheduledWork is what each task of a schedule is created with.
type ScheduledWork struct {
	Prompt      string      `json:"prompt,omitempty" doc:"64 KiB at most. With a workflow it can be left out."`
	Workflow    string      `json:"workflow,omitempty" maxLength:"256" doc:"One of the repository's, or a built-in one."`
	Title       string      `json:"title,omitempty" doc:"By default the start of the prompt."`
	BaseBranch  string      `json:"baseBranch,omitempty" doc:"By default the repository's default branch at the time."`
	Agent       AgentName   `json:"agent,omitempty" doc:"By default foundry, the built-in one."`
	Model       string      `json:"model,omitempty" doc:"Routes in failover order; by default the server's at the time."`
	Permissions Permissions `json:"permissions,omitempty" enum:"read-only,read-write,full" doc:"Full by default."`
}

// AddScheduleRequest has a task started at each time of a cron expression.
type AddScheduleRequest struct {
	Name     string `json:"name,omitempty" doc:"Unique in the repository, and 100 characters at most. By default it is made from the title, the workflow or the prompt."`
	Cron     string `json:"cron" maxLength:"256" doc:"Minute, hour, day, month and weekday; or @hourly, @daily, @weekly, @monthly or @yearly."`
	TimeZone string `json:"timeZone,omitempty" maxLength:"100" doc:"An IANA name, such as Europe/Berlin; UTC by default."`
	ScheduledWork
}

// Schedule starts tasks in a repository, in the name of whoever has added it.
type Schedule struct {
	ID             ScheduleID     `json:"id"`
	OrganizationID OrganizationID `json:"organizationId"`
	RepositoryID   RepositoryID   `json:"repositoryId"`
	Name           string         `json:"name"`
	Cron           string         `json:"cron"`
	TimeZone       string         `json:"timeZone"`
	ScheduledWork
	By        Author       `json:"by"`
	Own       bool         `json:"own" doc:"Whether it is the caller's, who can then remove it without being an admin."`
	CreatedAt time.Time    `json:"createdAt"`
	Next      []time.Time  `json:"next" doc:"The next three times, with the offsets of its zone."`
	Last      *Firing      `json:"last,omitempty" doc:"Absent until its first time."`
	LastTask  *TaskSummary `json:"lastTask,omitempty" doc:"The latest that it has started, unless that has been deleted."`
}

// FiringOutcome is what has come of one time of a schedule.
type FiringOutcome string

// The outcomes of a firing.
const (
	FiringStarted FiringOutcome = "started"
	// FiringSkipped is a time at which the last task was still under way.
	FiringSkipped FiringOutcome = "skipped"
	// FiringRefused is a time at which no task could be started.
	FiringRefused FiringOutcome = "refused"
)

// Firing is one time of a schedule.
type Firing struct {
	Time    time.Time     `json:"time" doc:"When it was dealt with, with the offset of the schedule's zone."`
	Outcome FiringOutcome `json:"outcome" enum:"started,skipped,refused"`
	Cause   string        `json:"cause,omitempty" doc:"Why it has started no task."`
}

// SchedulePage is one page of schedules, in the order of their ids.
type SchedulePage struct {
	Schedules []Schedule `json:"schedules"`
	Next      string     `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}

// SchedulesChanged says that a repository's schedules are worth reading again.
type SchedulesChanged struct {
	RepositoryID RepositoryID `json:"repositoryId"`
}
