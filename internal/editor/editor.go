// Package editor has the person at this machine change a file.
package editor

import (
	"cmp"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// Editor is the person's own, with the terminal that it runs on.
type Editor struct {
	Getenv  func(string) string
	Environ []string
	// Keyboard is nil if there is none, which an editor with its own window does not need.
	Keyboard io.Reader
	Screen   io.Writer
}

// Edit runs the command line in VISUAL or EDITOR, or else vi, and waits for it.
// Nothing cancels it, since an editor that is killed loses what was typed.
func (e Editor) Edit(path string) error {
	line := cmp.Or(strings.TrimSpace(e.Getenv("VISUAL")), strings.TrimSpace(e.Getenv("EDITOR")), "vi")
	// As for git, the variable is a piece of a shell's command line, such as "code --wait".
	// The trap keeps that shell alive through a Ctrl-C that the editor takes for a key.
	command := exec.Command("/bin/sh", "-c", "trap : INT; "+line+` "$@"`, "editor", path)
	command.Env, command.Stdin, command.Stdout, command.Stderr = e.Environ, e.Keyboard, e.Screen, e.Screen
	if err := command.Run(); err != nil {
		return fmt.Errorf("the editor %q has failed (%w); VISUAL or EDITOR chooses another", line, err)
	}
	return nil
}
