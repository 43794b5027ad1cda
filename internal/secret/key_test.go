package secret_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/secret"
)

func TestNewKeysDiffer(t *testing.T) {
	if first, second := secret.NewKey(), secret.NewKey(); first == second {
		t.Error("two new keys are equal")
	}
}

func TestParseKeyReadsEverySpelling(t *testing.T) {
	want := secret.Key{0xfb, 0xff, 0xfe, 31: 1}
	for _, text := range []string{
		want.Encode(),
		" " + want.Encode() + "\r\n",
		base64.RawStdEncoding.EncodeToString(want[:]),
		base64.URLEncoding.EncodeToString(want[:]),
	} {
		if got, err := secret.ParseKey(text); err != nil || got != want {
			t.Errorf("ParseKey(%q) = %s, %v", text, got.Encode(), err)
		}
	}
}

func TestParseKeyRefusesWithoutQuoting(t *testing.T) {
	for text, want := range map[string]string{
		"correct horse!":         "not base64",
		"c2hvcnQ=":               "holds 5 bytes",
		strings.Repeat("ab", 32): "holds 48 bytes",
	} {
		_, err := secret.ParseKey(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), text) {
			t.Errorf("ParseKey(%q): %v, want %q and no quotation", text, err, want)
		}
	}
}

// Stored data depends on derived keys, so the derivation can never change.
func TestDeriveIsStable(t *testing.T) {
	const want = "fa381780dd1e6d3f5d8dbb110e92ba93deda8ef0d1e2132f25c9aabbc834bcb7"
	if got := hex.EncodeToString(secret.Key{1}.Derive("token", "a", "b")); got != want {
		t.Errorf("Derive = %s, want %s", got, want)
	}
}

func TestDeriveKeepsInputsApart(t *testing.T) {
	seen := map[string][]string{}
	for _, input := range [][]string{{"ab"}, {"ab", ""}, {"a", "b"}, {"", "ab"}, {"a", "b", ""}, {"a\x00b"}} {
		for _, key := range []secret.Key{{1}, {2}} {
			derived := string(key.Derive(input[0], input[1:]...))
			if other, taken := seen[derived]; taken {
				t.Errorf("%q and %q derive the same bytes", other, input)
			}
			seen[derived] = input
		}
	}
}

func TestOutputDoesNotDependOnTheKey(t *testing.T) {
	show := func(key secret.Key) string {
		var out bytes.Buffer
		holder := struct{ Key secret.Key }{key}
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, verb+verb+verb+"\n", key, &key, holder)
		}
		timeless := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		}}
		for _, handler := range []slog.Handler{slog.NewTextHandler(&out, timeless), slog.NewJSONHandler(&out, timeless)} {
			slog.New(handler).Info("keys", "value", key, "pointer", &key, "holder", holder)
		}
		return out.String()
	}
	if first, second := show(secret.NewKey()), show(secret.NewKey()); first != second {
		t.Errorf("the output shows the key:\n%s", first)
	}
}
