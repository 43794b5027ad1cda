package tui

import (
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/foundry-agents/foundry/contracts"
)

func bind(label, does string, names ...string) key.Binding {
	return key.NewBinding(key.WithKeys(names...), key.WithHelp(label, does))
}

var (
	keyUp       = bind("↑ k", "previous task, or line", "up", "k")
	keyDown     = bind("↓ j", "next task, or line", "down", "j")
	keyFirst    = bind("g home", "first task, or line", "g", "home")
	keyLast     = bind("G end", "last task, or follow the end", "G", "end")
	keyPageUp   = bind("pgup b", "page up", "pgup", "b")
	keyPageDown = bind("pgdn space", "page down", "pgdown", "space")
	keyOpen     = bind("enter →", "go to the transcript", "enter", "right", "l")
	keyBack     = bind("esc ←", "go back; esc clears a filter", "esc", "left", "h")
	keyNext     = bind("]", "next session", "]")
	keyPrevious = bind("[", "previous session", "[")
	keyFilter   = bind("/", "filter the list", "/")
	keyMessage  = bind("m", "write a message", "m")
	keyAnswer   = bind("a", "answer or approve", "a")
	keyNewline  = bind("ctrl+j", "new line in a message", "ctrl+j", "alt+enter", "shift+enter")
	keyStop     = bind("s", "stop the turn", "s")
	keyHelp     = bind("?", "these keys", "?")
	keyQuit     = bind("q ctrl+c", "quit", "q")

	allKeys = []key.Binding{
		keyUp, keyDown, keyFirst, keyLast, keyPageUp, keyPageDown, keyOpen, keyBack, keyNext, keyPrevious,
		keyFilter, keyMessage, keyAnswer, keyNewline, keyStop, keyHelp, keyQuit,
	}
)

func (m *model) press(k tea.KeyPressMsg) tea.Cmd {
	name := k.String()
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case m.focus == onHelp && key.Matches(k, keyUp):
		m.helpTop = max(m.helpTop-1, 0)
	case m.focus == onHelp && key.Matches(k, keyDown):
		m.helpTop = max(min(m.helpTop+1, len(allKeys)-m.bodyHeight()), 0)
	case m.focus == onHelp:
		m.focus = m.pane
	case m.focus == onStop:
		if m.focus = m.pane; name == "y" {
			return m.stop(m.open.session.ID)
		}
	case m.focus == onFilter:
		return m.pressInFilter(k)
	case m.focus == onComposer:
		return m.pressInComposer(k)
	case key.Matches(k, keyQuit):
		return tea.Quit
	case key.Matches(k, keyHelp):
		m.focus, m.helpTop = onHelp, 0
	case key.Matches(k, keyFilter):
		m.focus, m.pane = onFilter, onList
		return m.filter.Focus()
	case name == "esc" && m.focus == onList:
		m.clearFilter()
	case m.open != nil:
		return m.pressOnTask(k)
	}
	return nil
}

func (m *model) pressOnTask(k tea.KeyPressMsg) tea.Cmd {
	switch log := &m.open.log; {
	case key.Matches(k, keyUp):
		m.move(-1)
	case key.Matches(k, keyDown):
		m.move(1)
	case key.Matches(k, keyFirst) && m.focus == onList:
		m.list.move(-len(m.list.shown))
	case key.Matches(k, keyLast) && m.focus == onList:
		m.list.move(len(m.list.shown))
	case key.Matches(k, keyFirst):
		log.toStart()
	case key.Matches(k, keyLast):
		log.toEnd()
	case key.Matches(k, keyPageUp), key.Matches(k, keyPageDown):
		m.page(key.Matches(k, keyPageDown))
	case key.Matches(k, keyOpen):
		m.focus, m.pane = onTranscript, onTranscript
	case key.Matches(k, keyBack):
		m.focus, m.pane = onList, onList
	case key.Matches(k, keyNext):
		return m.switchSession(1)
	case key.Matches(k, keyPrevious):
		return m.switchSession(-1)
	case key.Matches(k, keyMessage), key.Matches(k, keyAnswer):
		return m.compose(key.Matches(k, keyAnswer))
	case key.Matches(k, keyStop) && m.open.inTurn():
		m.focus = onStop
	case key.Matches(k, keyStop):
		m.notice = "No turn is running in this session."
	}
	return nil
}

func (m *model) move(by int) {
	if m.focus == onList {
		m.list.move(by)
	} else {
		m.open.log.scroll(by)
	}
}

// page turns the transcript's, or the list's if that is all there is to see.
func (m *model) page(down bool) {
	direction := -1
	if down {
		direction = 1
	}
	if m.paneWidth() == 0 {
		m.list.move(direction * m.list.capacity)
	} else {
		m.open.log.scroll(direction * max(m.open.log.height-1, 1))
	}
}

func (m *model) pressInFilter(k tea.KeyPressMsg) tea.Cmd {
	switch k.String() {
	case "up":
		m.list.move(-1)
	case "down":
		m.list.move(1)
	case "esc":
		m.clearFilter()
		fallthrough
	case "enter":
		m.filter.Blur()
		m.focus = onList
	default:
		return m.edit(k)
	}
	return nil
}

func (m *model) clearFilter() {
	m.filter.Reset()
	m.list.narrow("")
}

func (m *model) switchSession(by int) tea.Cmd {
	all := m.open.task.Sessions
	if len(all) < 2 {
		m.notice = "The task has no other session."
		return nil
	}
	at := slices.IndexFunc(all, func(s contracts.TaskSession) bool { return s.ID == m.open.session.ID })
	return m.show(m.open.task, m.open.repository, all[(max(at, 0)+by+len(all))%len(all)].ID)
}

func (m *model) stop(session contracts.SessionID) tea.Cmd {
	return func() tea.Msg {
		_, err := m.api.Stop(m.ctx, session)
		return stopped{err}
	}
}

// hints are the keys that are of use now, the most useful first.
func (m *model) hints() (hints []key.Binding) {
	add := func(useful bool, label, does string) {
		if useful {
			hints = append(hints, bind(label, does, label))
		}
	}
	switch m.focus {
	case onHelp:
		add(len(allKeys) > m.bodyHeight(), "↑↓", "scroll")
		add(true, "esc", "close")
	case onComposer:
		add(true, "enter", "send")
		add(true, "esc", "keep for later")
		add(true, "ctrl+j", "new line")
	default:
		open := m.open != nil
		add(open && m.open.session.Question != nil, "a", "answer")
		add(open && m.focus == onList, "enter", "read")
		add(m.focus == onTranscript, "esc", "back")
		add(m.focus == onList && m.filter.Value() != "", "esc", "clear filter")
		add(open, "m", "message")
		add(open && m.open.inTurn(), "s", "stop")
		add(open && len(m.open.task.Sessions) > 1, "[ ]", "session")
		add(m.focus == onTranscript, "↑↓", "scroll")
		add(open && m.focus == onList, "/", "filter")
		add(true, "q", "quit")
	}
	return hints
}
