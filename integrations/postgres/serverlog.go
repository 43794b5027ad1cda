package postgres

import (
	"bytes"
	"log/slog"
	"strings"
)

// tailLines is how many of a server's last lines explain its end.
const tailLines = 6

// serverLog passes a server's output to Foundry's log, line by line.
type serverLog struct {
	log     *slog.Logger
	partial []byte
	last    []string
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.partial = append(l.partial, p...)
	for {
		line, rest, complete := bytes.Cut(l.partial, []byte("\n"))
		if !complete {
			return len(p), nil
		}
		l.record(string(line))
		l.partial = rest
	}
}

func (l *serverLog) record(line string) {
	// PostgreSQL recovers from these by itself, so they are reported nowhere else.
	if strings.HasPrefix(line, "PANIC:") || strings.Contains(line, "was terminated by signal") {
		l.log.Warn("PostgreSQL crashed", "output", line)
	} else {
		l.log.Debug("PostgreSQL", "output", line)
	}
	l.last = append(l.last, line)
	l.last = l.last[max(0, len(l.last)-tailLines):]
}

// tail returns the last lines, each after a line break. Writing must have ended.
func (l *serverLog) tail() string {
	if len(l.last) == 0 {
		return ""
	}
	return "\n\t" + strings.Join(l.last, "\n\t")
}
