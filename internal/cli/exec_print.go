package cli

import (
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// execPrinter sends the turn's last word to stdout, and the rest of its transcript to stderr.
type execPrinter struct {
	cli      *cli
	progress *transcript.Printer
	// reply is what the model has said since it last did something. Only the turn's end shows it to be the answer.
	reply strings.Builder
	// outcome is empty until the turn has ended.
	outcome contracts.TurnOutcome
}

func (c *cli) newExecPrinter() *execPrinter {
	// On one screen the two outputs cannot be told apart, so there replies are shown as they come.
	return &execPrinter{cli: c, progress: &transcript.Printer{Out: c.transcriptTo(c.Stderr), Live: isTerminal(c.Stdout) && isTerminal(c.Stderr)}}
}

func (p *execPrinter) print(event contracts.Event) error {
	var finished contracts.TurnFinished
	if event.Type == contracts.EventTurnFinished {
		var err error
		if finished, err = contracts.DataOf[contracts.TurnFinished](event); err != nil {
			return err
		}
		p.outcome = finished.Outcome
	}
	if p.cli.json {
		return printJSON(p.cli, event)
	}
	t := p.progress
	switch event.Type {
	case contracts.EventMessageUser, contracts.EventQuestionAsked, contracts.EventQuestionAnswered:
		// The person has typed these, or is asked them in person.
		p.release()
		return t.Err()
	case contracts.EventMessageAssistant:
		if !t.Live {
			t.Drop()
			said, err := contracts.DataOf[contracts.AssistantText](event)
			p.reply.WriteString(said.Text)
			return err
		}
	case contracts.EventToolStarted:
		p.release()
	case contracts.EventNotice:
		if notice, _ := contracts.DataOf[contracts.Notice](event); notice.Kind == contracts.NoticeHook {
			p.release()
		}
	case contracts.EventToolFinished:
		result, err := contracts.DataOf[contracts.ToolFinished](event)
		if err != nil {
			return err
		}
		// There is no task to fetch it from.
		result.Blob = ""
		t.Result(result)
		return t.Err()
	case contracts.EventTurnFinished:
		return p.finish(finished)
	}
	return t.Print(event)
}

// release prints as progress a reply that was not the last.
func (p *execPrinter) release() {
	p.progress.Block(transcript.Reply, p.reply.String())
	p.reply.Reset()
}

func (p *execPrinter) finish(turn contracts.TurnFinished) error {
	if turn.Outcome != contracts.TurnCompleted {
		p.release()
	}
	p.progress.Close()
	if answer := p.reply.String(); answer != "" {
		if err := p.cli.printText(answer); err != nil {
			return err
		}
	}
	p.progress.Block(transcript.Note, "["+strings.TrimSuffix(string(turn.Outcome)+"; "+transcript.UsageText(turn.Usage), "; ")+"]")
	return p.progress.Err()
}
