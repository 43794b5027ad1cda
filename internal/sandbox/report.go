package sandbox

import (
	"context"
	"fmt"
	"strings"
)

const (
	maxWarnings      = 20
	maxWarningLength = 1000
)

// A scriptReport is what a script has printed: lines of a key and a value.
type scriptReport string

func (r scriptReport) values(key string) (values []string) {
	for line := range strings.Lines(string(r)) {
		if value, ok := strings.CutPrefix(line, key+" "); ok {
			values = append(values, strings.TrimSuffix(value, "\n"))
		}
	}
	return values
}

func (r scriptReport) value(key string) string { return strings.Join(r.values(key), " ") }

// commit returns a commit's id, or "".
func (r scriptReport) commit(key string) (string, error) {
	if id := r.value(key); id != "" {
		return checkedID(id, nil)
	}
	return "", nil
}

func (r scriptReport) warnings() []string {
	warnings := r.values("warning")
	if more := len(warnings) - maxWarnings; more > 0 {
		warnings = append(warnings[:maxWarnings], fmt.Sprintf("There are %d more warnings.", more))
	}
	for i, warning := range warnings {
		warnings[i] = fmt.Sprintf("%.*s", maxWarningLength, warning)
	}
	return warnings
}

// report runs a script after the prologue, and repeats it if a transfer in it broke off.
func (g *git) report(ctx context.Context, what, script string, args ...string) (scriptReport, error) {
	output, err := retryTransfer(ctx, func() (string, error) { return g.script(ctx, what, prologue+script, args...) })
	return scriptReport(output), err
}
