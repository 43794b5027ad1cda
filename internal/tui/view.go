package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/internal/tasklist"
)

const (
	// Below splitWidth the list and the transcript take turns.
	splitWidth = 72
	// frameRows are the header, the line under it, and the footer.
	frameRows           = 3
	minWidth, minHeight = 20, 6
)

const noTasks = `No tasks yet. Start one in another terminal:

  foundry repo add OWNER/NAME
  foundry task create --repo OWNER/NAME "Fix the flaky test"

It appears here at once.`

func (m *model) bodyHeight() int { return max(m.height-frameRows, 1) }

// listWidth and paneWidth are zero for what is not shown.
func (m *model) listWidth() int {
	switch {
	case m.open == nil:
		return m.width
	case m.width >= splitWidth:
		return min(max(m.width*3/8, 28), 52)
	case m.pane == onTranscript || m.focus == onComposer:
		return 0
	}
	return m.width
}

// paneWidth leaves out the divider and a column on each side.
func (m *model) paneWidth() int {
	if list := m.listWidth(); list > 0 {
		return max(m.width-list-3, 0)
	}
	return max(m.width-2, 0)
}

// arrange gives each part its size.
func (m *model) arrange() {
	m.list.resize(m.bodyHeight())
	m.filter.SetWidth(max(m.width-5, 1))
	if width := m.paneWidth(); m.open != nil && width > 0 {
		if m.focus == onComposer {
			m.composer.area.SetWidth(width)
		}
		m.open.log.width = width
		m.open.log.height = max(m.bodyHeight()-len(m.paneHead(width))-len(m.paneFoot(width)), 1)
	}
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.width < minWidth || m.height < minHeight {
		view.Content = fit("Too small", m.width)
		return view
	}
	body, divider := m.body()
	line := strings.Repeat("─", m.width)
	if divider > 0 {
		line = strings.Repeat("─", divider) + "┬" + strings.Repeat("─", m.width-divider-1)
	}
	rows := slices.Concat([]string{m.header(), faint.Render(line)}, append(body, make([]string, m.bodyHeight())...)[:m.bodyHeight()], []string{m.footer()})
	for i, row := range rows {
		rows[i] = fit(row, m.width)
	}
	view.Content, view.Cursor = strings.Join(rows, "\n"), m.cursor()
	return view
}

func (m *model) cursor() (cursor *tea.Cursor) {
	switch m.focus {
	case onFilter:
		if cursor = m.filter.Cursor(); cursor != nil {
			cursor.Y = m.height - 1
		}
	case onComposer:
		if cursor = m.composer.area.Cursor(); cursor != nil {
			cursor.X += m.width - m.paneWidth() - 1
			cursor.Y = max(cursor.Y+m.height-1-m.composer.area.Height(), 0)
		}
	}
	return cursor
}

func (m *model) header() string {
	left, right := " "+bold.Render("Foundry")+"  ", faint.Render(" "+m.list.position()+" ")
	if m.list.view.Loaded {
		parts := strings.Split(tasklist.Line(m.list.counts), " · ")
		for i, part := range parts {
			_, state, _ := strings.Cut(part, " ")
			parts[i] = stateStyles[tasklist.State(state)].Render(part)
		}
		// What needs a person is last in the line, and must not be cut off.
		counts := strings.Join(parts, faint.Render(" · "))
		if ansi.StringWidth(left+counts+right) > m.width {
			left = " "
		}
		left += counts
	}
	if filter := label(m.filter.Value()); filter != "" && m.focus != onFilter {
		right = accent.Render(" /"+ansi.Truncate(filter, m.width/4, "…")) + right
	}
	if m.list.view.Offline {
		right = alarm.Reverse(true).Render(" offline, retrying ")
	}
	return between(left, right, m.width)
}

// body also returns the column of the divider, or zero.
func (m *model) body() (rows []string, divider int) {
	say := func(text string) []string {
		return indented(append([]string{""}, wrap(text, m.width-2)...))
	}
	list, pane := m.listWidth(), m.paneWidth()
	switch {
	case m.focus == onHelp:
		return m.helpRows(), 0
	case !m.list.view.Loaded:
		return say("Connecting…"), 0
	case m.open == nil && len(m.list.view.Tasks) == 0:
		return say(noTasks), 0
	case m.open == nil:
		return say("No task matches; esc clears the filter."), 0
	case pane == 0:
		return m.list.rows(list, true), 0
	case list == 0:
		return indented(m.paneRows(pane, m.bodyHeight())), 0
	}
	tasks := append(m.list.rows(list-1, m.focus == onList || m.focus == onFilter), make([]string, m.bodyHeight())...)
	rows = m.paneRows(pane, m.bodyHeight())
	for i, row := range rows {
		rows[i] = fit(tasks[i], list) + faint.Render("│") + " " + fit(row, pane)
	}
	return rows, list
}

func indented(rows []string) []string {
	for i, row := range rows {
		rows[i] = " " + row
	}
	return rows
}

func (m *model) helpRows() (rows []string) {
	for _, binding := range allKeys[m.helpTop:] {
		rows = append(rows, " "+accent.Render(fit(binding.Help().Key, 11))+binding.Help().Desc)
	}
	return rows
}

func (m *model) footer() string {
	switch {
	case m.focus == onFilter:
		return m.filter.View()
	case m.focus == onStop:
		return " " + attention.Render("Stop this turn? y/n")
	case m.notice != "":
		return " " + attention.Render(label(m.notice))
	}
	var left, right string
	if m.focus == onList || m.focus == onTranscript {
		right = "? " + faint.Render("keys") + " "
	}
	for _, hint := range m.hints() {
		if more := left + " " + hint.Help().Key + " " + faint.Render(hint.Help().Desc) + " "; ansi.StringWidth(more+right) <= m.width {
			left = more
		}
	}
	return between(left, right, m.width)
}
