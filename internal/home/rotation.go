package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/foundry-agents/foundry/internal/secret"
)

// nextKeyFile exists from just before a rotation's commit until it replaces the key.
const nextKeyFile = "secret.key.next"

// CheckUsed fails unless a server has run on the folder.
func (d Dir) CheckUsed() error {
	_, err := os.Stat(d.Path(serverLockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no server has run on %s; run this as the server's user, and with its FOUNDRY_HOME", d)
	}
	return err
}

// NextKey returns the key of a rotation that has not been finished, or nil.
func (d Dir) NextKey() (*secret.Key, error) {
	text, err := d.readLine(nextKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	key, err := secret.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", d.Path(nextKeyFile), err)
	}
	return &key, nil
}

// KeepNextKey returns once the key is on disk.
func (d Dir) KeepNextKey(key *secret.Key) error {
	if err := d.writeLine(nextKeyFile, key.Encode(), os.Rename); err != nil {
		return fmt.Errorf("store the new key: %w", err)
	}
	return nil
}

// UseNextKey makes it the one that [Dir.SecretKey] returns.
func (d Dir) UseNextKey() error {
	if err := errors.Join(os.Rename(d.Path(nextKeyFile), d.Path(keyFile)), d.sync()); err != nil {
		return fmt.Errorf("put the new key in place: %w; run this again to finish", err)
	}
	return nil
}

// AdoptKey makes a key the folder's. Backups and databases may still need the one before, so it returns where that is kept, if it was another.
func (d Dir) AdoptKey(key *secret.Key) (former string, _ error) {
	switch text, err := d.readLine(keyFile); {
	case errors.Is(err, fs.ErrNotExist), err == nil && text == key.Encode():
	case err != nil:
		return "", err
	default:
		name := keyFile + ".until-" + time.Now().UTC().Format("20060102-150405.000")
		if former, err = d.Path(name), d.writeLine(name, text, os.Link); err != nil {
			return "", fmt.Errorf("keep the earlier key: %w", err)
		}
	}
	return former, d.writeLine(keyFile, key.Encode(), os.Rename)
}
