// Package tasklist keeps a client's live copy of the unarchived tasks that its token can see.
// It follows the topic app and each organization's, and waits without end for a server that has gone away.
package tasklist

import (
	"context"
	"slices"
	"sync"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/wake"
)

// MaxTasks bounds a [View]. Beyond it the least urgent are left out, until they change.
const MaxTasks = 10_000

// Task is a task with the name of its repository.
type Task struct {
	*contracts.TaskSummary
	Repository string
}

// View is a list at one moment. Its tasks never change.
type View struct {
	// Tasks has those that need a person first, then those at work, and within each state the newest.
	Tasks []Task
	// Loaded is set once every organization has been read for the first time.
	Loaded bool
	// Offline says that the connection is lost, so that the tasks may be out of date.
	Offline bool
	// Partial says that some tasks are left out.
	Partial bool
}

// List is safe for concurrent use.
type List struct {
	changed chan struct{}

	mu              sync.Mutex
	organizations   map[contracts.OrganizationID]*organization
	loaded, offline bool
}

// organization has its own tasks, since there is no order between the topics of two that a task moves between.
type organization struct {
	tasks           map[contracts.TaskID]*contracts.TaskSummary
	repositories    map[contracts.RepositoryID]string
	loaded, partial bool
}

func newOrganization() *organization {
	return &organization{tasks: map[contracts.TaskID]*contracts.TaskSummary{}, repositories: map[contracts.RepositoryID]string{}}
}

// New returns a list that is empty until [List.Follow] fills it.
func New() *List { return &List{changed: make(chan struct{}, 1)} }

// Changed has a value when the view may differ from the last one taken. It is for one reader.
func (l *List) Changed() <-chan struct{} { return l.changed }

// Next waits for a change, and returns the view.
func (l *List) Next(ctx context.Context) (View, error) {
	select {
	case <-l.changed:
		return l.View(), nil
	case <-ctx.Done():
		return View{}, context.Cause(ctx)
	}
}

// View returns the list as it is now.
func (l *List) View() View {
	l.mu.Lock()
	defer l.mu.Unlock()
	view := View{Tasks: l.sorted(), Loaded: l.loaded, Offline: l.offline}
	for _, o := range l.organizations {
		view.Partial = view.Partial || o.partial
	}
	view.Partial = view.Partial || len(view.Tasks) > MaxTasks
	view.Tasks = view.Tasks[:min(len(view.Tasks), MaxTasks)]
	return view
}

func (l *List) sorted() []Task {
	tasks := make([]Task, 0, l.size())
	for _, o := range l.organizations {
		for _, task := range o.tasks {
			tasks = append(tasks, Task{task, o.repositories[task.RepositoryID]})
		}
	}
	slices.SortFunc(tasks, compare)
	return slices.CompactFunc(tasks, func(a, b Task) bool { return a.ID == b.ID })
}

func (l *List) size() (n int) {
	for _, o := range l.organizations {
		n += len(o.tasks)
	}
	return n
}

// change is the only way to write. Since only one goroutine writes, that one may read without it.
func (l *List) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	if !l.loaded && l.organizations != nil {
		l.loaded = true
		for _, o := range l.organizations {
			l.loaded = l.loaded && o.loaded
		}
	}
	// The slack saves a sort at each new task.
	if l.size() > MaxTasks+MaxTasks/10 {
		for _, task := range l.sorted()[MaxTasks:] {
			if o := l.organizations[task.OrganizationID]; o != nil {
				delete(o.tasks, task.ID)
				o.partial = true
			}
		}
	}
	wake.Up(l.changed)
}
