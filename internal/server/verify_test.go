package server_test

import (
	"fmt"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

// pausingVerify leaves a file, and ends when something is written to /tmp/go.
const pausingVerify = `verify = 'echo ran >>/tmp/runs; touch left; echo $$ >/tmp/begun; exec cat /tmp/go'`

func (w *world) readyToPause() contracts.Task {
	w.configure(pausingVerify)
	return w.finished("echo 1 >work; mkfifo /tmp/begun /tmp/go")
}

func (w *world) beginVerifying(task contracts.Task) (pid string) {
	w.request("POST", "/v1/tasks/"+string(task.ID)+"/verify", "")
	return w.shell(task, "cat /tmp/begun")
}

func TestVerifyRunsOnThePresentFilesAndGoesOutOfDate(t *testing.T) {
	t.Parallel()
	w, model := startOverheard(t)
	w.configure(`verify = 'cat work; test -e fixed || exit 3'`)
	task := w.finished("echo 1 >work")
	w.shell(task, "echo by hand >work")

	failed := must(w.Verify(w.ctx, task.ID)).Verification
	check.Equal(t, "the run", fmt.Sprintln(failed.Checkpoint, failed.Result.ExitCode, failed.Result.Output, failed.OutOfDate, failed.LeftCheckpoint), "2 3 by hand false 0\n")
	check.Equal(t, "the checkpoints", w.checkpoints(task), "2:change 1:turn")
	check.Equal(t, "the checkout", w.shell(task, "git log --oneline origin/trunk..; git status --short"), "?? work\n")
	check.Equal(t, "the branch on GitHub", w.repository.Tip(task.Branch), "")

	check.Equal(t, "out of date after a change", w.turn(task, "touch fixed").Verification.OutOfDate, true)
	check.Text(t, model.said(), "On checkpoint 2", "failed with exit code 3")
	check.Equal(t, "out of date with the same files again", w.turn(task, "rm fixed").Verification.OutOfDate, false)
}

func TestWhatVerifyChangesIsKeptAndUndone(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.configure(`verify = 'echo formatted >work; touch coverage cache; rm README.md; git add coverage'`)
	task := w.finished("echo cache >.gitignore; echo 1 >work; git add work")
	const look = "git status --short --ignored; cat work"

	task = must(w.Verify(w.ctx, task.ID))

	check.Equal(t, "the checkout", w.shell(task, look), "A  work\n?? .gitignore\n!! cache\n1\n")
	check.Equal(t, "the diff", fmt.Sprint(w.changedPaths(task)), "[.gitignore work]")
	check.Equal(t, "the checkpoints", w.checkpoints(task), "3:put-back 2:after-verify 1:turn")
	check.Equal(t, "out of date", task.Verification.OutOfDate, false)
	check.Text(t, w.notices(task), "has been undone", "--checkpoint 2")

	choice := contracts.CheckpointChoice{Checkpoint: task.Verification.LeftCheckpoint}
	must(w.Rewind(w.ctx, task.ID, contracts.RewindRequest{CheckpointChoice: choice}))
	check.Equal(t, "what it had left", w.shell(task, look), " D README.md\nA  coverage\nAM work\n?? .gitignore\n!! cache\nformatted\n")
}

func TestVerifyUndoesNothingThatItCannotSave(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.configure(`verify = 'echo ran >>/tmp/runs; echo 1 >locked; chmod 0 locked; touch left'`)
	task := w.finished("touch work")

	task = must(w.Verify(w.ctx, task.ID))
	check.Text(t, fmt.Sprint(task.Warnings), "files that the verify command has written", "locked")
	check.Equal(t, "out of date", task.Verification.OutOfDate, true)

	_, err := w.Verify(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeUpstream, "could not be saved first")
	check.Equal(t, "the runs and the files", w.shell(task, "cat /tmp/runs; ls"), "ran\nREADME.md\nleft\nlocked\nwork\n")
}

func TestVerifyHoldsTurnsOffAndRunsOnceAcrossARestart(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.readyToPause()
	w.beginVerifying(task)
	w.request("POST", "/v1/tasks/"+string(task.ID)+"/verify", "")
	_, err := w.Publish(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeConflict, "runs its verify command")
	_, err = w.UpdateFromBase(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeConflict, "runs its verify command")
	must(w.Send(w.ctx, task.Sessions[0].ID, "RUN: ls >>/tmp/runs"))

	w.restartInPlace()
	check.Equal(t, "the step", must(w.Task(w.ctx, task.ID)).Step, contracts.StepVerify)
	w.shell(task, "echo done >/tmp/go")

	check.Equal(t, "the output", w.settle(task, contracts.TaskReady).Verification.Result.Output, "done")
	check.Equal(t, "the runs, and what the turn saw", w.shell(task, "cat /tmp/runs"), "ran\nREADME.md\nwork\n")
}

func TestAVerificationThatIsCutShortLeavesNothing(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.readyToPause()

	pid := w.beginVerifying(task)
	check.Text(t, must(w.CancelVerification(w.ctx, task.ID)).Verification.Error, "cancelled")
	w.shell(task, "test ! -e left; test ! -e /proc/"+pid)

	w.beginVerifying(task)
	w.lose(task)
	rebuilt := w.awaitTask(task, func(task contracts.Task) bool { return task.Status == contracts.TaskProvisioning })
	check.Equal(t, "running after the loss", w.settle(rebuilt, contracts.TaskReady).Verification.Running, false)
	check.Equal(t, "the rebuilt checkout", w.shell(task, "ls; mkfifo /tmp/begun /tmp/go"), "README.md\nwork\n")

	w.beginVerifying(task)
	must(w.Archive(w.ctx, task.ID, contracts.ArchiveTaskRequest{}))
	check.Equal(t, "the archived diff", fmt.Sprint(w.changedPaths(task)), "[work]")
}

func TestVerifyIsRefusedWithoutACommandAndDuringATurn(t *testing.T) {
	t.Parallel()
	w := start(t)
	task := w.finished("touch work")
	_, err := w.Verify(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeConflict, "no verify command", ".foundry/config.toml")

	must(w.Send(w.ctx, task.Sessions[0].ID, "RUN: sleep infinity"))
	_, err = w.Verify(w.ctx, task.ID)
	wantProblem(t, err, contracts.CodeConflict, "still at work")
}
