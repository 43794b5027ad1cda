package home

import (
	"os"
	"path/filepath"
)

// IsHeld reports whether a process has [Dir.Lock].
func (d Dir) IsHeld() bool {
	held, _ := d.locked()
	return held
}

// Nearest returns the folder, or while that does not exist, the nearest thing above it that does.
func (d Dir) Nearest() string {
	path := string(d)
	for path != filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// Passage is [Dir.Nearest] without a folder that [Dir.Lock] would yet open to the users of the database and the sandboxes.
func (d Dir) Passage() string {
	if entries, err := os.ReadDir(string(d)); err == nil && len(entries) == 0 && os.Geteuid() == 0 {
		return filepath.Dir(string(d))
	}
	return d.Nearest()
}

// HasSecretKey reports whether [Dir.SecretKey] would find a file, rather than make one.
func (d Dir) HasSecretKey() bool {
	_, err := os.Stat(d.Path(keyFile))
	return err == nil
}
