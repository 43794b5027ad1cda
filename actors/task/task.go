// Package task is the actor that owns a task: its prompt, branch and status,
// and the list of its sessions.
//
// Its only slow work is to ask GitHub about conflicts and failed checks. It tells its children
// (sandbox, checkout, sessions, pull request) what is next, and derives its status from their summaries. What
// people ask of a child also passes through here, so that the task has counted
// it before the answer: a task never looks ready while work is on its way.
// Every command to a child is in the outbox, so a crash only delays it.
package task

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/foundry-agents/foundry/actors/kernel"
	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
)

// Deps is what the actor works with.
type Deps struct {
	// IdleLimit is how long a sandbox may go unused before it is suspended, unless it is zero.
	IdleLimit time.Duration
	// Inspect fills in the answer to an inspection.
	Inspect func(context.Context, *message.Inspected) error
}

// New returns the actor.
func New(deps Deps) kernel.Actor {
	return kernel.Definition[state]{
		Kind: message.Task, Load: load, Handlers: handlers,
		Finish: func(s *state, step *kernel.Step, before state) {
			s.finish(step, before)
			s.timeIdleness(step, before, deps.IdleLimit)
		},
		Owed: deps.owed,
	}
}

var handlers = []kernel.Handler[state]{
	kernel.On((*state).create).Creating(),
	kernel.On((*state).slotChanged),
	kernel.On((*state).sandboxChanged),
	kernel.On((*state).checkoutClosed),
	kernel.On((*state).cloned),
	kernel.On((*state).noteProgress),
	kernel.On((*state).appendLog),
	kernel.OnKnowing(repositoryName, (*state).hostBlocked),
	kernel.On((*state).prepared),
	kernel.Answer((*state).retry),

	kernel.Answer((*state).addSession),
	kernel.Answer((*state).shelveSession),
	kernel.Answer((*state).sendMessage),
	kernel.Answer((*state).ask),
	kernel.Answer((*state).stopSession),
	kernel.On((*state).sessionChanged),
	kernel.On((*state).recordForSession),

	kernel.Answer((*state).admitExec),
	kernel.Answer((*state).admitVisit),
	kernel.Answer((*state).refreshChanges),
	kernel.On((*state).filesChanged),
	kernel.On((*state).changesCaptured),
	kernel.On((*state).overlapsChanged),
	kernel.Answer((*state).markReviewed),

	kernel.Answer((*state).beginEdit),
	kernel.On((*state).checkoutEdited),
	kernel.On((*state).branchRenamed),

	kernel.Answer((*state).publish),
	kernel.Answer((*state).cancelPublication),
	kernel.On((*state).publicationEnded),

	kernel.Answer((*state).verify),
	kernel.Answer((*state).cancelVerification),
	kernel.On((*state).filesVerified),

	kernel.On((*state).pullRequestChanged),
	kernel.On((*state).move),
	kernel.Answer((*state).automate),
	kernel.On((*state).inherit),
	kernel.On((*state).runChanged),
	kernel.On((*state).runStage),
	kernel.On((*state).delayed),
	kernel.On((*state).summon),
	kernel.On((*state).baseMoved),
	kernel.On((*state).inspected),
	kernel.On((*state).inspectAgain),
	kernel.On((*state).losePatience),

	kernel.Answer((*state).suspend),
	kernel.On((*state).checkIdle),
	kernel.On((*state).suspensionEnded),
	kernel.OnKnowing(isStillThere, (*state).relocate),

	kernel.Answer((*state).archive),
	kernel.On((*state).workPreserved),
	kernel.On((*state).revive),
	kernel.Answer((*state).delete),
	kernel.On((*state).expire),
	kernel.On((*state).retire),
	kernel.OnKnowing(markers, (*state).erase),
}

// finish does what follows from a change, whichever command made it.
func (s *state) finish(step *kernel.Step, before state) {
	s.advanceRun(step)
	s.advanceErrand(step)
	s.archiveIfDue(step)
	s.advanceArchive(step, before)
	s.advanceAttempt(step)
	s.advanceRelocation(step)
	s.advanceSlot(step)
	s.advanceProvisioning(step)
	s.advanceSuspension(step)
	s.advanceGates(step, before)
	s.awaitChecks(step)
	s.endDelay()
	s.timeWork(step.Now)
	s.speak(step, before)
	s.advanceOverlaps(step, before)
	s.advanceAnnouncements(step, before)

	if summary := s.summary(); s.Purpose == message.ForWork && !reflect.DeepEqual(summary, before.summary()) {
		s.Version++
		step.Send(message.SummarizeTask{Summary: summary, Version: s.Version})
	}
	if view := s.view(); !reflect.DeepEqual(view, before.view()) {
		step.Emit(contracts.EventTaskUpdated, view)
	}
	if s.ListedAs, _, _ = s.status(); s.ListedAs != before.ListedAs {
		s.logStatus(step)
	}
	if !reflect.DeepEqual(s.row, before.row) {
		step.Save(tasks.Put(s.row))
	}
	saved := before.everySession()
	for _, session := range s.everySession() {
		if !slices.Contains(saved, session) {
			step.Save(sessions.Put(session))
		}
	}
}

func (s *state) logStatus(step *kernel.Step) {
	attrs := []slog.Attr{slog.String("status", string(s.ListedAs))}
	if _, at, cause := s.status(); cause != "" {
		attrs = append(attrs, slog.String("step", string(at)), slog.String("error", cause))
	}
	if s.Purpose != message.ForWork {
		attrs = append(attrs, slog.String("purpose", string(s.Purpose)))
	}
	step.Log("a task's status has changed", attrs...)
}

// record enters the command in hand in the organization's history. That covers a trial, whose sandbox has the repository's secrets too.
func (s *state) record(step *kernel.Step, action contracts.Action, detail string) {
	if s.Purpose != message.ForSnapshot {
		step.Send(message.Record(step, s.OrganizationID, s.entry(action, detail)))
	}
}

func (s *state) recordForSession(step *kernel.Step, c message.RecordInTask) {
	s.record(step, c.Action, c.Detail)
}

func (s *state) entry(action contracts.Action, detail string) contracts.HistoryEntry {
	return contracts.HistoryEntry{Action: action, RepositoryID: s.RepositoryID, TaskID: s.TaskID, Branch: s.Branch, Detail: detail}
}

func conflict(format string, args ...any) error {
	return contracts.Problemf(contracts.CodeConflict, format, args...)
}
