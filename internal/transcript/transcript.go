// Package transcript turns a session's events into lines for a person to read.
// None of those lines can drive a terminal.
package transcript

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/plain"
)

// How many lines from each end are shown of a call's output, of reasoning, and of a message that no person has written.
const (
	outputLines    = 6
	reasoningLines = 2
	causedLines    = 20
)

// Kind says what a [Span] is part of.
type Kind int

// The kinds of span.
const (
	// Reply is the agent's own text.
	Reply Kind = iota
	// Person is a message or an answer.
	Person
	// Detail is a call's output, reasoning, or a message that Foundry has written.
	Detail
	Call
	Plan
	Question
	Heading
	// Note is a remark of Foundry's, and Failure one that tells of a failed turn.
	Note
	Failure
)

// Span is a line with its newline, or a piece of a reply's line.
type Span struct {
	Kind Kind
	// Margin comes before the text, and tells who is speaking.
	Margin, Text string
}

// To returns a [Printer.Out] that writes plain text.
func To(w io.Writer) func(Span) error {
	return func(span Span) error {
		_, err := io.WriteString(w, span.Margin+span.Text)
		return err
	}
}

// Printer prints one session's events, which it must be given in order.
type Printer struct {
	// Out is not called again once it has failed.
	Out func(Span) error
	// Live prints a reply as it streams. Otherwise only whole replies are shown, and what a stop left of one.
	Live bool

	// streamed is the reply so far.
	streamed strings.Builder
	// queued has the messages that the agent has not read, and quiet the open calls that other events show.
	queued map[contracts.MessageID]contracts.UserMessage
	quiet  map[string]bool
	// justSent is a message after which nothing has been printed.
	justSent contracts.MessageID
	// asked is the latest question, and stage the one whose heading is open.
	asked   *contracts.Question
	stage   string
	midLine bool
	err     error
}

// Print passes over an event that is no part of a transcript.
func (t *Printer) Print(event contracts.Event) error {
	if t.queued == nil {
		t.queued, t.quiet = map[contracts.MessageID]contracts.UserMessage{}, map[string]bool{}
	}
	switch event.Type {
	case contracts.EventMessageUser:
		return decoded(t, event, t.message)
	case contracts.EventMessagesRead:
		return decoded(t, event, t.read)
	case contracts.EventMessageWithdrawn:
		return decoded(t, event, func(m contracts.MessageWithdrawn) {
			t.block(Note, "", "[withdrawn: "+cmp.Or(plain.FirstWords(t.queued[m.ID].Text), string(m.ID))+"]")
			delete(t.queued, m.ID)
		})
	case contracts.EventMessageReasoning:
		return decoded(t, event, func(thought contracts.AssistantText) {
			t.block(Detail, "~ ", plain.Abridged(thought.Text, reasoningLines))
		})
	case contracts.EventMessageDelta:
		return decoded(t, event, t.delta)
	case contracts.EventMessageAssistant:
		return decoded(t, event, t.reply)
	case contracts.EventMessageReset:
		return decoded(t, event, func(m contracts.MessageReset) {
			t.streamed.Reset()
			t.block(Note, "", "[starting over: "+m.Reason+"]")
		})
	case contracts.EventToolStarted:
		return decoded(t, event, t.call)
	case contracts.EventToolFinished:
		return decoded(t, event, t.Result)
	case contracts.EventPlanUpdated:
		return decoded(t, event, func(plan contracts.Plan) { t.block(Plan, "", PlanText(plan)) })
	case contracts.EventQuestionAsked:
		return decoded(t, event, t.Ask)
	case contracts.EventQuestionAnswered:
		return decoded(t, event, func(answer contracts.Answer) { t.block(Person, "> ", AnswerText(t.asked, answer)) })
	case contracts.EventQuestionDropped:
		return decoded(t, event, func(contracts.QuestionDropped) { t.block(Note, "", "[the question is no longer open]") })
	case contracts.EventNotice:
		return decoded(t, event, func(notice contracts.Notice) { t.block(Note, "", "["+notice.Text+"]") })
	case contracts.EventTurnStarted:
		return decoded(t, event, func(turn contracts.TurnStarted) { t.heading(turn.Stage) })
	case contracts.EventTurnFinished:
		return decoded(t, event, t.turnEnd)
	default:
		return nil
	}
}

