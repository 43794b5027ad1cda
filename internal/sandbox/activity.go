package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/guestapi"
)

const (
	// reportPause is the least time between two reports of one sandbox.
	reportPause = 500 * time.Millisecond
	// failedReportPause takes its place after a failure.
	failedReportPause = 10 * time.Second
	reportTimeout     = 15 * time.Second
)

// Watch makes a link, over which the guest reports. It does not count as use.
func (s *Sandbox) Watch(ctx context.Context) error {
	_, err := s.connect(ctx)
	return err
}

// watch passes the guest's reports on for as long as a link lasts. The guest holds each request until it has news.
func (s *Sandbox) watch(ctx context.Context, l *link) {
	if s.pool.config.Report == nil {
		return
	}
	var known []byte
	for !l.session.IsClosed() {
		pause := reportPause
		answer, err := call(ctx, l, guestapi.RouteActivity, guestapi.ActivityCall{Known: known}, nil)
		if err == nil {
			err = s.report(ctx, l, answer)
		}
		if sum := sha256.Sum256(answer); err == nil {
			known = sum[:]
		} else if pause = failedReportPause; !l.session.IsClosed() {
			s.pool.config.Log.WarnContext(ctx, "a sandbox's activity was not recorded", "sandbox", s.id, "error", err)
		}
		select {
		case <-time.After(pause):
		case <-l.session.CloseChan():
		}
	}
	// A link that was not dropped has most likely ended with its guest. If it has not, the next one reports anew.
	if s.link.Load() == l {
		_ = s.report(ctx, l, []byte("{}"))
	}
}

func (s *Sandbox) report(ctx context.Context, l *link, answer []byte) error {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	var found guestapi.Activity
	if err := json.Unmarshal(answer, &found); err != nil {
		return fmt.Errorf("read the guest's report: %w", err)
	}
	if !isPossibleActivity(found) {
		return errors.New("the guest's report is impossible")
	}
	return s.pool.config.Report(ctx, s.id, l.admission.Epoch, present(found))
}

func isPossibleActivity(a guestapi.Activity) bool {
	badProcess := func(p guestapi.Process) bool { return p.PID < 0 || len(p.Command) > guestapi.MaxCommandBytes }
	badPort := func(p guestapi.Port) bool { return p.Port == 0 || badProcess(p.Process) }
	badTerminal := func(t guestapi.Terminal) bool {
		return !terminalID.MatchString(t.ID) || t.Viewers < 0 || t.Viewers > guestapi.MaxViewers || (t.ExitCode != nil && !isExitCode(*t.ExitCode))
	}
	return len(a.Terminals) <= guestapi.MaxTerminals+guestapi.MaxEndedTerminals && !slices.ContainsFunc(a.Terminals, badTerminal) &&
		len(a.Processes) <= guestapi.MaxProcesses && !slices.ContainsFunc(a.Processes, badProcess) &&
		len(a.Ports) <= guestapi.MaxPorts && !slices.ContainsFunc(a.Ports, badPort)
}

func isExitCode(code int) bool { return code >= 0 && code <= 255 }

// present returns a report as people see it. No list is nil.
func present(found guestapi.Activity) contracts.SandboxActivity {
	process := func(p guestapi.Process) contracts.Process {
		command := string(p.Command)
		if len(command) == guestapi.MaxCommandBytes {
			command += "…"
		}
		return contracts.Process{PID: p.PID, Command: strings.ToValidUTF8(strings.ReplaceAll(command, "\x00", ""), "\uFFFD")}
	}
	activity := contracts.SandboxActivity{Terminals: []contracts.Terminal{}, Processes: []contracts.Process{}, Ports: []contracts.Port{}}
	for _, t := range found.Terminals {
		activity.Terminals = append(activity.Terminals, contracts.Terminal{ID: contracts.TerminalID(t.ID), Viewers: t.Viewers, ExitCode: t.ExitCode})
	}
	for _, p := range found.Processes {
		activity.Processes = append(activity.Processes, process(p))
	}
	for _, p := range found.Ports {
		activity.Ports = append(activity.Ports, contracts.Port{Port: int(p.Port), Process: process(p.Process)})
	}
	return activity
}

// EndProcess ends a background process and its descendants: by TERM, and two seconds later by KILL.
func (s *Sandbox) EndProcess(ctx context.Context, pid int) error {
	return command(ctx, s, guestapi.RouteEndProcess, guestapi.ProcessCall{PID: pid}, refusals{
		guestapi.StatusUnknown: contracts.Problemf(contracts.CodeNotFound, "there is no background process %d; `foundry task ps` lists them", pid),
	})
}
