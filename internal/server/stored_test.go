package server_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/server"
)

var store = flag.String("store", "", "keep today's data under this name in "+storedFolder+", for every later release to open")

// Each folder in storedFolder has what one release has stored. None is ever changed.
const (
	storedFolder     = "testdata/stored"
	storedBackup     = "backup.zip"
	storedRepository = "acme-api.bundle"
	storedFacts      = "facts.json"
)

// stored is what goes with such a backup. Its key and its token open nothing else.
type stored struct {
	SecretKey, Token, GitHubURL              string
	Published, Archived, Asking, Gated, Busy contracts.TaskID
	// Answers has what the release answered to each read: JSON, or else a checksum.
	Answers map[string]json.RawMessage
}

func (s stored) write(folder string) {
	// With a line for each answer, the file stays small and can still be searched.
	text := strings.ReplaceAll(string(must(json.Marshal(s))), `,"/v1/`, ",\n"+`"/v1/`)
	do(os.WriteFile(filepath.Join(folder, storedFacts), []byte(text+"\n"), 0o644))
}

func TestWhatEachReleaseHasStoredOpensWhole(t *testing.T) {
	t.Parallel()
	releases := must(filepath.Glob(storedFolder + "/*"))
	if len(releases) == 0 && *store == "" {
		t.Fatal(storedFolder + " is empty")
	}
	for _, folder := range releases {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			openStored(t, folder)
		})
	}
	t.Run("today", func(t *testing.T) {
		t.Parallel()
		folder := t.TempDir()
		if *store != "" {
			folder = filepath.Join(storedFolder, *store)
			do(os.MkdirAll(storedFolder, 0o755))
			do(os.Mkdir(folder, 0o755))
		}
		makeStored(t, folder)
	})
}

func openStored(t *testing.T, folder string) {
	t.Helper()
	var s stored
	do(json.Unmarshal(must(os.ReadFile(filepath.Join(folder, storedFacts))), &s))
	w := s.restored(t, folder)
	for path, now := range w.answers(s, slices.Collect(maps.Keys(s.Answers))) {
		var want, got any
		do(json.Unmarshal(s.Answers[path], &want))
		do(json.Unmarshal(now, &got))
		if lost := lostFrom(want, got); lost != "" {
			t.Errorf("GET %s: %s", path, lost)
		}
	}
	w.wakeEveryActorYearsLater()
	w.carryOn(s)
}

// restored returns a world that has a stored backup, and whose GitHub answers at the address that was stored.
func (s stored) restored(t *testing.T, folder string) *world {
	t.Helper()
	w := prepare(t)
	git(t, w.repository.Dir(), "fetch", "--update-head-ok", must(filepath.Abs(filepath.Join(folder, storedRepository))), "+refs/heads/*:refs/heads/*")
	must(w.github.CreateRepository("acme/library", "main", nil))
	transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, network, strings.TrimPrefix(w.githubURL, "http://"))
	}}
	t.Cleanup(transport.CloseIdleConnections)
	w.options.Config.SecretKey, w.options.Config.GitHub.URL, w.options.Transport = s.SecretKey, s.GitHubURL, transport
	must(w.restore(must(os.ReadFile(filepath.Join(folder, storedBackup))), nil, false))
	return w
}

// reads lists the paths that show all that is stored, and do not depend on the day.
const reads = `
	SELECT '/v1/' || unnest(ARRAY['tasks', 'repositories', 'organizations', 'schedules', 'unread', 'deliveries', 'history/export?format=csv',
		'usage?by=person,repository,model&from=' || current_date - 1 || '&to=' || current_date + 1])
	UNION ALL SELECT '/v1/organizations/' || id || unnest(ARRAY['', '/members']) FROM organizations
	UNION ALL SELECT '/v1/repositories/' || id || unnest(ARRAY['', '/automation', '/grants', '/hosts', '/secrets', '/snapshots']) FROM repositories
	UNION ALL SELECT '/v1/tasks/' || task_id || unnest(ARRAY['', '/checkpoints', '/diff', '/patch', '/marks', '/review', '/sessions', '/setup-log']) FROM task_index
	UNION ALL SELECT '/v1/tasks/' || task_id || '/attempts' FROM task_index WHERE attempt_group IS NOT NULL
	UNION ALL SELECT '/v1/tasks/' || task_id || '/bundle' FROM checkouts WHERE bundle_blob <> ''
	UNION ALL SELECT '/v1/tasks/' || task_id || '/blobs/' || right(blob_id, 64) FROM blob_chunks WHERE owner = 'session' AND position = 0
	UNION ALL SELECT '/v1/sessions/' || session_id || unnest(ARRAY['', '/draft', '/queue', '/transcript', '/record']) FROM session_index
	UNION ALL SELECT '/v1/authors/' || id FROM tokens`

