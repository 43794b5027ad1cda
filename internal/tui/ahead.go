package tui

import tea "charm.land/bubbletea/v2"

// ahead is what a person has typed for a session that has not been read yet. Taken for keys, its letters could answer a question.
type ahead struct {
	answer bool
	typed  []tea.Msg
}

// typeAhead reports whether it has kept a message for later.
func (m *model) typeAhead(msg tea.Msg) bool {
	if m.ahead == nil {
		return false
	}
	switch msg := msg.(type) {
	case tea.PasteMsg:
	case tea.KeyPressMsg:
		if name := msg.String(); name == "esc" || name == "ctrl+c" {
			m.ahead, m.notice = nil, ""
			return name == "esc"
		}
	default:
		return false
	}
	m.ahead.typed = append(m.ahead.typed, msg)
	return true
}

// catchUp puts what was typed in the draft, once there is one. It sends nothing, since the person has not seen the session.
func (m *model) catchUp() tea.Cmd {
	if m.ahead == nil || !m.open.loaded {
		return nil
	}
	early := *m.ahead
	m.ahead, m.notice = nil, ""
	cmd := m.compose(early.answer && m.open.session.Question != nil)
	for _, msg := range early.typed {
		if k, isKey := msg.(tea.KeyPressMsg); !isKey || k.String() != "enter" {
			m.composer.edit(msg)
		}
	}
	return cmd
}
