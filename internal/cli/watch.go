package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

// watchColumns have fixed widths, since the lines that are yet to come cannot be measured.
var watchColumns = []column{{"TASK", 11}, {"STATUS", 22}, {"REPOSITORY", 20}, {"PR", 10}, {"CHECKS", 14}, {"TITLE", contracts.MaxTitleLength}}

// taskWatch prints the unarchived tasks, and then each task again when it changes.
type taskWatch struct {
	*cli
	api    *client.Client
	layout layout
	// repository is empty for all.
	repository contracts.RepositoryID
	// sight has no organizations if only one is watched.
	sight *tasklist.Sight
	names map[contracts.RepositoryID]string
	shown map[contracts.TaskID]shownTask
}

// shownTask is the last that was printed of a task that is not archived.
type shownTask struct {
	organization contracts.OrganizationID
	line         string
}

// watchedTask is one line.
type watchedTask struct {
	contracts.TaskSummary
	// Moved says that the task has left the watch for another organization.
	Moved   bool `json:"moved,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
}

func (c *cli) watchTasks(ctx context.Context, api *client.Client, filter client.TaskFilter) error {
	stream := api.Stream()
	w := &taskWatch{
		cli: c, api: api, layout: c.layoutOf(slices.Clone(watchColumns)), sight: &tasklist.Sight{Stream: stream},
		names: map[contracts.RepositoryID]string{}, shown: map[contracts.TaskID]shownTask{},
	}
	stream.Patience = 0
	stream.Lost = func() { c.notef("The connection to the server is lost; waiting for it.") }
	stream.Back = func() { c.notef("Connected again.") }
	if filter.Repository != "" {
		found, err := api.Repository(ctx, filter.Repository)
		if err != nil {
			return err
		}
		w.repository = found.ID
	}
	// Even one repository's tasks are looked for in every organization, since it may be transferred.
	events := w.sight.Events
	if filter.Organization != "" {
		found, err := api.Organization(ctx, filter.Organization)
		if err != nil {
			return err
		}
		stream.Subscribe(contracts.OrganizationTopic(found.ID))
		events = stream.Events
	}
	if !c.json && isTerminal(c.Stdout) {
		fmt.Fprint(c.Stdout, w.layout.heading())
	}
	for event, err := range events(ctx) {
		if err == nil {
			err = w.take(ctx, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// with decodes an event's data for a function.
func with[T any](event contracts.Event, use func(T) error) error {
	data, err := contracts.DataOf[T](event)
	if err != nil {
		return err
	}
	return use(data)
}

func (w *taskWatch) take(ctx context.Context, event contracts.Event) error {
	switch {
	case event.Topic == contracts.AppTopic:
	case event.Type == contracts.EventSnapshot:
		return with(event, func(snapshot contracts.OrganizationSnapshot) error { return w.startOver(ctx, snapshot) })
	case event.Type == contracts.EventRepositorySummary:
		return with(event, func(r contracts.RepositorySummary) error { w.names[r.ID] = r.FullName; return nil })
	case event.Type == contracts.EventTaskSummary:
		return with(event, func(task contracts.TaskSummary) error { return w.print(watchedTask{TaskSummary: task}) })
	case event.Type == contracts.EventTaskMoved && !w.seesAll():
		return with(event, func(task contracts.TaskSummary) error { return w.print(watchedTask{TaskSummary: task, Moved: true}) })
	case event.Type == contracts.EventTaskDeleted:
		return with(event, func(task contracts.TaskSummary) error { return w.print(watchedTask{TaskSummary: task, Deleted: true}) })
	}
	return nil
}

// seesAll reports whether a task that moves stays in sight. Its new organization then tells of it, maybe before the old one does.
func (w *taskWatch) seesAll() bool { return len(w.sight.Organizations) > 1 }

// startOver takes a snapshot. After a long absence that may lack tasks which were shown, and whose end is then asked for.
func (w *taskWatch) startOver(ctx context.Context, snapshot contracts.OrganizationSnapshot) error {
	for _, r := range snapshot.Repositories {
		w.names[r.ID] = r.FullName
	}
	if snapshot.MoreRepositories && !w.json {
		all, err := w.api.Repositories(ctx, client.RepositoryFilter{Organization: string(snapshot.ID)})
		if err != nil {
			return err
		}
		for _, r := range all {
			w.names[r.ID] = r.FullName
		}
	}
	if snapshot.MoreTasks {
		w.notef("%s has more unarchived tasks than these %d; the others show when they change.", snapshot.Login, len(snapshot.Tasks))
	}
	tasks := snapshot.Tasks
	for id, shown := range w.shown {
		if shown.organization != snapshot.ID || snapshot.MoreTasks || slices.ContainsFunc(tasks, func(t contracts.TaskSummary) bool { return t.ID == id }) {
			continue
		}
		// One that has moved out of this token's sight has nothing more to show.
		if task, err := w.api.Task(ctx, id); err == nil {
			tasks = append(tasks, task.TaskSummary)
		} else if contracts.CodeOf(err) == contracts.CodeNotFound {
			delete(w.shown, id)
		} else {
			return err
		}
	}
	for _, task := range slices.Backward(tasks) {
		if err := w.print(watchedTask{TaskSummary: task, Moved: task.OrganizationID != snapshot.ID && !w.seesAll()}); err != nil {
			return err
		}
	}
	return nil
}

// print passes over a change that its line would not show.
func (w *taskWatch) print(task watchedTask) error {
	if w.repository != "" && task.RepositoryID != w.repository {
		return nil
	}
	var line strings.Builder
	if w.json {
		if err := encodeJSON(&line, task); err != nil {
			return err
		}
	} else {
		cells := tableOf([]contracts.TaskSummary{task.TaskSummary}, nil, func(t contracts.TaskSummary) []string { return taskCells(t, w.names[t.RepositoryID]) })[1]
		if task.Moved {
			cells[1] = "moved"
		} else if task.Deleted {
			cells[1] = "deleted"
		}
		line.WriteString(w.layout.line(cells))
	}
	if w.shown[task.ID].line == line.String() {
		return nil
	}
	if w.shown[task.ID] = (shownTask{organization: task.OrganizationID, line: line.String()}); task.Moved || task.Status == contracts.TaskArchived {
		delete(w.shown, task.ID)
	}
	_, err := fmt.Fprint(w.Stdout, line.String())
	return err
}
