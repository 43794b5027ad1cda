// Package solo runs one turn of the agent in a folder of this machine, with no
// server, database or sandbox. It is what a session is on a server: it keeps the
// record and the log, and brings the agent's questions to a person.
//
// Each step is saved, if there is a file to save it to, before it is shown or
// acted on. So a run that is killed can be resumed, and repeats no tool.
package solo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/integrations/sandbox/host"
	"github.com/foundry-agents/foundry/internal/agent"
)

// ErrNobody is what [Turn.Ask] returns if there is nobody to answer.
var ErrNobody = errors.New("nobody is there")

// What the model reads in place of an answer.
const (
	nobodyAnswers  = "nobody is there; decide for yourself"
	nobodyApproves = "nobody is there to approve it, now or later in this run; do what you can without it, and say what is left"
)

// Turn is what to do, and where.
type Turn struct {
	Dir string
	// Environ is the person's own, with its credentials. Withhold and Pass are those of [host.Filter].
	Environ, Withhold, Pass []string

	Models *model.Router
	// Routes are those of the resumed record if they are empty, or else the router's.
	Routes      model.Routes
	Limits      agent.Limits
	Permissions contracts.Permissions
	// Trust lets the folder's hooks and MCP servers run.
	Trust bool

	// Prompt may be empty if the resumed record ends in the middle of a turn.
	Prompt      string
	Attachments []Attachment
	Resume      *contracts.SessionRecord
	// RecordFile, if set, is where the record is kept up to date.
	RecordFile string

	// Show gets each event, one at a time. An error stops the agent.
	Show func(contracts.Event) error
	// Ask returns a person's answer, as the text of a [contracts.AnswerRequest].
	Ask func(context.Context, contracts.Question) (string, error)
}

// Attachment is a file that goes with the prompt.
type Attachment struct {
	Name    string
	Content []byte
}

// Run returns once the turn has ended, and every command with it. If ctx ends first, that stops the turn.
func (t Turn) Run(ctx context.Context) (err error) {
	j, err := t.journal(ctx)
	if err != nil {
		return err
	}
	repository, skipped, err := t.repository()
	if err != nil {
		return err
	}
	environ, withheld := host.Filter{Withhold: t.Withhold, Pass: t.Pass}.Apply(t.Environ)
	skipped = append(skipped, withheldFrom(repository.MCP, withheld)...)
	f, err := openFolder(ctx, host.Config{Dir: t.Dir, Environ: environ})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.close(context.WithoutCancel(ctx))) }()

	a := &agent.Agent{
		Models: t.Models, Routes: j.routes, Sandbox: f.Sandbox, Sink: j, Store: j.values, Name: f.name, Role: agent.Local,
		Situation: situation(f.path, withheld), Permissions: t.Permissions, Repository: repository, Limits: t.Limits, Since: len(j.record),
	}
	if err := t.begin(ctx, j, skipped); err != nil {
		return err
	}
	return t.finish(ctx, j, a, t.converse(ctx, j, a))
}

// journal has the resumed record, if any, and the routes, which it has checked.
func (t Turn) journal(ctx context.Context) (j *journal, err error) {
	j = &journal{file: t.RecordFile, show: t.Show, values: &values{}, routes: t.Routes}
	if t.Resume != nil {
		if j.record, err = agent.Import(ctx, *t.Resume, j.values); err != nil {
			return nil, err
		}
		j.seq = t.Resume.Seq
	}
	if strings.TrimSpace(t.Prompt) == "" && !j.record.Unfinished() {
		return nil, errors.New("the prompt is empty, and there is no unfinished turn to go on with; say what the agent should do")
	}
	recorded := len(t.Routes) == 0 && t.Resume != nil && t.Resume.Model != ""
	if recorded {
		j.routes, err = model.ParseRoutes(t.Resume.Model)
	}
	if err = cmp.Or(err, t.Models.Check(j.routes)); err != nil && recorded {
		return nil, fmt.Errorf("the record's model cannot be used here, so choose another with --model: %w", err)
	}
	if len(j.routes) == 0 {
		j.routes = t.Models.Defaults()
	}
	return j, err
}

func (t Turn) begin(ctx context.Context, j *journal, skipped []string) error {
	var (
		entries []agent.Entry
		events  []agent.Event
	)
	if t.Resume != nil {
		resumed := agent.Resumed()
		entries, events = append(entries, agent.NoteEntry(agent.NoteNotice, resumed.Text)), append(events, agent.NewEvent(contracts.EventNotice, resumed))
	}
	for _, text := range skipped {
		events = append(events, agent.Notice(contracts.NoticeSkipped, text))
	}
	started := agent.NewEvent(contracts.EventTurnStarted, contracts.TurnStarted{Turn: 1})
	if strings.TrimSpace(t.Prompt) == "" {
		return j.append(ctx, entries, append(events, started)...)
	}
	said, err := t.say(ctx, j.values)
	if err != nil {
		return err
	}
	id := contracts.MessageID(fmt.Sprintf("msg_%d", len(j.record)))
	return j.append(ctx, append(entries, said.Entry), append(events,
		agent.NewEvent(contracts.EventMessageUser, contracts.UserMessage{ID: id, Text: said.Entry.Message.Text, Blob: said.Whole, Mode: contracts.SendSteer}),
		started, agent.NewEvent(contracts.EventMessagesRead, contracts.MessagesRead{IDs: []contracts.MessageID{id}}))...)
}

// converse runs the agent to the end of its turn, and has its questions answered.
func (t Turn) converse(ctx context.Context, j *journal, a *agent.Agent) error {
	for {
		a.Record = j.entries()
		if err := a.Run(ctx); !errors.Is(err, agent.ErrWaiting) {
			return err
		}
		question := j.record.OpenQuestion()
		text, err := t.Ask(ctx, *question)
		switch {
		case errors.Is(err, ErrNobody) && question.Kind == contracts.QuestionApproval:
			text = nobodyApproves
		case errors.Is(err, ErrNobody):
			text = nobodyAnswers
		case err != nil:
			return err
		}
		entry, answered := agent.Answer(*question, text, contracts.Author{})
		if err := j.append(ctx, []agent.Entry{entry}, answered); err != nil {
			return err
		}
	}
}

// finish ends the turn, after closing the calls of one that has not completed. It returns why it has not.
func (t Turn) finish(ctx context.Context, j *journal, a *agent.Agent, cause error) error {
	finished := contracts.TurnFinished{Turn: 1, Outcome: contracts.TurnCompleted}
	var err error
	if cause != nil {
		if finished.Outcome = contracts.TurnStopped; ctx.Err() == nil {
			finished.Outcome, finished.Error = contracts.TurnFailed, cause.Error()
		}
		a.Record = j.entries()
		err = a.Halt(context.WithoutCancel(ctx))
	}
	finished.Usage = j.entries()[a.Since:].Spent().Usage()
	return cmp.Or(cause, err, j.append(ctx, nil, agent.NewEvent(contracts.EventTurnFinished, finished)))
}
