package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"nhooyr.io/websocket"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/cli"
)

// The real server cannot be made to hang, so this test plays it.
func TestTheTimeoutBoundsAWaitOnAServerThatHangs(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		snapshot, answer string
		code, reads      int
		says             string
	}{
		"after the snapshot":    {snapshot: "running", code: 4, says: "still running"},
		"from the start":        {code: 4, reads: 1, says: "has said nothing"},
		"only on the websocket": {answer: "ready", reads: 1, says: "ready"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const task = `{"id":"task_aaaaaaaaaaaaaaaa","status":%q}`
			var reads atomic.Int64
			mux := http.NewServeMux()
			mux.HandleFunc("/v1/subscribe", func(w http.ResponseWriter, r *http.Request) {
				conn, err := websocket.Accept(w, r, nil)
				if err != nil {
					return
				}
				defer conn.CloseNow()
				if test.snapshot != "" {
					_ = conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `[{"topic":"task:task_aaaaaaaaaaaaaaaa","type":"snapshot","data":`+task+`}]`, test.snapshot))
				}
				<-t.Context().Done()
			})
			mux.HandleFunc("/v1/tasks/task_aaaaaaaaaaaaaaaa", func(w http.ResponseWriter, r *http.Request) {
				if reads.Add(1); test.answer == "" {
					<-r.Context().Done()
				}
				fmt.Fprintf(w, task, test.answer)
			})
			server := httptest.NewServer(mux)
			t.Cleanup(server.Close)
			var output strings.Builder
			env := map[string]string{"FOUNDRY_URL": server.URL, "FOUNDRY_TOKEN": "foundry_dummy"}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()

			code := cli.Program{Stdout: &output, Stderr: &output, Getenv: func(name string) string { return env[name] }}.
				Run(ctx, []string{"task", "wait", "task_aaaaaaaaaaaaaaaa", "--timeout", "2s"})

			check.Equal(t, "the exit code and the reads", []int{code, int(reads.Load())}, []int{test.code, test.reads})
			check.Text(t, output.String(), test.says)
		})
	}
}

func TestWaitAndViewShowTheCauseOfADelay(t *testing.T) {
	t.Parallel()
	const task = `{"id":"task_aaaaaaaaaaaaaaaa","status":%q,"delay":%q}`
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/subscribe", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer conn.CloseNow()
		const event = `[{"topic":"task:task_aaaaaaaaaaaaaaaa","seq":%d,"type":%q,"data":` + task + `}]`
		for _, frame := range [][]byte{
			fmt.Appendf(nil, event, 1, contracts.EventSnapshot, "running", ""),
			fmt.Appendf(nil, event, 2, contracts.EventTaskUpdated, "running", "GitHub answered 502"),
			fmt.Appendf(nil, event, 3, contracts.EventTaskUpdated, "running", "GitHub answered 503"),
			fmt.Appendf(nil, event, 4, contracts.EventTaskUpdated, "ready", ""),
		} {
			_ = conn.Write(t.Context(), websocket.MessageText, frame)
		}
		for err == nil {
			_, _, err = conn.Read(t.Context())
		}
	})
	mux.HandleFunc("/v1/tasks/task_aaaaaaaaaaaaaaaa", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, task, "running", "GitHub answered 502") })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	run := func(command string) (stdout, stderr string) {
		var out, notes strings.Builder
		env := map[string]string{"FOUNDRY_URL": server.URL, "FOUNDRY_TOKEN": "foundry_dummy"}
		code := cli.Program{Stdout: &out, Stderr: &notes, Getenv: func(name string) string { return env[name] }}.
			Run(t.Context(), []string{"task", command, "task_aaaaaaaaaaaaaaaa"})
		check.Equal(t, "the exit code, after "+notes.String(), code, 0)
		return out.String(), notes.String()
	}

	_, notes := run("wait")
	check.Text(t, notes, "The task waits, and goes on by itself: GitHub answered 502")
	check.Equal(t, "the notes of one outage", strings.Count(notes, "The task waits"), 1)
	view, _ := run("view")
	check.Text(t, view, "Waits for", "GitHub answered 502")
}
