package doctor

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres/pgtest"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const (
	ok      = contracts.FindingOK
	warning = contracts.FindingWarning
	failed  = contracts.FindingFailed
	skipped = contracts.FindingSkipped

	// ample is the patience of a test in which all answer, and brief that of one in which somebody never does.
	ample, brief = 5 * time.Minute, 50 * time.Millisecond
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// want looks for a finding of a topic that has a status and some phrases, and holds all findings to the rules.
func want(t *testing.T, found findings, about topic, status contracts.FindingStatus, phrases ...string) {
	t.Helper()
	var (
		all     strings.Builder
		present bool
	)
	for _, f := range found {
		text := fmt.Sprintf("%s %s %s: %s Fix: %s\n", f.Status, f.Check, f.Subject, f.Detail, f.Fix)
		all.WriteString(text)
		if f.Detail == "" || (f.Fix == "") != (f.Status == ok) || strings.Contains(text, "hunter2") {
			t.Errorf("a finding has a detail, a fix unless it is ok, and no secret: %s", text)
		}
		lacks := slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
		present = present || (topic{f.Check, f.Subject}) == about && f.Status == status && !lacks
	}
	if !present {
		t.Errorf("no finding of %v is %s with %q among:\n%s", about, status, phrases, &all)
	}
}

// silentAddress takes connections, and never answers.
func silentAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// hangingUpAddress ends each connection at once. A port that is merely closed could pass to another test.
func hangingUpAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestAdviceSplitsOutsideBrackets(t *testing.T) {
	for message, parts := range map[string][2]string{
		"bubblewrap is not installed; install it":                {"Bubblewrap is not installed.", "Install it."},
		"github.com refused (No. Never; (ever)). Ask. And wait.": {"github.com refused (No. Never; (ever)).", "Ask. And wait."},
		"/data/config.toml is\n\todd":                            {"/data/config.toml is odd.", tryAgain},
	} {
		f := told(checkDisk.failed, message)[0]
		check.Equal(t, message, [2]string{f.Detail, f.Fix}, parts)
	}
}
