package roster

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/npm"
)

var (
	// agentName is safe as a folder's name, and in a URL.
	agentName    = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// placeholder also matches the near misses, which would reach the agent as they are.
	placeholder  = regexp.MustCompile(`\{\{ *[\w.-]{1,24} *\}\}`)
	placeholders = []string{"{{model}}", "{{api}}", "{{baseUrl}}", "{{key}}", "{{dir}}", "{{contextWindow}}", "{{maxOutput}}", "{{inputs}}"}
	levels       = contracts.PermissionLevels()
)

// Fault is what is wrong with one key of a definition or, if Key is empty, with its name.
type Fault struct {
	Key   string
	Cause error
}

// Faults is the error of [Definition.Check].
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = strings.TrimPrefix(fmt.Sprintf("%s: %v", fault.Key, fault.Cause), ": ")
	}
	return strings.Join(lines, "\n")
}

// unless notes a fault if ok is false.
func (f *Faults) unless(ok bool, key, cause string) {
	if !ok {
		*f = append(*f, Fault{key, errors.New(cause)})
	}
}

// Check returns all the [Faults] of a definition, or nil. They quote no value, since one may be a token.
func (d Definition) Check() error {
	var f Faults
	f.unless(agentName.MatchString(string(d.Name)), "", "name an agent with at most 40 lower-case letters, digits, - and _, and begin with a letter")
	f.unless(d.Name != contracts.AgentFoundry, "", "that is the built-in agent's name; choose another")
	f.unless(!strings.ContainsFunc(d.Title, unicode.IsControl), "title", "write it on one line")
	if _, err := npm.ParseSpec(d.Package); d.Package != "" && err != nil {
		f = append(f, Fault{"package", err})
	}

	f.unless(len(d.Command) > 0 && strings.TrimSpace(d.Command[0]) != "", "command", `list the program and its arguments, as in ["my-agent", "--acp"]`)
	f.unless(len(d.Command) == 0 || !strings.Contains(d.Command[0], " ") || path.IsAbs(d.Command[0]), "command",
		`no shell splits it, so give each argument its own quotes, as in ["my-agent", "--acp"]`)
	f.text("command", strings.Join(d.Command, "\n"))

	known := len(d.APIs) > 0
	for _, api := range d.APIs {
		known = known && offers[api].provider != ""
	}
	f.unless(known, "apis", `list one or more of "messages", "responses" and "chat"`)
	for _, level := range slices.Sorted(maps.Keys(d.Modes)) {
		f.unless(slices.Contains(levels, level), fmt.Sprintf("modes.%s", level), "the levels are read-only, read-write and full")
	}
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		f.unless(variableName.MatchString(name), "env", "name each variable with letters, digits and _, and begin with no digit")
		if variableName.MatchString(name) {
			f.text("env."+name, d.Env[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Files)) {
		key, local := fmt.Sprintf("files.%q", name), strings.TrimPrefix(name, "~/")
		f.unless(isWithin(local) && path.Clean(local) == local && !placeholder.MatchString(name), key,
			`write the path of a file from the agent's own folder, as in "conf/settings.json", or from the sandbox's home, as in "~/.acmerc"`)
		f.text(key, d.Files[name])
	}
	f.unless(d.Meta == "" || json.Unmarshal([]byte(d.Meta), new(map[string]json.RawMessage)) == nil, "meta", "write a JSON object, in single quotes")
	for i, glob := range d.Skip {
		f.unless(doublestar.ValidatePattern(glob) && isWithin(glob), "skip",
			fmt.Sprintf(`entry %d is no glob from the agent's own folder, such as "logs/**"`, i+1))
	}
	if len(f) == 0 {
		return nil
	}
	return f
}

// text checks what is expanded and then handed to the agent.
func (f *Faults) text(key, text string) {
	f.unless(!strings.ContainsRune(text, 0), key, "it holds a NUL")
	found := placeholder.FindAllString(text, -1)
	slices.Sort(found)
	for _, name := range slices.Compact(found) {
		f.unless(slices.Contains(placeholders, name), key, fmt.Sprintf("there is no placeholder %s; use %s", name, strings.Join(placeholders, ", ")))
	}
}

func isWithin(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.HasPrefix(name, "~") && !strings.ContainsFunc(name, unicode.IsControl)
}
