package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/api"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakegithub"
)

// hidden is in the title, the branch and the transcript of a task in acme/api.
const hidden = "skunkworks"

// cast is a team's server with a task, and those who try to get at it.
type cast struct {
	*world
	task contracts.Task
	// viewer can write to acme/api on GitHub, and reader is a member who can only read it.
	// barred is a member who has another repository, and outsider an admin of another organization.
	viewer, reader, barred, outsider signedIn
	// real has a value for each parameter and field, and unreal others for which nothing exists.
	real, unreal map[string]string
}

func assemble(t *testing.T) cast {
	w := startAsTeam(t)
	w.github.AddUser("rea", "")
	w.github.SetMember("acme", "rea", "member")
	w.repository.SetPermission("mia", "write")
	w.repository.SetPermission("rea", "read")
	must(w.github.CreateRepository("acme/docs", "main", nil)).SetPermission("max", "write")
	must(w.github.CreateRepository("globex/web", "main", nil))
	w.github.SetMember("globex", "sam", "admin")
	w.github.Install("globex")
	must(w.Admit(w.ctx, "globex"))
	w.deliver()
	w.post(fakegithub.Delivery{ID: "ping-1", Event: "ping", Payload: fmt.Appendf(nil, `{"organization":{"id":%d}}`, w.repository.OwnerID())})
	w.drain()
	must(w.SetRole(w.ctx, "acme", "mia", contracts.RoleViewer))

	task := w.settle(w.create(contracts.CreateTaskRequest{Prompt: hidden + "\nRUN: echo " + hidden + " > README.md"}), contracts.TaskReady)
	attachment := must(w.Attach(w.ctx, "acme/api", "notes", []byte(hidden)))
	must(w.Send(w.ctx, task.Sessions[0].ID, "Read this", attachment))
	w.settle(task, contracts.TaskReady)
	c := cast{world: w, task: task, viewer: w.browserOf("mia"), reader: w.browserOf("rea"), barred: w.browserOf("max"), outsider: w.browserOf("sam")}
	c.real = map[string]string{
		"organization": string(task.OrganizationID), "owner": "acme", "repository": string(task.RepositoryID), "task": string(task.ID),
		"session": string(task.Sessions[0].ID), "sandbox": string(task.SandboxID), "delivery": "ping-1", "user": "user_owner",
		"token": string(w.tokenFor("acme", contracts.RoleMember).ID), "digest": attachment.Blob.Digest(),
		"terminal": "term_none", "port": "3000", "process": "99999",
	}
	c.unreal = maps.Clone(c.real)
	maps.Copy(c.unreal, map[string]string{
		"organization": "org_404", "owner": "nobody", "repository": "repo_404", "task": "task_404", "session": "session_404",
		"sandbox": "sandbox_404", "delivery": "ping-404", "user": "user_404", "token": "token_404",
	})
	return c
}

// asUnreal words an answer about what exists as it would be about what does not.
func (c cast) asUnreal(text string) string {
	for name, value := range c.real {
		text = strings.ReplaceAll(text, value, c.unreal[name])
	}
	return text
}

func (c cast) wantNothingOfTheTask(what, text string) {
	c.t.Helper()
	for _, secret := range []string{hidden, "acme/api", c.real["repository"], c.real["task"], c.real["session"]} {
		if strings.Contains(text, secret) {
			c.t.Errorf("%s gives away %s: %.300s", what, secret, text)
		}
	}
}

// example makes the least value that a schema takes.
func example(schemas huma.Registry, name string, schema *huma.Schema, values map[string]string) any {
	if schema.Ref != "" {
		schema = schemas.SchemaFromRef(schema.Ref)
	}
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case values[name] != "":
		return values[name]
	case schema.Type == huma.TypeObject:
		fields := map[string]any{}
		for _, field := range schema.Required {
			fields[field] = example(schemas, field, schema.Properties[field], values)
		}
		return fields
	case schema.Type == huma.TypeArray:
		return []any{example(schemas, "", schema.Items, values)}
	case schema.Type == huma.TypeBoolean:
		return false
	case schema.Type != huma.TypeString:
		return 1
	case strings.Contains(schema.Pattern, "{64}"):
		return strings.Repeat("0", 64)
	}
	return "anything"
}

// requestFor returns a request that only access can refuse. It names a resource wherever it must, and in no filter.
func requestFor(schemas huma.Registry, op *huma.Operation, values map[string]string) (path, body string) {
	path, query := op.Path, "?"
	for _, parameter := range op.Parameters {
		value := fmt.Sprint(example(schemas, parameter.Name, parameter.Schema, values))
		if path = strings.ReplaceAll(path, "{"+parameter.Name+"}", value); parameter.In == "query" && parameter.Required {
			query += parameter.Name + "=" + value + "&"
		}
	}
	if op.RequestBody != nil {
		if body = "bytes"; op.RequestBody.Content["application/json"] != nil {
			body = string(must(json.Marshal(example(schemas, "", op.RequestBody.Content["application/json"].Schema, values))))
		}
	}
	switch op.OperationID {
	case "getFile", "getFilePatch", "getFileVersion":
		query = strings.ReplaceAll(query, "path=anything&", "") + "path=README.md"
	case "addRepository":
		body = `{"repository":"` + values["owner"] + `/api"}`
	}
	return path + query, body
}

