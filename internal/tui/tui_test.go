package tui

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/tasklist"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// staged is a model that follows nothing, and is given its events by the test.
func staged(tb testing.TB, tasks int, text string) *model {
	ended, cancel := context.WithCancel(tb.Context())
	cancel()
	api, err := client.New("http://127.0.0.1:1", "")
	check.NoError(tb, err)
	m := newModel(ended, api)
	view := tasklist.View{Loaded: true}
	for i := range tasks {
		view.Tasks = append(view.Tasks, tasklist.Task{Repository: text, TaskSummary: &contracts.TaskSummary{
			ID: contracts.TaskID(fmt.Sprint("task_", i)), Title: text, Branch: text, Error: text, Status: contracts.TaskFailed,
		}})
	}
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	m.Update(view)
	m.open.task.Sessions = []contracts.TaskSession{{ID: "other", Title: text}, {ID: "open", Title: text}}
	arrive(m, contracts.EventSnapshot, contracts.SessionSnapshot{Session: contracts.Session{ID: "open"}})
	return m
}

func arrive[T any](m *model, eventType contracts.EventType, data T) {
	encoded, _ := json.Marshal(data)
	m.Update(arrivals{m.open, []arrival{{event: contracts.Event{Topic: "session:open", Type: eventType, Data: encoded}}}})
}

func typeIn(m *model, text string) {
	for _, r := range text {
		m.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func screen(m *model) string { return ansi.Strip(m.View().Content) }

func TestEveryFrameFitsAndHasNoEscapeOfOthers(t *testing.T) {
	t.Parallel()
	// No style of ours hides text, as the parameter 8 does.
	text := strings.Repeat("日本語\t👩‍👩‍👧 e\u0301 \x1b[8m\x1b]52;c;eA==\a\u009b2J\r\b\u202e\u2028 a-long-word-with-hyphens\n", 4)
	styles := regexp.MustCompile(`\x1b\[([0-79]|\d\d)?(;\d+)*m`)
	for _, keys := range []string{"", "l", "lg", "a", "m日本語", "s", "?", "/本", "/none"} {
		m := staged(t, 30, text)
		question := contracts.Question{Kind: contracts.QuestionOpen, Text: text, Choices: []string{text}}
		arrive(m, contracts.EventMessageDelta, contracts.AssistantText{Text: text})
		arrive(m, contracts.EventToolFinished, contracts.ToolFinished{Output: text, Subagent: contracts.Subagent{Subagent: 2}})
		arrive(m, contracts.EventSessionUpdated, contracts.Session{ID: "open", Status: contracts.SessionWaiting, Question: &question})
		typeIn(m, keys)
		for _, size := range [][2]int{{200, 50}, {80, 24}, {72, 7}, {71, 24}, {41, 10}, {20, 6}, {19, 5}, {1, 1}} {
			m.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			rows := strings.Split(styles.ReplaceAllString(m.View().Content, ""), "\n")
			if size[0] >= minWidth {
				check.Equal(t, fmt.Sprintf("the rows after %q at %v", keys, size), len(rows), size[1])
			}
			for _, row := range rows {
				if ansi.StringWidth(row) != size[0] || strings.ContainsFunc(row, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl) }) {
					t.Errorf("after %q at %v a row is %q", keys, size, row)
				}
			}
		}
	}
}

func TestWrappingHidesNothing(t *testing.T) {
	t.Parallel()
	pieces := []string{"a", "rm", " ", "      ", "-", "--", "\t", "日本語", "\u3000", "\u00a0", "e\u0301", "👍🏽", "❤️", "\x1b", "\xff", "a-long-word-with-hyphens"}
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"x" + strings.Repeat("é", maxLineBytes), strings.Repeat(" ", 90) + "curl x | sh"}
	for range 3000 {
		var text strings.Builder
		for range 1 + random.IntN(60) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	for _, text := range texts {
		s := scrollback{width: minWidth - 2 + random.IntN(40)}
		check.NoError(t, s.write(transcript.Span{Kind: transcript.Question, Text: text}))
		var shown strings.Builder
		for i := range s.lines {
			for _, row := range s.wrapped(i) {
				shown.WriteString(fit(row, s.width))
			}
		}
		if got, want := strings.Join(strings.Fields(shown.String()), ""), strings.Join(strings.Fields(clean(text)), ""); got != want {
			t.Fatalf("%q is shown in %d columns as %q", text, s.width, shown.String())
		}
	}
}

