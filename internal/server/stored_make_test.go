package server_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/server"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

// makeStored fills an installation with every kind of row, also those of work that is under way, and leaves it in a folder.
func makeStored(t *testing.T, folder string) {
	t.Helper()
	hooks := newReceiver(t)
	s := stored{SecretKey: secret.NewKey().Encode()}
	w := startWithSealedValues(t, hooks.install, func(o *server.Options) { o.Config.SecretKey, o.Config.Tasks.WarmStart = s.SecretKey, true })
	must(w.UpdateSettings(w.ctx, values{contracts.SettingWebhookSecret: webhookSecret}))
	s.GitHubURL, s.Token = w.githubURL, w.token
	w.configure("setup = \"echo set up\"\nverify = \"test -e README.md\"\n")
	w.storeSettings()
	s.Published, s.Archived = w.storeFinishedWork()
	w.awaitSnapshot()
	w.hear()
	// Any earlier, and each wait for rest would also wait for the announcer's retries.
	hooks.failWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	s.Asking, s.Gated, s.Busy = w.storeWorkUnderWay()

	do(os.MkdirAll(folder, 0o755))
	do(os.WriteFile(filepath.Join(folder, storedBackup), w.backUp(), 0o644))
	git(t, w.repository.Dir(), "bundle", "create", must(filepath.Abs(filepath.Join(folder, storedRepository))), "--branches")
	for _, table := range opened(must(os.ReadFile(filepath.Join(folder, storedBackup)))).Tables {
		if table.Rows == 0 {
			t.Errorf("the table %s needs a row here", table.Name)
		}
	}
	s.Answers = s.restored(t, folder).answers(s, nil)
	s.write(folder)
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Dir, command.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, output)
	}
}

func (w *world) storeSettings() {
	must(w.github.CreateRepository("acme/library", "main", map[string]string{"lib.go": ""}))
	w.add("acme/library")
	must(w.Grant(w.ctx, "acme/api", "acme/library"))
	must(w.AllowHost(w.ctx, "acme/api", "registry.example.com"))
	must(w.SetRole(w.ctx, "acme", "max", contracts.RoleViewer))
	must(w.AddSchedule(w.ctx, "acme/api", contracts.AddScheduleRequest{Name: "nightly", Cron: "0 3 * * *", TimeZone: "Europe/Berlin", ScheduledWork: contracts.ScheduledWork{Prompt: "Tidy up"}}))
	must(w.CreateSignInLink(w.ctx))
	w.setBudget(contracts.BudgetOrganization, "", 100_000*contracts.Cent)
	w.tokenFor("acme", contracts.RoleMember)
	w.repository.SetPermission("mia", "write")
}

func (w *world) storeFinishedWork() (published, archived contracts.TaskID) {
	task := w.finished(`echo one > größe.txt; git add .; git commit -qm First; printf 'a\0b\377'; seq 20000`)
	session := task.Sessions[0].ID
	must(w.Send(w.ctx, session, "RUN: echo two > loose", must(w.Attach(w.ctx, "acme/api", "notes.txt", []byte("attached")))))
	w.settle(task, contracts.TaskReady)
	must(w.AwaitReply(w.ctx, must(w.Ask(w.ctx, task.ID, contracts.AskRequest{Text: "What is new?\nSAY: Two files."})), nil))
	must(w.Publish(w.ctx, task.ID))
	must(w.MarkReviewed(w.ctx, task.ID, 1))
	must(w.SaveDraft(w.ctx, session, "Not sent yet"))
	w.hear()
	w.review(1, "mia", "APPROVED", "")
	must(w.repository.ReportCheckRun(w.repository.Tip(task.Branch), "test", "success", fakegithub.Report{}))
	must(w.repository.Comment(w.repository.OpenIssue("mia", "It is slow", ""), "mia", "@foundry have a look\nRUN: echo fast > loose"))
	w.hear()

	w.attempted(contracts.CreateAttemptsRequest{CreateTaskRequest: contracts.CreateTaskRequest{Repository: "acme/api", Prompt: "RUN: echo try > tried"}, Attempts: make([]contracts.AttemptChoice, 2)})
	must(w.DeleteTask(w.ctx, w.finished("true").ID))
	return task.ID, w.archived(w.finished("echo shelved > shelved")).ID
}

func (w *world) storeWorkUnderWay() (asking, gated, busy contracts.TaskID) {
	asks := w.converse(contracts.ReadWrite, "RUN: echo approved > approved")
	asks.question()
	gate := w.following("Build it", stage("plan", prompt("RUN: echo planned > plan")), stage("approve", `ask = "Go on?"`), stage("build", `run = "cp plan built"`))
	gate.question()

	works := w.atEase()
	works.occupy("RUN: echo after > after")
	works.send(contracts.SendFollowUp, "RUN: echo queued > queued")
	w.openTerminal(works.task)

	publishes := w.finished("echo pushed > pushed")
	w.t.Cleanup(w.github.StallGit())
	w.request("POST", "/v1/tasks/"+string(publishes.ID)+"/publish", "{}")
	<-w.github.GitHeld()
	w.until(`EXISTS (SELECT FROM sandbox_activity) AND EXISTS (SELECT FROM announcements)`)
	return asks.task.ID, gate.task.ID, works.task.ID
}
