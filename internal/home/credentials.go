package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/foundry-agents/foundry/internal/secret"
)

const (
	keyFile   = "secret.key"
	tokenFile = "token"
)

// SecretKey returns the key in secret.key, which the first call creates. A
// damaged file is an error and is never replaced, since stored data depends on it.
func (d Dir) SecretKey() (secret.Key, error) {
	text, err := d.readOrCreate(keyFile, func() string { return secret.NewKey().Encode() })
	if err != nil {
		return secret.Key{}, fmt.Errorf("load the secret key: %w", err)
	}
	key, err := secret.ParseKey(text)
	if err != nil {
		return secret.Key{}, fmt.Errorf("%s is damaged, and should be restored from a backup: %w", d.Path(keyFile), err)
	}
	return key, nil
}

// OwnerToken returns the token of the server's owner. If the folder has none,
// it stores the one that generate returns.
func (d Dir) OwnerToken(generate func() string) (string, error) {
	token, err := d.readOrCreate(tokenFile, generate)
	if err != nil {
		return "", fmt.Errorf("load the owner's token: %w", err)
	}
	if token == "" {
		return "", fmt.Errorf("%s is empty; delete it, and the next start makes a new token", d.Path(tokenFile))
	}
	return token, nil
}

func (d Dir) readOrCreate(name string, generate func() string) (string, error) {
	if text, err := d.readLine(name); !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	// A link, unlike a rename, leaves alone a file that appeared meanwhile.
	if err := d.writeLine(name, generate(), os.Link); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return d.readLine(name)
}
