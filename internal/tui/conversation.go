package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/transcript"
)

const (
	// dwell is how long a task is selected before it is followed, so that a held key opens no connections.
	dwell = 60 * time.Millisecond
	// backlog is how many events may wait for the screen. Beyond it the connection waits.
	backlog = 256
)

// conversation is a task with one of its sessions, kept live.
type conversation struct {
	ctx    context.Context
	cancel context.CancelFunc
	events chan arrival

	task       contracts.Task
	repository string
	session    contracts.Session
	// loaded is set once the session's snapshot has come, and err once nothing more will.
	loaded bool
	err    error

	log     scrollback
	printer transcript.Printer
	// older is the cursor of the page before the log, and fetching is set while that is read.
	older    int64
	fetching bool
}

type arrival struct {
	event contracts.Event
	err   error
}

type arrivals struct {
	of     *conversation
	events []arrival
}

type olderPage struct {
	of     *conversation
	before int64
	page   contracts.TranscriptPage
	err    error
}

// follow takes the session that most needs a person, unless it is given one.
func follow(ctx context.Context, api *client.Client, task contracts.Task, session contracts.SessionID) *conversation {
	c := &conversation{events: make(chan arrival, backlog), task: task, session: contracts.Session{ID: session}}
	c.ctx, c.cancel = context.WithCancel(ctx)
	go c.receive(api, task.ID, session)
	return c
}

// receive runs beside the UI, and shares only the channel with it.
func (c *conversation) receive(api *client.Client, task contracts.TaskID, session contracts.SessionID) {
	stream := api.Stream()
	stream.Patience = 0
	if stream.Subscribe(contracts.TaskTopic(task)); session != "" {
		stream.Subscribe(contracts.SessionTopic(session))
	}
	// A stream gives up on its first connection, which may be tried while the server is away.
	for pause := dwell; ; pause = time.Second {
		select {
		case <-time.After(pause):
		case <-c.ctx.Done():
			return
		}
		for event, err := range stream.Events(c.ctx) {
			if code := contracts.CodeOf(err); err != nil && (code == "" || code == contracts.CodeUnavailable) {
				break
			}
			if session == "" && event.Type == contracts.EventSnapshot {
				if found, _ := contracts.DataOf[contracts.Task](event); len(found.Sessions) > 0 {
					session = mostUrgent(found.Sessions)
					stream.Subscribe(contracts.SessionTopic(session))
				}
			}
			select {
			case c.events <- arrival{event, err}:
			case <-c.ctx.Done():
			}
			if err != nil {
				return
			}
		}
	}
}

func mostUrgent(sessions []contracts.TaskSession) contracts.SessionID {
	for _, status := range []contracts.SessionStatus{contracts.SessionWaiting, contracts.SessionFailed, contracts.SessionRunning, contracts.SessionIdle} {
		if i := slices.IndexFunc(sessions, func(s contracts.TaskSession) bool { return s.Status == status }); i >= 0 {
			return sessions[i].ID
		}
	}
	return sessions[0].ID
}

func (c *conversation) close() {
	if c != nil {
		c.cancel()
	}
}

// next waits for an event, and brings all that are there, for one frame.
func (c *conversation) next() tea.Msg {
	select {
	case first := <-c.events:
		all := arrivals{c, []arrival{first}}
		for range len(c.events) {
			all.events = append(all.events, <-c.events)
		}
		return all
	case <-c.ctx.Done():
		return nil
	}
}

func (c *conversation) take(events []arrival) tea.Cmd {
	for _, a := range events {
		if c.err = a.err; c.err == nil {
			c.err = c.apply(a.event)
		}
		if c.err != nil {
			c.cancel()
			return nil
		}
	}
	return c.next
}

func (c *conversation) apply(event contracts.Event) (err error) {
	switch kind, _ := event.Topic.Split(); {
	case kind == contracts.TopicTask:
		if event.Type == contracts.EventSnapshot || event.Type == contracts.EventTaskUpdated {
			c.task, err = contracts.DataOf[contracts.Task](event)
		}
	case event.Type == contracts.EventSnapshot:
		snapshot, err := contracts.DataOf[contracts.SessionSnapshot](event)
		if err != nil {
			return err
		}
		c.session, c.older, c.loaded = snapshot.Session, snapshot.Older, true
		c.log = scrollback{width: c.log.width, height: c.log.height}
		c.printer = transcript.Printer{Out: c.log.write, Live: true}
		return printAll(&c.printer, snapshot.Items)
	case event.Type == contracts.EventSessionUpdated:
		c.session, err = contracts.DataOf[contracts.Session](event)
	default:
		err = c.printer.Print(event)
	}
	return err
}

func printAll(printer *transcript.Printer, events []contracts.Event) error {
	for _, event := range events {
		if err := printer.Print(event); err != nil {
			return err
		}
	}
	return nil
}

// loadOlder reads the page before the log shortly before it is needed.
func (c *conversation) loadOlder(api *client.Client) tea.Cmd {
	if c == nil || c.older == 0 || c.fetching || c.log.trimmed || !c.log.nearStart() {
		return nil
	}
	c.fetching = true
	session, before := c.session.ID, c.older
	return func() tea.Msg {
		page, err := api.Transcript(c.ctx, session, before)
		if err != nil {
			// The next update asks again.
			time.Sleep(time.Second)
		}
		return olderPage{of: c, before: before, page: page, err: err}
	}
}

// prepend drops a page that no longer adjoins the log.
func (c *conversation) prepend(older olderPage) error {
	if c.fetching = false; older.err != nil || older.before != c.older || c.log.trimmed {
		return older.err
	}
	var earlier scrollback
	err := printAll(&transcript.Printer{Out: earlier.write, Live: true}, older.page.Items)
	c.log.prepend(&earlier)
	c.older = older.page.Older
	return err
}

// showQuestion has the transcript end with the open question, which messages or subagents may have pushed out of sight.
func (c *conversation) showQuestion() {
	if c.log.toEnd(); len(c.log.lines) == 0 || c.log.lines[len(c.log.lines)-1].Kind != transcript.Question {
		c.printer.Ask(*c.session.Question)
	}
}

func (c *conversation) inTurn() bool {
	return c.session.Status.Busy() || c.session.Status == contracts.SessionWaiting
}
