package workflow

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/repoconfig"
)

const (
	maxPromptBytes = 64 << 10
	// maxTextBytes bounds a script and a question.
	maxTextBytes    = 16 << 10
	defaultTimeout  = 30 * time.Minute
	maxTimeout      = 24 * time.Hour
	defaultAttempts = 3
	maxAttempts     = 20
)

// stageTable is a [[stage]].
type stageTable struct {
	Name        string                 `toml:"name"`
	Prompt      string                 `toml:"prompt"`
	Run         string                 `toml:"run"`
	Ask         string                 `toml:"ask"`
	Publish     bool                   `toml:"publish"`
	Verify      bool                   `toml:"verify"`
	Thread      string                 `toml:"thread"`
	Agent       string                 `toml:"agent"`
	Model       string                 `toml:"model"`
	Permissions string                 `toml:"permissions"`
	Hooks       []repoconfig.HookTable `toml:"hook"`
	Timeout     string                 `toml:"timeout"`
	OnFailure   string                 `toml:"on_failure"`
	MaxAttempts int                    `toml:"max_attempts"`
}

const kindKeys = "prompt, run, ask, verify = true or publish = true"

// owners has the keys that only some stages take, with the keys that make such a stage.
var owners = []struct {
	keys, kinds []string
}{
	{[]string{"thread", "agent", "model", "permissions", "hook"}, []string{"prompt"}},
	{[]string{"timeout"}, []string{"run", "verify"}},
}

// stage checks all that does not depend on the other stages.
func (r *reader) stage(i int, t stageTable) Stage {
	s, kind := Stage{Name: CleanName(t.Name)}, r.kindOf(i)
	switch kind {
	case "prompt":
		s.Kind, s.Text = contracts.StageAgent, r.text(i, kind, t.Prompt, maxPromptBytes)
		r.agentSettings(i, t, &s)
	case "ask":
		s.Kind, s.Text = contracts.StageGate, r.text(i, kind, t.Ask, maxTextBytes)
	case "run":
		s.Kind, s.Text, s.Timeout = contracts.StageCommand, r.text(i, kind, t.Run, maxTextBytes), r.timeout(i, t.Timeout, defaultTimeout)
	case "verify":
		s.Kind, s.Verify, s.Timeout = contracts.StageCommand, true, r.timeout(i, t.Timeout, 0)
	case "publish":
		s.Kind = contracts.StagePublish
	}
	if kind == "verify" && !t.Verify || kind == "publish" && !t.Publish {
		r.fault(at(i, kind), "%s = false does nothing; write true, or remove the stage", kind)
	}
	for _, owner := range owners {
		for _, key := range owner.keys {
			if kind != "" && r.index.Has(at(i, key)) && !slices.Contains(owner.kinds, kind) {
				r.fault(at(i, key), "%s is for a stage with %s, and this one has %s; remove it", key, strings.Join(owner.kinds, " or "), kind)
			}
		}
	}
	r.attempts(i, t, &s)
	return s
}

// kindOf returns the key that says what a stage does. It is empty unless there is just one.
func (r *reader) kindOf(i int) string {
	keys := slices.DeleteFunc([]string{"prompt", "run", "ask", "verify", "publish"}, func(key string) bool { return !r.index.Has(at(i, key)) })
	slices.SortStableFunc(keys, func(a, b string) int { return r.index.Line(at(i, a)) - r.index.Line(at(i, b)) })
	switch len(keys) {
	case 1:
		return keys[0]
	case 0:
		r.fault(at(i, ""), "the stage does nothing; give it one of %s", kindKeys)
	default:
		r.fault(at(i, keys[1]), "the stage has %s, and does only one thing; give each its own [[stage]]", strings.Join(keys, " and "))
	}
	return ""
}

func (r *reader) text(i int, key, text string, limit int) string {
	switch text = strings.TrimSpace(text); {
	case text == "":
		r.fault(at(i, key), "%s is empty; write it, or remove the stage", key)
	case len(text) > limit:
		r.fault(at(i, key), "%s is longer than %d KiB; put it in a file of the repository's, and name that", key, limit>>10)
		return ""
	case strings.ContainsRune(text, 0):
		r.fault(at(i, key), "%s cannot hold a NUL", key)
	}
	return text
}

func (r *reader) timeout(i int, text string, unwritten time.Duration) time.Duration {
	if !r.index.Has(at(i, "timeout")) {
		return unwritten
	}
	timeout, err := time.ParseDuration(strings.Join(strings.Fields(text), ""))
	if err != nil || timeout < time.Second || timeout > maxTimeout {
		r.fault(at(i, "timeout"), `write timeout with a unit, from "1s" to "%.0fh"`, maxTimeout.Hours())
	}
	return timeout
}

func (r *reader) agentSettings(i int, t stageTable, s *Stage) {
	s.Thread, s.Agent, s.Permissions = CleanName(t.Thread), contracts.AgentName(CleanName(t.Agent)), contracts.Permissions(strings.TrimSpace(t.Permissions))
	for _, name := range [][2]string{{"thread", s.Thread}, {"agent", string(s.Agent)}} {
		if r.index.Has(at(i, name[0])) && !validName(name[1]) {
			r.fault(at(i, name[0]), "%s is %.80q, and %s", name[0], name[1], nameRule)
		}
	}
	if r.index.Has(at(i, "permissions")) && !slices.Contains(contracts.PermissionLevels(), s.Permissions) {
		r.fault(at(i, "permissions"), "permissions is %.80q; write %q, %q or %q", s.Permissions, contracts.ReadOnly, contracts.ReadWrite, contracts.Full)
	}
	routes, err := model.ParseRoutes(t.Model)
	if s.Model = routes.String(); err != nil {
		r.fault(at(i, "model"), "%.300v", err)
	}
	if len(t.Hooks) > repoconfig.MaxHooks {
		r.fault(at(i, fmt.Sprint("hook.", repoconfig.MaxHooks)), "a stage has at most %d hooks; have one script call others", repoconfig.MaxHooks)
	}
	for n, table := range t.Hooks {
		hook, err := table.Hook()
		if s.Hooks = append(s.Hooks, hook); err != nil {
			r.fault(at(i, fmt.Sprint("hook.", n)), "hook: %v", err)
		}
	}
}

// attempts leaves a gate without a limit or a target unless they are written: each of its failures is a person's choice.
func (r *reader) attempts(i int, t stageTable, s *Stage) {
	s.OnFailure, s.MaxAttempts = CleanName(t.OnFailure), t.MaxAttempts
	limited := r.index.Has(at(i, "max_attempts"))
	switch {
	case limited && (s.MaxAttempts < 1 || s.MaxAttempts > maxAttempts):
		r.fault(at(i, "max_attempts"), "max_attempts is %d; write a number from 1 to %d", s.MaxAttempts, maxAttempts)
	case s.Kind == contracts.StageGate:
	case limited && !r.index.Has(at(i, "on_failure")):
		s.OnFailure = s.Name
	case !limited && s.OnFailure != "":
		s.MaxAttempts = defaultAttempts
	}
}
