package acpclient

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"github.com/foundry-agents/foundry/internal/guest/mask"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// pieceInterval is how long the text of a reply is gathered into one update.
	pieceInterval = 50 * time.Millisecond
	// maxPlanSteps keeps a plan within a line.
	maxPlanSteps = 50
)

// voice is what a text is part of.
type voice int

const (
	silence voice = iota
	reply
	thought
)

// journal writes the updates in order, with the secrets hidden.
type journal struct {
	secrets []string

	mu  sync.Mutex
	out *json.Encoder
	// The text of one message passes through masker into gathered. A reply leaves in pieces, and a thought whole.
	// All share the masker, since another update may come in the middle of a secret.
	voice    voice
	message  acp.MessageId
	masker   *mask.Writer
	gathered bytes.Buffer
	due      bool
	// began is the start of the latest reply.
	began string
}

func newJournal(out io.Writer, secrets []string) *journal {
	j := &journal{secrets: secrets, out: json.NewEncoder(out)}
	j.out.SetEscapeHTML(false)
	j.masker = mask.NewWriter(&j.gathered, secrets)
	return j
}

// hide returns a text without the secrets.
func (j *journal) hide(text string) string { return mask.Hider(j.secrets)(text) }

// label returns the start of a text. It hides first, since a cut could leave a part of a secret.
func (j *journal) label(text string) string { return head(j.hide(text), maxLabel) }

func (j *journal) add(update guestapi.AgentUpdate) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fallSilent()
	j.write(update)
}

func (j *journal) plan(entries []acp.PlanEntry) {
	var plan guestapi.AgentPlan
	for _, entry := range entries[:min(len(entries), maxPlanSteps)] {
		plan.Steps = append(plan.Steps, guestapi.AgentStep{Text: j.label(entry.Content), Status: head(string(entry.Status), 100)})
	}
	j.add(guestapi.AgentUpdate{Plan: &plan})
}

// close writes the last update.
func (j *journal) close(end guestapi.AgentEnd) {
	end.Error = head(j.hide(end.Error), guestapi.MaxAgentText)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fallSilent()
	j.write(guestapi.AgentUpdate{End: &end})
	j.out = json.NewEncoder(io.Discard)
}

func (j *journal) say(in voice, id *acp.MessageId, content acp.ContentBlock) {
	if content.Text == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	text := content.Text.Text
	if in != j.voice || id != nil && *id != j.message {
		if text = strings.TrimLeft(text, " \r\n"); text == "" {
			return
		}
		follows := j.voice == reply && in == reply
		if j.fallSilent(); follows {
			j.write(guestapi.AgentUpdate{Break: true})
		}
		if j.voice = in; id != nil {
			j.message = *id
		}
		if in == reply {
			j.began = text
		}
	}
	_, _ = io.WriteString(j.masker, text)
	if in == reply && !j.due {
		j.due = true
		time.AfterFunc(pieceInterval, j.writePiece)
	}
}

// lastReply returns the first piece of the latest reply.
func (j *journal) lastReply() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.began
}

func (j *journal) writePiece() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.due = false; j.voice == reply {
		j.writeGathered()
	}
}

func (j *journal) fallSilent() {
	if j.voice != silence {
		_ = j.masker.Flush()
		j.writeGathered()
		j.voice = silence
	}
}

func (j *journal) writeGathered() {
	defer j.gathered.Reset()
	for rest := j.gathered.String(); rest != ""; {
		text := head(rest, guestapi.MaxAgentText)
		rest = rest[len(text):]
		if j.voice == reply {
			j.write(guestapi.AgentUpdate{Text: text})
		} else {
			j.write(guestapi.AgentUpdate{Thought: text})
		}
	}
}

// write cannot tell anyone of a failure: the output is the guest's, whose end is this program's too.
func (j *journal) write(update guestapi.AgentUpdate) { _ = j.out.Encode(update) }
