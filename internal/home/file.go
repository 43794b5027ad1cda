package home

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// draftLife is how long a draft may go unwritten before it counts as abandoned.
const draftLife = time.Hour

func draftPrefix(name string) string { return "." + name + ".draft-" }

func (d Dir) readLine(name string) (string, error) {
	content, err := os.ReadFile(d.Path(name))
	return strings.TrimSpace(string(content)), err
}

// ReplaceFile writes a line to a file outside the data folder, as those inside it are written, and makes its folder.
func ReplaceFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Dir(filepath.Dir(path)).writeLine(filepath.Base(path), text, os.Rename)
}

// WriteWhole replaces a file outside the data folder with what write leaves in a draft, as those inside it are written.
func WriteWhole(path string, write func(draft *os.File) error) error {
	dir, name := Dir(filepath.Dir(path)), filepath.Base(path)
	// A process that was killed has left its draft. A folder that cannot be listed may still be written.
	entries, _ := os.ReadDir(string(dir))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix(name)) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			_ = os.Remove(dir.Path(entry.Name()))
		}
	}
	return dir.write(name, write, os.Rename)
}

func (d Dir) writeLine(name, text string, place func(draft, path string) error) error {
	return d.write(name, func(draft *os.File) error {
		_, err := draft.WriteString(text + "\n")
		return err
	}, place)
}

// write makes a file that only this user can read, whole or not at all,
// and returns once it is on disk. place moves the finished draft to its name.
func (d Dir) write(name string, fill func(draft *os.File) error, place func(draft, path string) error) error {
	draft, err := os.CreateTemp(string(d), draftPrefix(name))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()

	if err := errors.Join(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := place(draft.Name(), d.Path(name)); err != nil {
		return err
	}
	return d.sync()
}

func (d Dir) sync() error {
	dir, err := os.Open(string(d))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
