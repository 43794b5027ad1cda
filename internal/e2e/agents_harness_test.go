//go:build agents

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

var installedAgents = flag.String("installed", "", "a folder of installed agents to use and keep, in place of installing them anew")

// realAgent is one of the built-in definitions, and how its default model calls its tools.
type realAgent struct {
	name, title string
	// shell is its tool for commands, and command the input for one.
	shell   string
	command func(line string, asking bool) map[string]any
	// program is a pattern for the command line of the process that does its work.
	program   string
	steerable bool
	// These are directives that read the README, change its heading, and show a plan.
	read, plan string
	edit       []string
	// delegate gives a subagent the task, a JSON string, that stands for its %s.
	delegate string
}

var realAgents = []realAgent{
	{
		name: "claude", title: "Claude Code", shell: "Bash", program: "claude-agent-acp", steerable: true,
		read:     `CALL: Read {"file_path":"/checkout/README.md"}`,
		edit:     []string{`CALL: Read {"file_path":"/checkout/README.md"}`, `CALL: Edit {"file_path":"/checkout/README.md","old_string":"API","new_string":"Service"}`},
		plan:     `CALL: TaskCreate {"subject":"Rename it","description":"The heading."}`,
		delegate: `CALL: Agent {"description":"Help","subagent_type":"general-purpose","prompt":%s}`,
		command:  func(line string, _ bool) map[string]any { return map[string]any{"command": line} },
	},
	{
		name: "codex", title: "Codex", shell: "exec_command", program: "codex-acp", steerable: true,
		read:     "RUN: cat README.md",
		edit:     []string{`CALL: exec_command {"cmd":"apply_patch <<'E'\n*** Begin Patch\n*** Update File: README.md\n@@\n-# API\n+# Service\n*** End Patch\nE"}`},
		plan:     `CALL: update_plan {"plan":[{"step":"Rename it","status":"pending"}]}`,
		delegate: `CALL: spawn_agent {"task_name":"help","fork_turns":"none","message":%s}` + "\nCALL: wait_agent {}",
		command: func(line string, asking bool) map[string]any {
			// Unless the model waits for it, a command goes on in the background.
			input := map[string]any{"cmd": line, "yield_time_ms": 300_000}
			if asking {
				input["sandbox_permissions"], input["justification"] = "require_escalated", "It writes a file."
			}
			return input
		},
	},
	{
		name: "opencode", title: "OpenCode", shell: "bash", program: "opencode acp",
		read:     `CALL: read {"filePath":"/checkout/README.md"}`,
		edit:     []string{`CALL: read {"filePath":"/checkout/README.md"}`, `CALL: edit {"filePath":"/checkout/README.md","oldString":"API","newString":"Service"}`},
		plan:     `CALL: todowrite {"todos":[{"content":"Rename it","status":"pending","priority":"high"}]}`,
		delegate: `CALL: task {"description":"Help","subagent_type":"general","prompt":%s}`,
		command: func(line string, _ bool) map[string]any {
			return map[string]any{"command": line, "description": "Run it"}
		},
	},
}

var directiveLine = regexp.MustCompile(`(?m)^(RUN|CALL|HOLD|THINK|SAY|STREAM): `)

// script is [fakemodel.Directives] for an agent that has its own tools, and adds texts of its own to the user's.
// A command that ends in "# ask" is one for which a model would ask Codex to leave its read-only mode.
// One that ends in "# again" is repeated until the user says something else.
func (a realAgent) script(conversation fakemodel.Conversation) fakemodel.Reply {
	conversation.History = slices.DeleteFunc(slices.Clone(conversation.History), func(m fakemodel.Message) bool {
		return m.Role == fakemodel.RoleUser && !directiveLine.MatchString(m.Text)
	})
	for i, message := range slices.Backward(conversation.History) {
		if message.Role == fakemodel.RoleUser {
			if strings.Contains(message.Text, "# again\n") {
				conversation.History = conversation.History[:i+1]
			}
			break
		}
	}
	reply := fakemodel.Directives(conversation)
	for i, call := range reply.Calls {
		var input struct{ Command string }
		if call.Name == "shell" && json.Unmarshal([]byte(call.Input), &input) == nil {
			encoded, _ := json.Marshal(a.command(input.Command, strings.HasSuffix(input.Command, "# ask")))
			call = fakemodel.Call{Name: a.shell, Input: string(encoded)}
		}
		// Codex has its newer models call most tools from JavaScript.
		if slices.Contains(conversation.Tools, "exec") && !slices.Contains(conversation.Tools, call.Name) {
			call = fakemodel.Call{Name: "exec", Input: `// @exec: {"yield_time_ms": 300000}` + "\ntext(await tools." + call.Name + "(" + call.Input + "))"}
		}
		reply.Calls[i] = call
	}
	reply.Usage = fakemodel.Usage{Input: 1000, Output: 10}
	return reply
}

