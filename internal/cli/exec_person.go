package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/plain"
	"github.com/foundry-agents/foundry/internal/solo"
	"github.com/foundry-agents/foundry/internal/transcript"
)

// person is whoever sits at the terminal of `foundry exec`.
type person struct {
	cli *cli
	// keyboard is nil if there is nobody.
	keyboard *os.File
	hinted   bool
}

// newPerson turns to the terminal itself if stdin has been used up by the prompt or an attachment.
func (c *cli) newPerson(stdinUsed bool) *person {
	p := &person{cli: c}
	switch {
	case !isTerminal(c.Stderr):
	case isTerminal(c.Stdin):
		p.keyboard, _ = c.Stdin.(*os.File)
	case stdinUsed:
		p.keyboard, _ = os.Open("/dev/tty")
	}
	return p
}

func (p *person) leave() {
	if p.keyboard != nil && p.keyboard != p.cli.Stdin {
		_ = p.keyboard.Close()
	}
}

func (p *person) ask(ctx context.Context, q contracts.Question) (string, error) {
	approval := q.Kind == contracts.QuestionApproval
	if p.keyboard != nil {
		// Keys that were pressed before the question was shown are no answer to it.
		discardInput(p.keyboard)
	}
	p.cli.notef("%s? %s", transcript.Margin(q.Subagent), transcript.QuestionText(q))
	prompt := "Your answer: "
	if approval {
		prompt = fmt.Sprintf("[y]es, [a]lways for %s, [n]o, or say what to do instead: ", plain.Visible(q.Tool))
	}
	for p.keyboard != nil {
		fmt.Fprint(p.cli.Stderr, prompt)
		switch answer, err := p.readLine(ctx); {
		case approval && errors.Is(err, io.EOF):
			// Ctrl-D denies this call alone: the person is still there for the next.
			return string(contracts.DecisionNo), nil
		case err != nil:
			return "", cmp.Or(ctx.Err(), solo.ErrNobody)
		case answer != "":
			return answer, nil
		}
	}
	if approval && !p.hinted {
		p.hinted = true
		p.cli.notef("Denied, as there is no terminal to ask at. Run this at one, or allow everything with --permissions full.")
	}
	return "", solo.ErrNobody
}

// readLine leaves its read behind if ctx ends, since nothing can interrupt one and the program is about to exit.
func (p *person) readLine(ctx context.Context) (string, error) {
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = bufio.NewReader(p.keyboard).ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		if err == nil {
			return strings.TrimSpace(line), nil
		}
		// That is Ctrl-D, or a terminal that has hung up.
		fmt.Fprintln(p.cli.Stderr)
		return "", err
	case <-ctx.Done():
		fmt.Fprintln(p.cli.Stderr)
		return "", ctx.Err()
	}
}
