// Package check holds the few assertions that tests all over the tree share.
package check

import (
	"errors"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// T is the part of a test that a check needs. Property tests have it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// NoError ends the test if there is an error.
func NoError(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Is ends the test unless err is or wraps want.
func Is(t T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("the error is %v, want %v", err, want)
	}
}

// Error ends the test unless there is an error, and wants each phrase in its text.
func Error(t T, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("there is no error, want one with %q", phrases)
		return
	}
	Text(t, err.Error(), phrases...)
}

// Equal wants got to equal want.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Text wants each phrase in text.
func Text(t T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is not in:\n%s", phrase, text)
		}
	}
}
