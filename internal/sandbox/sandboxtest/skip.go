package sandboxtest

import (
	"os"
	"testing"
)

// Skip ends a test that needs what this machine's sandboxes lack. With SKIPS=fail, as in CI, that is a failure.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("SKIPS") == "fail" {
		t.Fatalf("with SKIPS=fail, no test may be skipped: %s", reason)
	}
	// .ci/list-skips looks for these words.
	t.Skipf("skipped (%s)", reason)
}
