package server_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

const secretValue, setupValue = "tok-4f9a81c07be25d36", "setup-77d1e0a94c3b"

// withSecrets adds acme/api with TOKEN, and with SETUP_TOKEN for its setup alone.
func (w *world) withSecrets(setup string) {
	must(w.repository.Commit("trunk", map[string]string{".foundry/config.toml": "setup = '''" + setup + "'''"}))
	must(w.AddRepository(w.ctx, "acme/api"))
	must(w.SetSecret(w.ctx, "acme/api", "TOKEN", contracts.SetSecretRequest{Value: secretValue}))
	must(w.SetSecret(w.ctx, "acme/api", "SETUP_TOKEN", contracts.SetSecretRequest{Value: setupValue, SetupOnly: new(true)}))
}

// wantUnstored looks through every row of every table, where bytes show in hexadecimal.
func (w *world) wantUnstored(values ...string) {
	w.t.Helper()
	conn := must(pgx.Connect(w.ctx, w.options.Config.DatabaseURL))
	defer conn.Close(w.ctx)
	tables := must(conn.Query(w.ctx, `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`))
	for _, table := range must(pgx.CollectRows(tables, pgx.RowTo[string])) {
		rows := must(conn.Query(w.ctx, `SELECT t::text FROM `+pgx.Identifier{table}.Sanitize()+` t`))
		text := strings.Join(must(pgx.CollectRows(rows, pgx.RowTo[string])), "\n")
		for _, value := range values {
			if strings.Contains(text, value) || strings.Contains(text, hex.EncodeToString([]byte(value))) {
				w.t.Errorf("the table %s holds %s", table, value)
			}
		}
	}
}

// firstWrite calls a function once output has begun.
type firstWrite struct {
	strings.Builder
	then func()
}

func (f *firstWrite) Write(data []byte) (int, error) {
	if f.Len() == 0 {
		f.then()
	}
	return f.Builder.Write(data)
}

func TestASecretIsAVariableAndIsMaskedLiveAndOnReplay(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets("true")
	task := w.finished(`echo "${#TOKEN} $TOKEN ${SETUP_TOKEN:-absent}"`)
	check.Text(t, fmt.Sprint(transcript[contracts.ToolFinished](w, task, contracts.EventToolFinished)), "20 *** absent")

	// The second half is printed only when the viewer has what came with the first.
	w.shell(task, "mkfifo ~/seen")
	output := &firstWrite{then: func() { w.shell(task, "echo >~/seen") }}
	script := `printf "a ${TOKEN:0:9}"; read -r <~/seen; echo "${TOKEN:9} b"; printf %s "$TOKEN" | base64 >&2`
	var errors strings.Builder
	must(w.Exec(w.ctx, task.ID, contracts.ExecRequest{Command: []string{"bash", "-c", script}}, output, &errors))
	check.Equal(t, "the output", output.String()+errors.String(), "a *** b\n***\n")

	w.shell(task, `echo "$TOKEN" >~/old`)
	must(w.SetSecret(w.ctx, "acme/api", "TOKEN", contracts.SetSecretRequest{Value: "replaced"}))
	check.Equal(t, "after a change", w.shell(task, `echo "${#TOKEN} $TOKEN"; cat ~/old`), "8 ***\n***\n")
	must(w.RemoveSecret(w.ctx, "acme/api", "TOKEN"))
	check.Equal(t, "after its removal", w.shell(task, `echo "${TOKEN:-absent}"`), "absent\n")
	w.wantUnstored(secretValue, setupValue)
}

func TestFileToolsMaskSecrets(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets("true")
	// Grep cuts the second line inside the secret.
	task := w.finished(`printf 'key=%s\nkey=%284s%s\n' "$TOKEN" '' "$TOKEN" >~/keys
CALL: read_file {"path":"/home/agent/keys"}
CALL: grep {"pattern":"key","path":"/home/agent/keys"}`)
	check.Text(t, fmt.Sprint(transcript[contracts.ToolFinished](w, task, contracts.EventToolFinished)), "1\tkey=***\n", "keys:1:key=***\n", " *** [line cut]")
	w.wantUnstored(secretValue[:8])
}

func TestAFailedSetupShowsNoSecret(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets(`echo "${#TOKEN} ${#SETUP_TOKEN} $TOKEN $SETUP_TOKEN"; false`)
	task := w.settle(w.create(contracts.CreateTaskRequest{Prompt: "SAY: x"}), contracts.TaskFailed)
	check.Text(t, task.Error, "20 18 *** ***")
	w.wantUnstored(secretValue, setupValue)
}

