// Package secret holds the server's secret key, from which every other key is derived.
package secret

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
)

const redacted = "[secret key]"

// Key is the server's secret key. Through fmt, slog and encoders it shows a
// placeholder; only [Key.Encode] gives it away. fmt calls no method of an
// unexported field, so a struct that may be printed holds a *Key there.
type Key [32]byte

// NewKey returns a random key.
func NewKey() Key {
	var key Key
	rand.Read(key[:])
	return key
}

// ParseKey reads 32 bytes in base64, of either alphabet, padded or not. The
// error never quotes the text.
func ParseKey(text string) (Key, error) {
	const remedy = "a key is 32 bytes in base64, as from `openssl rand -base64 32`"
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(strings.TrimSpace(text), "="))
	raw, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return Key{}, errors.New("it is not base64; " + remedy)
	}
	if len(raw) != len(Key{}) {
		return Key{}, fmt.Errorf("it holds %d bytes; %s", len(raw), remedy)
	}
	return Key(raw), nil
}

// Encode returns the key in the form that [ParseKey] reads.
func (k Key) Encode() string { return base64.StdEncoding.EncodeToString(k[:]) }

// Derive returns 32 bytes that are always the same for one key, purpose and
// list of parts, and tell nothing of those for any other.
func (k Key) Derive(purpose string, parts ...string) []byte {
	// Lengths keep ("ab", "c") apart from ("a", "bc").
	var message []byte
	for _, field := range append([]string{purpose}, parts...) {
		message = binary.BigEndian.AppendUint64(message, uint64(len(field)))
		message = append(message, field...)
	}
	mac := hmac.New(sha256.New, k[:])
	mac.Write(message)
	return mac.Sum(nil)
}

// Format prints a placeholder, whatever the verb.
func (Key) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue returns a placeholder.
func (Key) LogValue() slog.Value { return slog.StringValue(redacted) }

// MarshalText returns a placeholder, which covers a struct that is logged as JSON.
func (Key) MarshalText() ([]byte, error) { return []byte(redacted), nil }