// What a route allows is written down here a second time, so that a slip in its own rule shows.
var (
	// public go by a signature, a code or a state, if they tell anything at all.
	public = []string{"getHealth", "getReadiness", "receiveDelivery", "signIn", "getSignInMethods", "beginGitHubSignIn", "finishGitHubSignIn", "noteInstallation"}
	// ofTheCaller change nothing but the caller's own sign-ins.
	ofTheCaller = []string{"createSignInLink", "signOut", "approveLogin"}
	// viewersWrite are marks that nobody else sees.
	viewersWrite = []string{"setReviewMark", "markRead", "markUnread"}
	// viewersDoNotRead are reads that take more than the role viewer.
	viewersDoNotRead = []string{
		"getDraft", "attachTerminal", "connectPort", "getSettings", "getGitHubApp", "getWebhookHealth", "listDeliveries", "getDelivery", "getDeliveryBody", "listNodes", "getBackup", "getDiagnosis",
	}
)

// TestEveryRouteKeepsEachPersonToTheirRights takes its routes from the OpenAPI document, so a new one cannot be forgotten.
func TestEveryRouteKeepsEachPersonToTheirRights(t *testing.T) {
	t.Parallel()
	c := assemble(t)
	document, tried := api.OpenAPI(), 0
	before := c.actions(client.HistoryFilter{})
	for _, item := range document.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil && !slices.Contains(public, op.OperationID) {
				c.tryRoute(document.Components.Schemas, op)
				tried++
			}
		}
	}
	check.Equal(t, "whether over 80 routes were tried", tried > 80, true)
	check.Equal(t, "the history after all that was refused", c.actions(client.HistoryFilter{}), before)
}

func (c cast) tryRoute(schemas huma.Registry, op *huma.Operation) {
	t, id := c.t, op.OperationID
	as := func(who signedIn, values map[string]string) (int, string) {
		path, body := requestFor(schemas, op, values)
		return c.request(op.Method, path, body, "Authorization", "", "Cookie", who.pair())
	}
	path, body := requestFor(schemas, op, c.real)
	for _, authorization := range []string{"", "Bearer foundry_unknown"} {
		if status, _ := c.request(op.Method, path, body, "Authorization", authorization); status != 401 {
			t.Errorf("%s as nobody: %d", id, status)
		}
	}
	if id == "subscribe" || slices.Contains(ofTheCaller, id) {
		return
	}
	names := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(path+body, c.real[kind]) })
	}
	inRepository := names("repository", "task", "session")

	forViewers := (op.Method == http.MethodGet || slices.Contains(viewersWrite, id)) && !slices.Contains(viewersDoNotRead, id)
	for who, browser := range map[string]signedIn{"a viewer": c.viewer, "a member who can only read": c.reader} {
		if status, answer := as(browser, c.real); (status == 404) == forViewers {
			t.Errorf("%s as %s: %d %.300s", id, who, status, answer)
		}
	}

	for who, shutOut := range map[string]struct {
		signedIn
		refused bool
	}{
		"a member without the repository":  {c.barred, inRepository || !forViewers},
		"an admin of another organization": {c.outsider, inRepository || names("organization", "owner", "delivery", "token") || op.Method != http.MethodGet},
	} {
		status, answer := as(shutOut.signedIn, c.real)
		if !shutOut.refused {
			c.wantNothingOfTheTask(id+" as "+who, answer)
			continue
		}
		if _, ofNothing := as(shutOut.signedIn, c.unreal); status != 404 || c.asUnreal(answer) != ofNothing {
			t.Errorf("%s as %s: %d %.300s, and for what does not exist %.300s", id, who, status, answer, ofNothing)
		}
	}
}

// TestEveryTopicKeepsEachPersonToTheirRights has the kinds of topic from the server's own table.
func TestEveryTopicKeepsEachPersonToTheirRights(t *testing.T) {
	t.Parallel()
	c := assemble(t)
	// all returns a topic's snapshot and every event up to that.
	all := func(as *client.Client, topic contracts.Topic) (string, error) {
		snapshot, err, _ := c.follow(as.Subscribe(c.ctx, topic)).pull()
		text, events := snapshot.Data, c.follow(as.SubscribeAfter(c.ctx, topic, 0))
		for seq := int64(0); err == nil && seq < snapshot.Seq; {
			event := events.next()
			text, seq = append(text, event.Data...), event.Seq
		}
		return string(text), err
	}
	_, err := all(c.Client, "unknown:1")
	wantProblem(t, err, contracts.CodeInvalid)
	about := map[string]string{"history": "organization", "usage": "organization", "presence": "task", "schedules": "repository"}

	for kind := range strings.FieldsSeq("app " + regexp.MustCompile(`\[(.+)]`).FindStringSubmatch(err.Error())[1]) {
		subject := kind
		if about[kind] != "" {
			subject = about[kind]
		}
		topic, ofNothing := contracts.Topic(kind+":"+c.real[subject]), contracts.Topic(kind+":"+c.unreal[subject])
		if kind == "app" {
			topic = contracts.AppTopic
		}
		_, err := all(must(client.New(c.url, "foundry_unknown")), topic)
		wantProblem(t, err, contracts.CodeUnauthenticated)

		for who, try := range map[string]struct {
			signedIn
			admitted, seesTask bool
		}{
			"a viewer":                         {c.viewer, kind != "user", true},
			"a member without the repository":  {c.barred, kind == "app" || subject == "organization", false},
			"an admin of another organization": {c.outsider, kind == "app", false},
		} {
			text, err := all(try.Client, topic)
			switch {
			case try.admitted != (err == nil):
				t.Errorf("%s as %s: %v", topic, who, err)
			case !try.admitted:
				_, other := all(try.Client, ofNothing)
				wantProblem(t, other, contracts.CodeNotFound, c.asUnreal(err.Error()))
			case !try.seesTask:
				c.wantNothingOfTheTask(fmt.Sprint(topic, " as ", who), text)
			case kind == "organization" || kind == "history":
				check.Text(t, text, hidden)
			}
		}
	}
	text := must(all(c.outsider.Client, contracts.AppTopic))
	check.Equal(t, "whether the outsider hears of acme", strings.Contains(text, "acme"), false)
}
