package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/internal/editor"
	"github.com/foundry-agents/foundry/internal/interrupt"
)

// composer is how a run gets a person's message, and what it would lose of that by failing.
type composer struct {
	// edit is --editor.
	edit      bool
	stdinRead bool
	// unsent is a message from stdin, and unsentFile one from the editor, until it has been stored.
	unsent, unsentFile string
}

func (c *cli) editorFlag(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVarP(&c.edit, "editor", "e", false, "write the text in $VISUAL or $EDITOR, starting from the argument if there is one")
	return command
}

// messageHelp says where [cli.message] looks.
func messageHelp(name string) string {
	return fmt.Sprintf(`A %s of "-" is read from stdin. One that is left out is read from a pipe, or on a terminal written in your editor.`, name)
}

// message returns the text of a command's last argument, of which args has one or none.
func (c *cli) message(ctx context.Context, name string, args []string) (text string, err error) {
	switch {
	case len(args) > 0, c.edit:
		return c.optionalMessage(ctx, args)
	case isTerminal(c.Stdin) && isTerminal(c.Stderr):
		return c.compose(ctx, "")
	case isFed(c.Stdin):
		text, err = c.text(ctx, "-")
	}
	if err == nil && text == "" {
		err = exitError{exitUsage, fmt.Errorf("%s is missing; give it as an argument or on stdin, or add --editor", name)}
	}
	return text, err
}

// optionalMessage is [cli.message] for a text that may be left out.
func (c *cli) optionalMessage(ctx context.Context, args []string) (text string, err error) {
	if len(args) > 0 {
		text, err = c.text(ctx, args[0])
	}
	if err == nil && c.edit {
		return c.compose(ctx, text)
	}
	return text, err
}

// compose leaves the editor's file in place until [cli.forgetInput], so that not even a kill loses it.
func (c *cli) compose(ctx context.Context, start string) (string, error) {
	path, err := saveMessage(start)
	if err != nil {
		return "", fmt.Errorf("make a file for the editor: %w", err)
	}
	c.unsent, c.unsentFile = "", path
	own := editor.Editor{Getenv: c.Getenv, Environ: c.Environ, Screen: c.Stderr}
	if isTerminal(c.Stdin) {
		own.Keyboard = c.Stdin
	} else if isTerminal(c.Stderr) {
		if keyboard, err := os.Open("/dev/tty"); err == nil {
			defer keyboard.Close()
			own.Keyboard = keyboard
		}
	}
	c.spinner.stop()
	release := interrupt.Hold(ctx)
	failure := own.Edit(path)
	release()
	data, err := os.ReadFile(path)
	text := strings.TrimRight(string(data), " \t\r\n")
	if err == nil && text == "" {
		c.forgetInput()
		err = errors.New("the text is empty, so nothing was sent")
	}
	if err = cmp.Or(failure, err, ctx.Err()); err != nil {
		return "", err
	}
	return text, checkUTF8(text)
}

func saveMessage(text string) (path string, _ error) {
	file, err := os.CreateTemp("", "foundry-message-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	return file.Name(), errors.Join(err, file.Close())
}

// forgetInput is for a message that has been stored.
func (c *cli) forgetInput() {
	if c.unsentFile != "" {
		// What stays behind is the person's own text, in a folder for such leftovers.
		_ = os.Remove(c.unsentFile)
	}
	c.unsent, c.unsentFile = "", ""
}

// keepInput says where a message is that was not stored, and that the shell's history does not have either.
func (c *cli) keepInput() {
	if strings.TrimSpace(c.unsent) != "" {
		var err error
		if c.unsentFile, err = saveMessage(c.unsent); err != nil {
			c.notef("Your text was:\n%s", c.unsent)
			return
		}
	}
	if c.unsentFile != "" {
		c.notef("Your text is in %s.", c.unsentFile)
	}
}