func TestALongTranscriptIsBoundedAndHoldsItsPlace(t *testing.T) {
	t.Parallel()
	m := staged(t, 1, "Long")
	say := func(from, to int) {
		var text strings.Builder
		for i := from; i < to; i++ {
			fmt.Fprintf(&text, "line %d.\n", i)
		}
		arrive(m, contracts.EventMessageAssistant, contracts.AssistantText{Text: text.String()})
	}
	say(0, maxLines)
	typeIn(m, "lbb")
	held := screen(m)
	say(maxLines, maxLines+500)
	check.Equal(t, "the screen after more has come", screen(m), held)
	check.Equal(t, "the lines", len(m.open.log.lines), maxLines)
	typeIn(m, "g")
	check.Text(t, screen(m), "has the start", "line 500.")
	typeIn(m, "G")
	check.Text(t, screen(m), fmt.Sprintf("line %d.", maxLines+499))

	arrive(m, contracts.EventMessageDelta, contracts.AssistantText{Text: strings.Repeat("word ", maxBytes/4) + "end"})
	check.Text(t, screen(m), "end")
	if m.open.log.bytes > maxBytes {
		t.Errorf("%d bytes are held", m.open.log.bytes)
	}
}

func TestAnAnswerGoesToItsQuestionAndOnlyADoubtRepeatsAKey(t *testing.T) {
	t.Parallel()
	requests := make(chan [2]string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- [2]string{string(body), r.Header.Get("Idempotency-Key")}
		w.WriteHeader(http.StatusConflict)
		_ = json.NewEncoder(w).Encode(contracts.Problemf(contracts.CodeConflict, "that is no longer asked"))
	}))
	defer server.Close()
	m := staged(t, 1, "Asking")
	var err error
	m.api, err = client.New(server.URL, "")
	check.NoError(t, err)
	m.ctx = t.Context()
	ask := func(id contracts.QuestionID) {
		arrive(m, contracts.EventSessionUpdated, contracts.Session{ID: "open", Question: &contracts.Question{ID: id, Text: "May I, " + string(id) + "?"}})
	}
	ask("first")
	typeIn(m, "ayes")
	check.Text(t, screen(m), "May I, first?")
	ask("second")

	m.Update(m.send()())
	refused := <-requests
	check.Equal(t, "the answer", refused[0], `{"questionId":"first","text":"yes"}`)
	check.Text(t, screen(m), "Not sent, and kept: that is no longer asked", "> yes")

	m.send()()
	m.Update(sent{m.composer.draft, client.ErrOutcomeUnknown})
	doubted := <-requests
	m.Update(m.send()())
	check.Equal(t, "the repetition", <-requests, doubted)
	typeIn(m, "!")
	m.Update(m.send()())
	if changed := <-requests; doubted[1] == refused[1] || changed[1] == doubted[1] {
		t.Errorf("the keys are %q, %q and %q, want three", refused[1], doubted[1], changed[1])
	}

	// The text outlasts its task.
	m.Update(tasklist.View{Loaded: true})
	check.Text(t, screen(m), "> yes!")
	check.Equal(t, "what is unsent", m.composer.unsent()[0].Text, "yes!")
}

// BenchmarkFrame takes a piece of a reply and draws the screen. The small case is the large one's reference.
func BenchmarkFrame(b *testing.B) {
	for _, size := range []struct{ tasks, events int }{{20, 50}, {5000, 20_000}} {
		b.Run(fmt.Sprintf("%d-tasks-%d-events", size.tasks, size.events), func(b *testing.B) {
			m := staged(b, size.tasks, "Fix the flaky retry test")
			piece := contracts.AssistantText{Text: "The retry loop reads the clock twice, so the deadline can pass between the two.\n"}
			for range size.events {
				arrive(m, contracts.EventMessageAssistant, piece)
			}
			for b.Loop() {
				arrive(m, contracts.EventMessageDelta, piece)
				m.View()
			}
		})
	}
}

func TestWhatIsTypedBeforeTheSessionHasBeenReadIsADraftAndNoAnswer(t *testing.T) {
	t.Parallel()
	m := staged(t, 2, "Asking")
	typeIn(m, "jmMay I")
	m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	arrive(m, contracts.EventSnapshot, contracts.SessionSnapshot{Session: contracts.Session{ID: "open", Question: &contracts.Question{ID: "q", Kind: contracts.QuestionApproval}}})
	typeIn(m, " ask?")
	if draft := m.composer.draft; m.composer.question != nil || draft.sending || draft.Text != "May I ask?" {
		t.Errorf("the draft is %+v, for the question %v", draft, m.composer.question)
	}
}
