package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

var sessionStates = map[contracts.SessionStatus]tasklist.State{
	contracts.SessionPending: tasklist.Queued, contracts.SessionRunning: tasklist.Running,
	contracts.SessionWaiting: tasklist.Waiting, contracts.SessionFailed: tasklist.Failed,
}

// paneRows are the open task: what it is, its transcript, and what is being written to it. In too little room the first give way.
func (m *model) paneRows(width, height int) []string {
	body := m.open.log.rows()
	switch {
	case m.open.loaded && len(body) == 0:
		body = paragraph(faint, "Nothing has been said yet; m writes a message.", width, 2)
	case !m.open.loaded && m.open.err == nil:
		body = []string{faint.Render("Loading…")}
	}
	body = append(body, make([]string, m.open.log.height)...)[:m.open.log.height]
	rows := slices.Concat(m.paneHead(width), body, m.paneFoot(width))
	return rows[max(len(rows)-height, 0):]
}

func (m *model) paneHead(width int) []string {
	c, task := m.open, m.open.task
	title := bold
	if m.focus == onTranscript {
		title = accent.Bold(true)
	}
	about := []string{c.repository, task.Branch}
	if pull := task.PullRequest; pull != nil {
		about = slices.Insert(about, 1, pullNumber(pull)+" "+string(pull.State))
	}
	rows := []string{
		title.Render(label(task.Title)),
		stateStyles[tasklist.StateOf(task.Status)].Render(label(activity(task.TaskSummary))) + faint.Render(" · "+label(strings.Join(about, " · "))),
	}
	if len(task.Sessions) > 1 {
		rows = append(rows, c.sessionStrip(width))
	}
	if trouble := c.trouble(); trouble != "" {
		rows = append(rows, paragraph(alarm, trouble, width, 3)...)
	}
	var earlier string
	if c.log.trimmed && c.log.nearStart() {
		earlier = faint.Render("`foundry session log` has the start")
	}
	return append(rows, rule(earlier, width))
}

func activity(task contracts.TaskSummary) string {
	state := tasklist.StateOf(task.Status)
	switch {
	case task.Status == contracts.TaskArchived:
		return string(task.Status)
	case task.Step == contracts.StepQueue && task.QueuePlace > 0:
		return fmt.Sprintf("%s (place %d)", state, task.QueuePlace)
	case task.Step != "" && task.Step != contracts.StepAgent && task.Step != contracts.StepQueue:
		return fmt.Sprintf("%s (%s)", state, task.Step)
	}
	return string(state)
}

// trouble is what keeps the task or the transcript from going on.
func (c *conversation) trouble() string {
	switch {
	case c.err != nil:
		return "The transcript cannot be followed: " + c.err.Error()
	case c.task.Step == contracts.StepUpkeep && c.task.Upkeep != nil:
		return c.task.Upkeep.Needs
	}
	return cmp.Or(c.task.Error, c.task.Delay)
}

// sessionStrip begins late enough to hold the open session.
func (c *conversation) sessionStrip(width int) string {
	var strip string
	for _, session := range c.task.Sessions {
		name := ansi.Truncate(label(session.Title), 20, "…")
		if session.Status == contracts.SessionClosed {
			name += " (closed)"
		}
		if session.ID == c.session.ID {
			name = bold.Render("[" + name + "]")
		} else {
			name = faint.Render(name)
		}
		if state, ok := sessionStates[session.Status]; ok {
			name = stateStyles[state].Render(state.Symbol()) + " " + name
		}
		strip += name + "  "
		if over := ansi.StringWidth(strip) - width; session.ID == c.session.ID && over > 0 {
			strip = ansi.TruncateLeft(strip, over+1, "…")
		}
	}
	return strings.TrimRight(strip, " ")
}

func (m *model) paneFoot(width int) (rows []string) {
	session := m.open.session
	if m.open.log.held {
		way := "G"
		if m.focus != onTranscript {
			way = "pgdn"
		}
		rows = append(rows, rule(accent.Render("↓ more below ("+way+")"), width))
	}
	switch {
	case m.focus == onComposer:
		rows = append(rows, m.composer.rows(width)...)
	case session.Question != nil:
		rows = append(rows, rule(attention.Render("Waiting for you: a answers"), width))
	case m.composer.hasDraft(session.ID):
		rows = append(rows, rule(accent.Render("Unsent text: m opens it"), width))
	case session.Status == contracts.SessionWaiting && session.Pairing != nil:
		rows = append(rows, rule(attention.Render("Paired: waiting for a message"), width))
	}
	return rows
}

// rule is a line across, which may have a title.
func rule(title string, width int) string {
	if title != "" {
		title = faint.Render("─ ") + title + " "
	}
	return title + faint.Render(strings.Repeat("─", max(width-ansi.StringWidth(title), 0)))
}