// answers reads some paths, or else all, with no actor running.
func (w *world) answers(s stored, paths []string) map[string]json.RawMessage {
	answers := map[string]json.RawMessage{}
	do(server.WithReads(w.ctx, w.options, func(api http.Handler) {
		if paths == nil {
			rows, _ := w.database().Query(w.ctx, reads)
			paths = must(pgx.CollectRows(rows, pgx.RowTo[string]))
		}
		for _, path := range paths {
			request, answer := httptest.NewRequestWithContext(w.ctx, http.MethodGet, path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer "+s.Token)
			if api.ServeHTTP(answer, request); answer.Code != http.StatusOK {
				w.t.Errorf("GET %s: %d %s", path, answer.Code, answer.Body)
			}
			if answers[path] = answer.Body.Bytes(); !json.Valid(answers[path]) {
				answers[path] = fmt.Appendf(nil, `"sha256:%x"`, sha256.Sum256(answers[path]))
			}
		}
	}))
	return answers
}

// lostFrom describes the first part of some JSON that other JSON lacks or has changed. Objects may have gained members.
func lostFrom(want, got any) string {
	switch want := want.(type) {
	case map[string]any:
		members, _ := got.(map[string]any)
		for name, value := range want {
			if lost := lostFrom(value, members[name]); lost != "" {
				return "." + name + lost
			}
		}
		return ""
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			return fmt.Sprintf(" has %d items, and had %d", len(items), len(want))
		}
		for i, value := range want {
			if lost := lostFrom(value, items[i]); lost != "" {
				return fmt.Sprintf("[%d]%s", i, lost)
			}
		}
		return ""
	}
	if !reflect.DeepEqual(want, got) {
		return fmt.Sprintf(" is %v, and was %v", got, want)
	}
	return ""
}

// wakeEveryActorYearsLater has each load its state, and every timer fire. One that cannot logs an error, which fails the test.
func (w *world) wakeEveryActorYearsLater() {
	rows, _ := w.database().Query(w.ctx, `
		SELECT format('UPDATE %I SET %I = %2$I - interval ''3 years'' WHERE %2$I > ''2000-01-01''', table_name, column_name)
		FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
		WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND data_type = 'timestamp with time zone'`)
	for _, statement := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		must(w.database().Exec(w.ctx, statement))
	}
	must(w.database().Exec(w.ctx, `CREATE TABLE before_start AS SELECT address, fence FROM actors; UPDATE actors SET owed = true`))
	w.serve()
	w.until(`NOT EXISTS (SELECT FROM actors JOIN before_start USING (address, fence))`)
}

// carryOn takes up what was under way, and what was finished.
func (w *world) carryOn(s stored) {
	task := func(id contracts.TaskID) contracts.Task { return must(w.Task(w.ctx, id)) }
	for _, id := range []contracts.TaskID{s.Asking, s.Gated} {
		must(w.Answer(w.ctx, task(id).Sessions[0].ID, contracts.AnswerRequest{Text: "yes"}))
	}
	must(w.Unarchive(w.ctx, s.Archived))
	must(w.Send(w.ctx, task(s.Published).Sessions[0].ID, `RUN: test "$STRIPE_KEY" = stripe-4242 && git log -1 --format=%s -- größe.txt > subject`))
	for _, want := range []struct {
		task        contracts.TaskID
		files, text string
	}{
		{s.Published, "größe.txt loose subject", "one\ntwo\nFirst\n"},
		{s.Archived, "shelved", "shelved\n"},
		{s.Asking, "approved", "approved\n"},
		{s.Busy, "after queued", "after\nqueued\n"},
	} {
		check.Equal(w.t, want.files, w.shell(w.settle(task(want.task), contracts.TaskReady), "cat "+want.files), want.text)
	}
	check.Equal(w.t, "the workflow", w.settle(task(s.Gated), contracts.TaskReady).Workflow.Status, contracts.RunDone)
	must(w.Rewind(w.ctx, s.Published, contracts.RewindRequest{CheckpointChoice: atTurn(1)}))
	check.Equal(w.t, "the files after the first turn", w.shell(task(s.Published), "ls"), "README.md\ngröße.txt\n")
	w.until(`NOT EXISTS (SELECT FROM outbox WHERE due_at < now() - interval '1 day' AND failure IS NULL)`)
	var setAside int
	do(w.database().QueryRow(w.ctx, `SELECT count(failure) FROM outbox`).Scan(&setAside))
	check.Equal(w.t, "the commands that were set aside", setAside, 0)
}
