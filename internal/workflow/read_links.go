package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/tomlfile"
)

// fileSuffix makes the variable that has the path of a value's file.
const fileSuffix = "_FILE"

func (r *reader) checkName(d Definition, i int) {
	name, path := d.Stages[i].Name, at(i, "name")
	switch first := d.Find(name); {
	case name == "":
		r.fault(path, `the stage has no name; write one such as name = "build"`)
	case !validName(name):
		r.fault(path, "name is %.80q, and %s", name, nameRule)
	case first < i:
		r.fault(path, "the stage on line %d is also called %q; rename one", r.index.Line(at(first, "name")), name)
	default:
		for other := range i {
			if a, b := d.Variable(i), d.Variable(other); a == b || a == b+fileSuffix || b == a+fileSuffix {
				r.fault(path, "the stages %.80q and %q would both set $%s for commands; rename one", d.Stages[other].Name, name, max(a, b))
			}
		}
	}
}

func (r *reader) checkReturn(d Definition, i int) {
	path, name := at(i, "on_failure"), d.Stages[i].OnFailure
	switch target := d.Find(name); {
	case !r.index.Has(path):
	case target < 0:
		var earlier []string
		for _, stage := range d.Stages[:i+1] {
			earlier = append(earlier, stage.Name)
		}
		r.fault(path, "on_failure is %.80q, and no stage is called that; the nearest is %.80q", name, tomlfile.Nearest(name, earlier))
	case target > i:
		r.fault(path, "on_failure is %.80q, which comes later; name this stage or an earlier one", name)
	}
}

// checkThread holds a thread to one agent, since no agent can resume another's conversation.
func (r *reader) checkThread(d Definition, i int) {
	stage := d.Stages[i]
	first := slices.IndexFunc(d.Stages, func(other Stage) bool { return other.Thread == stage.Thread })
	if other := d.Stages[first]; stage.Thread != "" && other.Agent != stage.Agent {
		r.fault(at(i, "agent"), "the thread %.80q has the agent %.80s in the stage %.80q, and %.80s here; write the same agent in both, or use another thread",
			stage.Thread, cmp.Or(other.Agent, "of the task"), other.Name, cmp.Or(stage.Agent, "that of the task"))
	}
}

// checkPlaceholders also gives those of a prompt or a question their stored spelling.
func (r *reader) checkPlaceholders(d Definition, i int) {
	stage, seen := &d.Stages[i], map[string]bool{}
	key := map[contracts.StageKind]string{contracts.StageAgent: "prompt", contracts.StageGate: "ask", contracts.StageCommand: "run"}[stage.Kind]
	stage.Text = Placeholder.ReplaceAllStringFunc(stage.Text, func(placeholder string) string {
		name := CleanName(Placeholder.FindStringSubmatch(placeholder)[1])
		if !seen[name] && len(r.faults) < tomlfile.MaxFaults {
			if cause := d.misuseOf(name, i); cause != "" {
				r.faultOn(r.index.LineOf(at(i, key), placeholder), "%s", cause)
			}
		}
		if seen[name] = true; stage.Kind == contracts.StageCommand {
			return placeholder
		}
		return "{{" + name + "}}"
	})
}

// misuseOf says what is wrong with a placeholder in a stage's text, if anything.
func (d Definition) misuseOf(name string, i int) string {
	known, variables := []string{NameTask, NameFailure}, []string{"FOUNDRY_TASK", "FOUNDRY_FAILURE"}
	for n, stage := range d.Stages {
		known, variables = append(known, StagePrefix+stage.Name), append(variables, d.Variable(n))
	}
	stage, ofStage := strings.CutPrefix(name, StagePrefix)
	found, inScript := slices.Index(known, name), d.Stages[i].Kind == contracts.StageCommand
	switch {
	// Any other in a script is its own, such as a template for another program.
	case inScript && found < 0 && !ofStage:
	case found < 0:
		return fmt.Sprintf("unknown placeholder {{%.80s}}; the nearest known one is {{%.80s}}", name, tomlfile.Nearest(name, known))
	case inScript:
		return fmt.Sprintf(`a script gets no {{%.80s}}, whose text could run as code; write "$%.100s", or read the file "$%.100[2]s%s"`, name, variables[found], fileSuffix)
	case ofStage && !d.mayPrecede(d.Find(stage), i):
		return fmt.Sprintf("{{%.80s}} is always empty here, since that stage never ends before this one begins; "+
			"name an earlier stage, or one whose on_failure leads back here", name)
	}
	return ""
}

// mayPrecede reports whether a stage can have a result when another begins: it is earlier, or a run can get back from it.
func (d Definition) mayPrecede(stage, other int) bool {
	// A run that has come to a stage can fail at any later one, and at those that it goes back through.
	reach := stage
	for i := len(d.Stages) - 1; i >= reach; i-- {
		target := d.Find(d.Stages[i].OnFailure)
		if target < 0 && d.Stages[i].Kind == contracts.StageGate {
			target = Run{Definition: d, Progress: Progress{At: i}}.beforeGate()
		}
		if target >= 0 && target <= other {
			return true
		}
		if target >= 0 {
			reach = min(reach, target)
		}
	}
	return stage < other
}
