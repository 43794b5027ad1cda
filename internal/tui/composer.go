package tui

import (
	"crypto/rand"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

const composerRows = 5

// Draft is what has been typed for a session. It is kept until the server has taken it.
type Draft struct {
	Session contracts.SessionID
	Text    string
	// InDoubt says that it was sent, and no answer has come.
	InDoubt bool

	sending bool
	// last is the latest attempt, and err why that has failed.
	last attempt
	err  error
}

// attempt is an answer if it has a question, and otherwise a message.
type attempt struct {
	text     string
	question contracts.QuestionID
	key      string
}

type sent struct {
	draft *Draft
	err   error
}

// composer edits one of the drafts.
type composer struct {
	area   textarea.Model
	drafts map[contracts.SessionID]*Draft
	draft  *Draft
	// question is the one that was open when the answer was begun. The answer can go to no other.
	question *contracts.Question
}

func newComposer() composer {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers = "> ", false
	area.DynamicHeight, area.MaxHeight, area.MaxContentHeight, area.MaxWidth = true, composerRows, math.MaxInt32, 0
	area.KeyMap.InsertNewline = keyNewline
	area.SetVirtualCursor(false)
	state := textarea.StyleState{Prompt: accent, Placeholder: faint, Selection: normal.Reverse(true)}
	area.SetStyles(textarea.Styles{Focused: state, Blurred: state})
	return composer{area: area, drafts: map[contracts.SessionID]*Draft{}}
}

func (m *model) compose(answer bool) tea.Cmd {
	c, session := &m.composer, m.open.session
	switch {
	case !m.open.loaded:
		m.ahead, m.notice = &ahead{answer: answer}, "Reading the session; what you type is kept, and Esc goes back."
		return nil
	case answer && session.Question == nil:
		m.notice = "This session has no open question; m writes a message."
		return nil
	case answer:
		c.question = session.Question
		m.open.showQuestion()
	default:
		c.question = nil
	}
	if c.drafts[session.ID] == nil {
		c.drafts[session.ID] = &Draft{Session: session.ID}
	}
	c.draft, c.area.Placeholder = c.drafts[session.ID], placeholder(c.question, session)
	c.area.SetValue(c.draft.Text)
	m.focus = onComposer
	return c.area.Focus()
}

func placeholder(question *contracts.Question, session contracts.Session) string {
	switch {
	case question == nil && session.Question != nil:
		return "read only once the question is answered"
	case question == nil && session.Status.Busy():
		return "steer the running turn"
	case question == nil:
		return "what the agent should do next"
	case question.Kind == contracts.QuestionApproval:
		return "yes, always, no, or what to do instead"
	case question.Kind == contracts.QuestionGate:
		return "yes, what to change, or no to stop"
	case len(question.Choices) > 0:
		return "a choice's number, or any text"
	}
	return "your answer"
}

func (m *model) pressInComposer(k tea.KeyPressMsg) tea.Cmd {
	switch name := k.String(); name {
	case "esc":
		m.focus = m.pane
	case "enter":
		return m.send()
	case "pgup", "pgdown":
		m.page(name == "pgdown")
	default:
		return m.composer.edit(k)
	}
	return nil
}

func (c *composer) edit(msg tea.Msg) (cmd tea.Cmd) {
	if c.draft.sending {
		return nil
	}
	// The text area would make two lines of each that ends in both.
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: strings.ReplaceAll(paste.Content, "\r\n", "\n")}
	}
	c.area, cmd = c.area.Update(msg)
	c.draft.Text = c.area.Value()
	return cmd
}

func (m *model) send() tea.Cmd {
	draft := m.composer.draft
	if draft.sending || strings.TrimSpace(draft.Text) == "" {
		return nil
	}
	// What may have arrived is repeated with its key, and so has its effect once.
	next := attempt{text: draft.Text, key: draft.last.key}
	if question := m.composer.question; question != nil {
		next.question = question.ID
	}
	if !draft.InDoubt || next != draft.last {
		next.key, draft.InDoubt = rand.Text(), false
	}
	draft.last, draft.sending, draft.err = next, true, nil
	return func() tea.Msg {
		var err error
		if ctx := client.WithIdempotencyKey(m.ctx, next.key); next.question == "" {
			_, err = m.api.Send(ctx, draft.Session, next.text)
		} else {
			_, err = m.api.Answer(ctx, draft.Session, contracts.AnswerRequest{QuestionID: next.question, Text: next.text})
		}
		return sent{draft, err}
	}
}

func (m *model) settle(result sent) {
	draft := result.draft
	editing := m.focus == onComposer && m.composer.draft == draft
	// A repetition that reaches nobody leaves the earlier doubt.
	draft.InDoubt = draft.InDoubt || errors.Is(result.err, client.ErrOutcomeUnknown)
	draft.sending, draft.err = false, result.err
	switch {
	case result.err == nil:
		if delete(m.composer.drafts, draft.Session); editing {
			m.focus = m.pane
			m.open.log.toEnd()
		}
	case !editing:
		m.notice = draft.failure()
	}
}

func (d *Draft) failure() string {
	if d.InDoubt {
		return "No answer; sending it again unchanged is safe: " + d.err.Error()
	}
	return "Not sent, and kept: " + d.err.Error()
}

func (c *composer) hasDraft(session contracts.SessionID) bool {
	return c.drafts[session] != nil && strings.TrimSpace(c.drafts[session].Text) != ""
}

func (c *composer) unsent() (drafts []Draft) {
	for _, session := range slices.Sorted(maps.Keys(c.drafts)) {
		if draft := *c.drafts[session]; c.hasDraft(session) {
			draft.InDoubt = draft.InDoubt || draft.sending
			drafts = append(drafts, draft)
		}
	}
	return drafts
}

// rows end with the text area's.
func (c *composer) rows(width int) []string {
	title := accent.Render("Message")
	if c.question != nil {
		title = attention.Render("Answer")
	}
	if c.draft.sending {
		title += faint.Render(", sending…")
	}
	rows := []string{rule(title, width)}
	if c.draft.err != nil {
		rows = append(rows, paragraph(alarm, c.draft.failure(), width, 4)...)
	}
	return append(rows, strings.Split(c.area.View(), "\n")...)
}