// agentWorld is a server on which one real agent is tried.
type agentWorld struct {
	*world
	realAgent
	server *server
}

func newAgentWorld(t *testing.T, a realAgent, adjust ...func(*world)) *agentWorld {
	w := &agentWorld{world: newWorld(t, a.script), realAgent: a}
	// The server installs from this machine's registries, so it gets what says where those are.
	for _, name := range []string{"npm_config_registry", "HTTPS_PROXY", "SSL_CERT_FILE", "FOUNDRY_CONDA_CHANNEL"} {
		if value, ok := os.LookupEnv(name); ok {
			w.settings[name] = value
		}
	}
	if *installedAgents != "" {
		check.NoError(t, os.Symlink(*installedAgents, filepath.Join(w.env["FOUNDRY_HOME"], "agents")))
	}
	for _, f := range adjust {
		f(w.world)
	}
	w.server = w.begin()
	return w
}

// agentTask is a task of the agent's, whose transcript is shown if its test fails.
type agentTask struct {
	terminal
	id, session string
}

func (w *agentWorld) task(t *testing.T, permissions contracts.Permissions, lines ...string) agentTask {
	t.Helper()
	term := w.terminal
	term.t = t
	created := runJSON[contracts.Task](term, "task", "create", "--repo", "acme/api", "--agent", w.name, "--permissions", string(permissions), prompt(lines...))
	task := agentTask{terminal: term, id: string(created.ID), session: string(created.Sessions[0].ID)}
	t.Cleanup(func() {
		if t.Failed() {
			transcript, _ := term.command(context.WithoutCancel(t.Context()), "foundry", "session", "log", task.session).Output()
			t.Logf("the transcript:\n%s", transcript)
		}
	})
	return task
}

// prompt puts directives between plain lines, since an agent may wrap a message.
func prompt(lines ...string) string { return "Please:\n" + strings.Join(lines, "\n") + "\nThanks." }

func (task agentTask) send(lines ...string) {
	task.run("session", "send", task.session, prompt(lines...))
}

// settle waits for the task to come to a status.
func (task agentTask) settle(want contracts.TaskStatus) contracts.Task {
	task.t.Helper()
	task.try("", "task", "wait", task.id, "--timeout", "10m")
	settled := runJSON[contracts.Task](task.terminal, "task", "view", task.id)
	if settled.Status != want {
		task.t.Fatalf("the task is %s (%s), want %s", settled.Status, settled.Error, want)
	}
	return settled
}

func (task agentTask) shell(script string) string {
	task.t.Helper()
	return task.run("task", "exec", task.id, "--", "bash", "-ec", script)
}

// until follows the transcript until it has so many events of a type, and returns it.
func (task agentTask) until(eventType contracts.EventType, count int) (read string) {
	task.t.Helper()
	follower := task.start("foundry", "session", "log", task.session, "--follow", "--json")
	for range count {
		read += follower.until(task.t, `"`+string(eventType)+`"`)
	}
	return read
}

// story is the transcript in short, without what varies with timing.
func (task agentTask) story() (lines []string) {
	task.t.Helper()
	for _, event := range task.events(task.session) {
		var data struct {
			Text, Name, Outcome, Tool, Decision string
			Input                               struct{ Command, Path string }
			Failed                              bool
		}
		check.NoError(task.t, json.Unmarshal(event.Data, &data))
		switch event.Type {
		case contracts.EventToolStarted:
			lines = append(lines, data.Name+" "+data.Input.Command+data.Input.Path)
		case contracts.EventToolFinished:
			lines = append(lines, map[bool]string{false: "ok", true: "failed"}[data.Failed])
		case contracts.EventMessageAssistant:
			lines = append(lines, "says "+data.Text)
		case contracts.EventMessageReasoning:
			lines = append(lines, "thinks "+data.Text)
		case contracts.EventQuestionAsked:
			lines = append(lines, "asks for "+data.Tool)
		case contracts.EventTurnFinished:
			lines = append(lines, data.Outcome)
		default:
		}
	}
	return lines
}

func (task agentTask) outputs() (texts []string) {
	for _, result := range dataOf[contracts.ToolFinished](task.t, task.events(task.session), contracts.EventToolFinished) {
		texts = append(texts, strings.TrimSpace(result.Output))
	}
	return texts
}

// heard returns all that the user has said in the model's latest request with tools.
func (w *agentWorld) heard() string {
	var said strings.Builder
	for _, request := range slices.Backward(w.model.Requests()) {
		if len(request.Conversation.Tools) == 0 {
			continue
		}
		for _, message := range request.Conversation.History {
			said.WriteString(string(message.Role) + ": " + message.Text + "\n")
		}
		break
	}
	return said.String()
}
