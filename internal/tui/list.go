package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

const rowsPerTask = 2

// list is the tasks that match the filter. The selection stays on its task when the order changes.
type list struct {
	view   tasklist.View
	counts contracts.TaskCounts
	words  []string
	shown  []tasklist.Task
	// at is the selected task, top the first on the screen, and capacity how many fit.
	at, top, capacity int
}

func (l *list) show(view tasklist.View) {
	l.view, l.counts = view, contracts.TaskCounts{}
	for _, task := range view.Tasks {
		l.counts.Add(task.Status, 1)
	}
	// Until all are there, it is not known which is the most urgent.
	if view.Loaded {
		l.refresh()
	}
}

func (l *list) narrow(filter string) {
	if words := strings.Fields(strings.ToLower(filter)); !slices.Equal(words, l.words) {
		l.words = words
		l.refresh()
	}
}

func (l *list) refresh() {
	before, had := l.selection()
	if l.shown = l.view.Tasks; len(l.words) > 0 {
		l.shown = slices.DeleteFunc(slices.Clone(l.shown), func(task tasklist.Task) bool { return !l.matches(task) })
	}
	same := func(task tasklist.Task) bool { return had && task.ID == before.ID }
	if at := slices.IndexFunc(l.shown, same); at >= 0 {
		l.at = at
	} else if slices.ContainsFunc(l.view.Tasks, same) {
		l.at = 0
	}
	l.move(0)
}

func (l *list) matches(task tasklist.Task) bool {
	text := strings.ToLower(strings.Join([]string{
		task.Title, task.Branch, task.Repository, string(task.Status), string(tasklist.StateOf(task.Status)), pullNumber(task.PullRequest),
	}, " "))
	return !slices.ContainsFunc(l.words, func(word string) bool {
		return !strings.Contains(text, word) && (!strings.HasPrefix(word, "task_") || !strings.HasPrefix(string(task.ID), word))
	})
}

func (l *list) selection() (tasklist.Task, bool) {
	if len(l.shown) == 0 {
		return tasklist.Task{}, false
	}
	return l.shown[l.at], true
}

func (l *list) move(by int) { l.at = max(min(l.at+by, len(l.shown)-1), 0) }

// resize also scrolls the selection into sight.
func (l *list) resize(height int) {
	l.capacity = max(height/rowsPerTask, 1)
	l.top = max(min(l.top, l.at, len(l.shown)-l.capacity), l.at-l.capacity+1, 0)
}

func (l *list) rows(width int, focused bool) (rows []string) {
	for i, task := range l.shown[l.top:min(l.top+l.capacity, len(l.shown))] {
		state := tasklist.StateOf(task.Status)
		bar, title := " ", normal
		if l.top+i == l.at {
			if bar, title = faint.Render("▌"), bold; focused {
				bar = accent.Render("▌")
			}
		}
		style := stateStyles[state]
		rows = append(rows,
			fit(bar+style.Render(state.Symbol())+" "+title.Render(label(task.Title)), width),
			fit(bar+"  "+style.Render(string(state))+faint.Render(" · "+label(task.Repository+" "+pullNumber(task.PullRequest))), width))
	}
	return rows
}

// position is empty if there is no task.
func (l *list) position() string {
	switch {
	case len(l.shown) == 0:
		return ""
	case l.view.Partial:
		return fmt.Sprintf("%d of %d+", l.at+1, len(l.shown))
	}
	return fmt.Sprintf("%d of %d", l.at+1, len(l.shown))
}

func pullNumber(pull *contracts.PullRequest) string {
	if pull == nil {
		return ""
	}
	return fmt.Sprintf("#%d", pull.Number)
}
