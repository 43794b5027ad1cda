package server_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/observe"
	"github.com/foundry-agents/foundry/internal/server"
)

const (
	metricsToken = "a-token-for-prometheus"
	traceID      = "4bf92f3577b34da6a3ce929d0e0e4736"
	callersSpan  = "00f067aa0ba902b7"
)

// createWith starts a task by a request with some headers, and returns it with the request's id once its turn is over.
func (w *world) createWith(prompt string, header ...string) (task contracts.Task, request string) {
	w.add("acme/api")
	body := must(json.Marshal(contracts.CreateTaskRequest{Repository: "acme/api", Prompt: prompt}))
	r := must(http.NewRequestWithContext(w.ctx, http.MethodPost, w.url+"/v1/tasks", bytes.NewReader(body)))
	for header = append(header, "Authorization", "Bearer "+w.token); len(header) > 0; header = header[2:] {
		r.Header.Set(header[0], header[1])
	}
	response := must(http.DefaultClient.Do(r)) //nolint:bodyclose // The linter does not see through must.
	defer response.Body.Close()
	do(json.NewDecoder(response.Body).Decode(&task))
	return w.settle(task, contracts.TaskReady), response.Header.Get("X-Request-Id")
}

func TestTheLogFollowsARequestThroughTheActors(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	w := start(t, func(o *server.Options) { o.Log = slog.New(observe.NewHandler(&log, observe.LogJSON, slog.LevelDebug)) })
	task, request := w.createWith("Whisper\nRUN: true", "Traceparent", "not one")
	must(w.Session(w.ctx, task.Sessions[0].ID))
	link := must(w.CreateSignInLink(w.ctx))
	w.anonymously("GET", link.Path)
	w.stop()

	type line struct {
		Msg, Request, Task, Session, User, Route, Status, Outcome string
		Code                                                      json.Number
	}
	var lines []string
	for text := range strings.Lines(log.String()) {
		var l line
		do(json.Unmarshal([]byte(text), &l))
		told := strings.Fields(fmt.Sprintf("%s: %s %s %s %s %s %s %s", l.Msg, l.Route, l.Code, l.Status, l.Outcome, l.User, l.Task, l.Session))
		if l.Request == request {
			told = append(told, "caused")
		}
		lines = append(lines, strings.NewReplacer(string(task.ID), "TASK", string(task.Sessions[0].ID), "SESSION").Replace(strings.Join(told, " ")))
	}
	check.Text(t, strings.Join(lines, "\n")+"\n",
		"a request was answered: POST /v1/tasks 201 user_owner caused\n",
		"a task's status has changed: running TASK caused\n",
		"a turn has ended: completed TASK SESSION caused\n",
		"a task's status has changed: ready TASK caused\n",
		"a request was answered: GET /v1/sessions/{session} 200 user_owner TASK SESSION\n")
	_, code, _ := strings.Cut(link.Path, "code=")
	for _, private := range []string{w.token, code, "Whisper"} {
		if strings.Contains(log.String(), private) {
			t.Errorf("the log has %q", private)
		}
	}
}

// traces stands in for a collector that takes OTLP over HTTP.
type traces struct {
	mu    sync.Mutex
	raw   []byte
	spans []*otlp.Span
}