func decoded[T any](t *Printer, event contracts.Event, show func(T)) error {
	data, err := contracts.DataOf[T](event)
	if err == nil {
		show(data)
	}
	return cmp.Or(err, t.err)
}

func (t *Printer) message(m contracts.UserMessage) {
	t.queued[m.ID] = m
	switch {
	case m.Stage != "":
		t.heading(m.Stage)
		t.block(Detail, "| ", plain.Abridged(m.Text, causedLines))
	case m.Cause == nil:
		t.block(Person, "> ", m.Text)
	default:
		t.block(Note, "", "[from GitHub: "+CauseText(*m.Cause)+"]")
		t.block(Detail, "| ", plain.Abridged(m.Text, causedLines))
	}
	if m.Mode == contracts.SendFollowUp {
		t.block(Note, "  ", "[a follow-up: "+string(m.ID)+"]")
	}
	t.justSent = m.ID
}

// read repeats the start of a follow-up that has had to wait.
func (t *Printer) read(read contracts.MessagesRead) {
	for _, id := range read.IDs {
		if m := t.queued[id]; m.Mode == contracts.SendFollowUp && id != t.justSent {
			t.block(Note, "", "[now reading: "+plain.FirstWords(m.Text)+"]")
		}
		delete(t.queued, id)
	}
}

// Ask prints a question.
func (t *Printer) Ask(q contracts.Question) {
	t.asked = &q
	t.block(Question, Margin(q.Subagent)+"? ", QuestionText(q))
}

// heading opens a stage, at its prompt or at its turn, whichever comes first.
func (t *Printer) heading(stage string) {
	if stage != "" && stage != t.stage {
		t.block(Heading, "", "== "+stage+" ==")
	}
	t.stage = stage
}

// CauseText is one line, so that what somebody has written on GitHub cannot pass for a line of Foundry's own.
func CauseText(cause contracts.Cause) string { return plain.OneLine(cause.Summary + " " + cause.URL) }

func (t *Printer) turnEnd(turn contracts.TurnFinished) {
	t.Close()
	t.stage = ""
	kind := Note
	if turn.Outcome == contracts.TurnFailed {
		kind = Failure
	}
	t.block(kind, "", strings.TrimSuffix(fmt.Sprintf("[turn %d %s] %s", turn.Turn, turn.Outcome, turn.Error), " "))
	if used := UsageText(turn.Usage); used != "" {
		t.block(Note, "", "["+used+"]")
	}
	t.write(Span{Text: "\n"})
}

func (t *Printer) delta(piece contracts.AssistantText) {
	t.streamed.WriteString(piece.Text)
	if t.Live {
		t.say(piece.Text)
	}
}

func (t *Printer) reply(whole contracts.AssistantText) {
	if t.Live {
		whole.Text = strings.TrimPrefix(whole.Text, t.streamed.String())
	}
	t.streamed.Reset()
	t.say(whole.Text)
	t.endLine()
}

// Close shows a reply that has not come to its end.
func (t *Printer) Close() { t.reply(contracts.AssistantText{Text: t.streamed.String()}) }

// Drop forgets the pieces of a reply that the caller shows in another way.
func (t *Printer) Drop() { t.streamed.Reset() }

// Block prints lines of the caller's own.
func (t *Printer) Block(kind Kind, text string) { t.block(kind, "", text) }

// Err is why printing has ended, if it has.
func (t *Printer) Err() error { return t.err }

func (t *Printer) say(text string) {
	for line := range strings.Lines(text) {
		t.write(Span{Text: line})
	}
}

func (t *Printer) block(kind Kind, prefix, text string) {
	t.endLine()
	for line := range strings.Lines(text) {
		t.write(Span{Kind: kind, Margin: prefix, Text: line})
	}
	t.endLine()
}

func (t *Printer) endLine() {
	if t.midLine {
		t.write(Span{Text: "\n"})
	}
}

func (t *Printer) write(span Span) {
	if t.err == nil {
		t.midLine, t.justSent = !strings.HasSuffix(span.Text, "\n"), ""
		span.Text = plain.Printable(span.Text)
		t.err = t.Out(span)
	}
}
