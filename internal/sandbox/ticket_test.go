package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/guestapi"
	"github.com/foundry-agents/foundry/internal/sandbox"
)

func TestATicketRunsOnceHoweverManyUseIt(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	ticket := s.Ticket()
	const script = "echo ran >>log; cat log; exit 3"

	var users []*pending[sandbox.Result]
	for range 8 {
		users = append(users, beginShell(t, s, ticket, script))
	}

	for _, user := range users {
		result, err := user.wait()
		check.NoError(t, err)
		check.Equal(t, "output", result.Stdout.String(), "ran\n")
	}
	check.Equal(t, "a later user's code", shell(t, s, ticket, script).Code, 3)
	check.Equal(t, "runs", s.Run("cat log"), "ran\n")
}

func TestACommandIsPickedUpAfterTheLinkBreaks(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	started, finish := s.NewSignal(), s.NewSignal()
	command := beginShell(t, s, s.Ticket(), fmt.Sprintf("echo before | tee -a log; %s; %s; echo after", started.SendCommand(), finish.WaitCommand()))
	started.Wait()

	s.Unlink()
	finish.Send()

	result, err := command.wait()
	check.NoError(t, err)
	check.Equal(t, "output", result.Stdout.String(), "before\nafter\n")
	check.Equal(t, "runs", s.Run("cat log"), "before\n")
}

func TestTheNextServerPicksACommandUp(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	started, finish, ticket := s.NewSignal(), s.NewSignal(), s.Ticket()
	script := fmt.Sprintf("echo before | tee -a log; %s; %s; echo after", started.SendCommand(), finish.WaitCommand())
	command := beginShell(t, s, ticket, script)
	started.Wait()

	command.abandon(t)
	s.RestartServer()
	finish.Send()

	check.Equal(t, "output", shell(t, s, ticket, script).Stdout.String(), "before\nafter\n")
	check.Equal(t, "runs", s.Run("cat log"), "before\n")
}

func TestTheGuestsDeathLeavesOutcomesUnknownAndFilesAlone(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	started, ticket := s.NewSignal(), s.Ticket()
	script := holdLock + "echo ran >>log; setsid sleep infinity & " + started.SendCommand() + "; wait"
	command := beginShell(t, s, ticket, script)
	started.Wait()

	s.KillGuest()

	check.Is(t, second(command.wait()), sandbox.ErrOutcomeUnknown)
	check.Is(t, second(s.Shell(t.Context(), ticket, script, patience)), sandbox.ErrOutcomeUnknown)
	check.Is(t, second(s.Cancel(t.Context(), ticket)), sandbox.ErrOutcomeUnknown)
	check.Equal(t, "runs, once nothing holds the lock", s.Run("flock --nonblock /tmp/lock cat log"), "ran\n")
}

func TestReleaseEndsACommandAndSpendsItsTicket(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	started, ticket := s.NewSignal(), s.Ticket()
	command := beginShell(t, s, ticket, holdLock+started.SendCommand()+"; sleep infinity")
	started.Wait()
	command.abandon(t)

	s.Release(t.Context(), ticket)

	awaitUnlocked(s)
	check.Is(t, second(s.Shell(t.Context(), ticket, "true", patience)), sandbox.ErrReleased)
	check.Is(t, second(s.Cancel(t.Context(), ticket)), sandbox.ErrReleased)
}

func TestCancelKeepsACommandFromStarting(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	ticket := s.Ticket()

	check.NoError(t, second(s.Cancel(t.Context(), ticket)))

	check.Equal(t, "ending", shell(t, s, ticket, "touch ran").Ending, guestapi.Cancelled)
	check.Equal(t, "files", s.Run("ls"), "")
}

func TestCancelAfterTheEndGivesTheRealResult(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	ticket := s.Ticket()
	shell(t, s, ticket, "echo done")

	result, err := s.Cancel(t.Context(), ticket)

	check.NoError(t, err)
	check.Equal(t, "succeeded", result.OK(), true)
	check.Equal(t, "output", result.Stdout.String(), "done\n")
}