func TestATaskOnAForksCodeGetsNoSecret(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets(`if [ -e theirs.txt ]; then echo "setup:${#TOKEN}:${#SETUP_TOKEN}" >~/seen; fi`)
	number := must(w.repository.OpenForkPullRequest(fakegithub.PullRequest{Title: "Outside", Head: "theirs", Base: "trunk"}, map[string]string{"theirs.txt": "x"}))
	task := w.settle(w.create(contracts.CreateTaskRequest{PullRequest: number, Prompt: "SAY: x"}), contracts.TaskReady)
	check.Equal(t, "the lengths", w.shell(task, `cat ~/seen; echo "${#TOKEN}"`), "setup:0:0\n0\n")
}

func TestManagingSecrets(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets("true")
	set := func(name, value string) error {
		_, err := w.SetSecret(w.ctx, "acme/api", name, contracts.SetSecretRequest{Value: value})
		return err
	}
	check.NoError(t, set("SETUP_TOKEN", "rotated"))
	list := must(w.Secrets(w.ctx, "acme/api"))
	check.Equal(t, "the list", fmt.Sprint(len(list), list[0].Name, list[0].SetupOnly, list[1].Name, list[1].SetupOnly), fmt.Sprint(2, "SETUP_TOKEN", true, "TOKEN", false))

	wantProblem(t, set("1st", "value"), contracts.CodeInvalid, "that of a variable")
	wantProblem(t, set("https_proxy", "value"), contracts.CodeInvalid, "another name")
	wantProblem(t, set("A", " ab\n"), contracts.CodeInvalid, "cannot be masked")
	wantProblem(t, set("A", "nul\x00"), contracts.CodeInvalid, "NUL")
	largest := strings.Repeat("x", contracts.MaxSecretBytes)
	wantProblem(t, set("A", largest+"x"), contracts.CodeTooLarge, "64 KiB")
	for i := range contracts.MaxTotalSecretBytes/contracts.MaxSecretBytes - 1 {
		check.NoError(t, set(fmt.Sprint("A", i), largest))
	}
	wantProblem(t, set("B", largest), contracts.CodeConflict, "512 KiB")
	_, err := w.RemoveSecret(w.ctx, "acme/api", "ABSENT")
	wantProblem(t, err, contracts.CodeNotFound, "no secret ABSENT")
	_, err = must(client.New(w.url, w.tokenFor("acme", contracts.RoleMember).Token)).RemoveSecret(w.ctx, "acme/api", "TOKEN")
	wantProblem(t, err, contracts.CodeNotFound, "role admin")

	for _, c := range []struct {
		value  string
		status int
	}{{"first", 200}, {"first", 200}, {"second", 422}} {
		status, _ := w.request("PUT", "/v1/repositories/acme%2Fapi/secrets/C", `{"value":"`+c.value+`"}`, "Idempotency-Key", "once")
		check.Equal(t, "with one key, "+c.value, status, c.status)
	}

	must(w.RemoveSecret(w.ctx, "acme/api", "C"))
	must(w.AllowHost(w.ctx, "acme/api", "files.test"))
	organization := must(w.Repository(w.ctx, "acme/api")).OrganizationID
	var history strings.Builder
	for event, err := range w.SubscribeAfter(w.ctx, contracts.HistoryTopic(organization), 0) {
		entry := must(contracts.DataOf[contracts.HistoryEntry](must(event, err)))
		if fmt.Fprintln(&history, entry.Action, entry.Detail); entry.Action == contracts.ActionAllowHost {
			break
		}
	}
	check.Text(t, history.String(), "secret.set SETUP_TOKEN, for setup only\n", "secret.set C\nsecret.remove C\nrepository.allow files.test\n")

	must(w.RemoveRepository(w.ctx, "acme/api"))
	must(w.AddRepository(w.ctx, "acme/api"))
	check.Equal(t, "what outlives the repository", len(must(w.Secrets(w.ctx, "acme/api")))+len(must(w.Hosts(w.ctx, "acme/api"))), 0)
}

func TestASecretOfAnotherKeyIsExplained(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.withSecrets("true")
	w.stop()
	w.options.Config.SecretKey = secret.NewKey().Encode()
	w.serve()
	task := w.settle(w.create(contracts.CreateTaskRequest{Prompt: "SAY: x"}), contracts.TaskFailed)
	check.Text(t, task.Error, "SETUP_TOKEN", "another key", "foundry secret set")
}
