// Package tui is `foundry tui`: the live list of tasks, and beside it the transcript of one.
//
// Only the rows on the screen are wrapped and drawn, so a frame costs the same however long the list or
// the transcript is. Text from the server reaches the screen only through [clean].
package tui

import (
	"cmp"
	"context"
	"io"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/tasklist"
)

// listInterval is the least time between two views of the list.
const listInterval = 100 * time.Millisecond

// Terminal is where the UI runs.
type Terminal struct {
	In      io.Reader
	Out     io.Writer
	Environ []string
}

// Run lasts until the person quits, ctx ends or the token is refused. In each case it returns what was typed and not sent.
func Run(ctx context.Context, api *client.Client, terminal Terminal) ([]Draft, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	m := newModel(ctx, api)
	go func() { end(m.source.Follow(ctx, api)) }()
	_, err := tea.NewProgram(m, tea.WithoutSignalHandler(),
		tea.WithInput(terminal.In), tea.WithOutput(terminal.Out), tea.WithEnvironment(terminal.Environ)).Run()
	return m.composer.unsent(), cmp.Or(context.Cause(ctx), err)
}

// focus is what the keys go to.
type focus int

const (
	onList focus = iota
	onTranscript
	onFilter
	onComposer
	onStop
	onHelp
)

type model struct {
	ctx    context.Context
	api    *client.Client
	source *tasklist.List

	width, height int
	focus         focus
	// pane is onList or onTranscript: where the focus returns to, and what a narrow terminal shows.
	pane focus

	list     list
	filter   textinput.Model
	composer composer
	// ahead is nil unless the composer waits for the open session.
	ahead *ahead
	// open is nil while no task is selected.
	open *conversation
	// helpTop is the first of the keys that the help shows.
	helpTop int
	// notice takes the place of the key help until the next key.
	notice string
}

// stopped is the answer to a request to stop.
type stopped struct{ err error }

func newModel(ctx context.Context, api *client.Client) *model {
	filter := textinput.New()
	filter.Prompt, filter.Placeholder = " / ", "title, branch, repository or status"
	filter.SetVirtualCursor(false)
	state := textinput.StyleState{Prompt: accent, Placeholder: faint}
	filter.SetStyles(textinput.Styles{Focused: state, Blurred: state})
	return &model{ctx: ctx, api: api, source: tasklist.New(), filter: filter, composer: newComposer()}
}

func (m *model) Init() tea.Cmd { return m.nextView }

func (m *model) nextView() tea.Msg {
	view, err := m.source.Next(m.ctx)
	if err != nil {
		return tea.Quit()
	}
	return view
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.typeAhead(msg) {
		return m, nil
	}
	cmd := tea.Batch(m.take(msg), m.catchUp())
	opening := m.openSelected()
	m.arrange()
	return m, tea.Batch(cmd, opening, m.open.loadOlder(m.api))
}

func (m *model) take(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		m.notice = ""
		return m.press(msg)
	case tasklist.View:
		m.list.show(msg)
		return tea.Tick(listInterval, func(time.Time) tea.Msg { return m.nextView() })
	case arrivals:
		if msg.of == m.open {
			return m.open.take(msg.events)
		}
	case olderPage:
		if msg.of != m.open {
			break
		}
		if err := m.open.prepend(msg); err != nil {
			m.notice = "Earlier lines cannot be read: " + err.Error()
		}
	case sent:
		m.settle(msg)
	case stopped:
		if msg.err != nil {
			m.notice = "Not stopped: " + msg.err.Error()
		}
	default:
		return m.edit(msg)
	}
	return nil
}

// edit hands a key or a paste to the field that has the focus.
func (m *model) edit(msg tea.Msg) (cmd tea.Cmd) {
	switch m.focus {
	case onFilter:
		m.filter, cmd = m.filter.Update(msg)
		m.list.narrow(m.filter.Value())
	case onComposer:
		cmd = m.composer.edit(msg)
	}
	return cmd
}

// openSelected leaves a conversation open while a person writes to it or decides to stop it, even if its task has left the list.
func (m *model) openSelected() tea.Cmd {
	task, ok := m.list.selection()
	switch {
	case m.focus == onComposer || m.focus == onStop || m.ahead != nil:
	case !ok:
		m.open.close()
		if m.open, m.pane = nil, onList; m.focus == onTranscript {
			m.focus = onList
		}
	case m.open == nil || m.open.task.ID != task.ID:
		return m.show(contracts.Task{TaskSummary: *task.TaskSummary}, task.Repository, "")
	}
	return nil
}

func (m *model) show(task contracts.Task, repository string, session contracts.SessionID) tea.Cmd {
	m.open.close()
	m.open = follow(m.ctx, m.api, task, session)
	m.open.repository = repository
	return m.open.next
}