func (c *traces) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var export collector.ExportTraceServiceRequest
	body := must(io.ReadAll(r.Body))
	if r.URL.Path != "/v1/traces" || r.Header.Get("Content-Type") != "application/x-protobuf" || proto.Unmarshal(body, &export) != nil {
		http.Error(w, "that is no export", http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	for _, source := range export.GetResourceSpans() {
		for _, scope := range source.GetScopeSpans() {
			c.spans = append(c.spans, scope.GetSpans()...)
		}
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}

// pathTo names the spans from the root down to the first of a name.
func (c *traces) pathTo(name string) (path string) {
	at := slices.IndexFunc(c.spans, func(s *otlp.Span) bool { return s.GetName() == name && hex.EncodeToString(s.GetTraceId()) == traceID })
	for at >= 0 {
		span := c.spans[at]
		path = " > " + span.GetName() + path
		if at = slices.IndexFunc(c.spans, func(s *otlp.Span) bool { return bytes.Equal(s.GetSpanId(), span.GetParentSpanId()) }); at < 0 {
			path = hex.EncodeToString(span.GetParentSpanId()) + path
		}
	}
	return path
}

func startTraced(t *testing.T) (*world, *traces) {
	t.Helper()
	c := &traces{}
	site := httptest.NewServer(c)
	t.Cleanup(site.Close)
	return start(t, func(o *server.Options) { o.Config.Observe.Collector = site.URL }), c
}

func TestOneTraceLeadsFromARequestToTheModelAndTheTools(t *testing.T) {
	t.Parallel()
	w, c := startTraced(t)
	task, request := w.createWith("Whisper\nRUN: echo murmur", "Traceparent", "00-"+traceID+"-"+callersSpan+"-01")
	check.Equal(t, "the request's id", request, traceID)
	w.eventually(func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.pathTo("task session-changed") != "" && c.pathTo("execute_tool shell") != ""
	})
	w.stop()

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, leaf := range []string{"chat scripted", "execute_tool shell"} {
		check.Text(t, c.pathTo(leaf), callersSpan+" > POST /v1/tasks > repository ", " > task create > ", " > sandbox created > ", " > checkout prepare > ", " > session: the turn > ")
	}
	check.Text(t, c.pathTo("github GET"), callersSpan+" > POST /v1/tasks > ")
	check.Text(t, string(c.raw), string(task.ID), string(task.Sessions[0].ID), "service.name")
	if found := regexp.MustCompile("(?i)whisper|murmur|" + githubToken).Find(c.raw); found != nil {
		t.Errorf("a span has %q", found)
	}
}

func TestATurnThatAsksAPersonIsNoFailureInATrace(t *testing.T) {
	t.Parallel()
	w, c := startTraced(t)
	w.settle(w.converse("", askColour).task, contracts.TaskWaiting)
	// A server that stops sends the spans that it has.
	w.stop()

	c.mu.Lock()
	defer c.mu.Unlock()
	statuses := map[string]otlp.Status_StatusCode{}
	for _, span := range c.spans {
		if name := span.GetName(); name == "session: the turn" || name == "execute_tool ask_user" {
			statuses[name] = max(statuses[name], span.GetStatus().GetCode())
		}
	}
	check.Equal(t, "the spans' statuses", statuses, map[string]otlp.Status_StatusCode{
		"session: the turn": otlp.Status_STATUS_CODE_UNSET, "execute_tool ask_user": otlp.Status_STATUS_CODE_UNSET,
	})
}

func (w *world) scrape() string {
	got := w.anonymously("GET", "/metrics", "Authorization", "Bearer "+metricsToken)
	check.Equal(w.t, "the status of a scrape", got.status, 200)
	return got.body
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	var m flatRate
	w := start(t, m.install, func(o *server.Options) { o.Config.Observe.MetricsToken = metricsToken })
	w.github.SetQuota(5000, 4000, time.Now().Add(time.Hour))
	task := w.finished("true")
	w.settle(w.create(contracts.CreateTaskRequest{Prompt: "FAIL"}), contracts.TaskFailed)
	leave := w.watch(w.Client, task)
	w.rest()
	w.anonymously("GET", "/v1/no/such/route")
	w.eventually(func() bool { return strings.Contains(w.scrape(), "\nfoundry_hub_connections 1\n") })

	scraped, model := w.scrape(), `{model="`+pricedModel+`"`
	check.Text(t, scraped,
		`foundry_tasks{status="ready"} 1`, `foundry_tasks{status="failed"} 1`, `foundry_tasks{status="running"} 0`,
		`foundry_sandboxes{provider="local",status="running"} 2`, `foundry_actors{kind="task"} 2`, `foundry_mailbox_commands{kind="task"} 0`,
		`foundry_outbox_set_aside 0`, `foundry_database_up 1`, `foundry_hub_subscriptions 1`,
		`foundry_github_quota_limit{organization="acme"} 5000`, `foundry_github_quota_remaining{organization="acme"} 39`,
		`foundry_model_requests_total`+model+`,outcome="ok"} 2`, `foundry_model_requests_total`+model+`,outcome="quota"} 1`,
		`foundry_model_cost_dollars_total`+model+`} 0.5`, `foundry_model_tokens_total`+model+`,type="output"} 10000`,
		`foundry_http_requests_total{code="201",route="POST /v1/tasks"} 2`, `foundry_http_requests_total{code="401",route="unknown"} 1`)
	manual := string(must(os.ReadFile("../../docs/reference/metrics.md")))
	for _, name := range regexp.MustCompile(`(?m)^# TYPE (foundry_\w+)`).FindAllStringSubmatch(scraped, -1) {
		if !strings.Contains(manual, "`"+name[1]+"`") {
			t.Errorf("docs/reference/metrics.md lacks %s", name[1])
		}
	}
	leave()
	w.eventually(func() bool { return strings.Contains(w.scrape(), "\nfoundry_hub_subscriptions 0\n") })

	// Nobody handles this one, since its receiver has never been created.
	must(w.database().Exec(w.ctx, `INSERT INTO outbox (sender, number, envelope, due_at) VALUES ('history:x', 1, $1, now() - interval '1000 seconds')`,
		[]byte(`{"to":"task:task_none","name":"expire","body":{},"letter":{"sender":"history:x","number":1}}`)))
	check.Text(t, w.scrape(), "\nfoundry_outbox_age_seconds 10")

	for token, want := range map[string]int{"": 401, metricsToken + "x": 401, w.tokenFor("acme", contracts.RoleAdmin).Token: 404, w.token: 200} {
		check.Equal(t, "the status of a scrape with another token", w.anonymously("GET", "/metrics", "Authorization", "Bearer "+token).status, want)
	}
	check.Equal(t, "the status of the metrics' token elsewhere", w.anonymously("GET", "/v1/tasks", "Authorization", "Bearer "+metricsToken).status, 401)
}
