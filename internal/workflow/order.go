package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// Order is a stage as it is to be carried out this time. The text of a prompt or a question has its values filled in.
type Order struct {
	Visit int
	Stage
	// Resume is the conversation that an agent goes on with.
	Resume Conversation `json:",omitzero"`
	// Variables are a command's, by their names.
	Variables map[string]Value `json:",omitempty"`
}

func (r Run) order() Order {
	order := Order{Visit: len(r.Visits) + 1, Stage: r.Definition.Stages[r.At]}
	values := map[string]Value{NameTask: r.Task, NameFailure: r.failure().Value}
	for i, stage := range r.Definition.Stages {
		values[StagePrefix+stage.Name] = r.resultOf(i).Value
	}
	switch order.Kind {
	case contracts.StageCommand:
		order.Variables = map[string]Value{"FOUNDRY_TASK": r.Task, "FOUNDRY_FAILURE": values[NameFailure]}
		for i := range r.Definition.Stages {
			order.Variables[r.Definition.Variable(i)] = r.resultOf(i).Value
		}
	case contracts.StageAgent:
		// A visit that never reached its agent has no conversation.
		last, _ := r.latest(func(v Visit) bool { return v.Length > 0 && r.Definition.Stages[v.Stage].sharesThread(order.Stage) })
		prompt, used := fill(order.Text, values)
		order.Resume, order.Text = last.Conversation, r.summary(last.Number, used)+prompt
	default:
		order.Text, _ = fill(order.Text, values)
	}
	return order
}

func (r Run) resultOf(stage int) Visit {
	visit, _ := r.latest(func(v Visit) bool { return v.Stage == stage && v.State != contracts.StageStopped })
	return visit
}

// failure returns the latest failure that is still its stage's result.
func (r Run) failure() Visit {
	visit, _ := r.latest(func(v Visit) bool { return v.State == contracts.StageFailed && r.resultOf(v.Stage).Number == v.Number })
	return visit
}

// summary tells a conversation what it has not been part of, which is all after a visit. It leaves out the values that the prompt has.
func (r Run) summary(after int, used map[string]bool) string {
	var parts []string
	if after == 0 && !used[NameTask] {
		parts = append(parts, "The task:\n"+r.Task.Text)
	}
	failure := r.failure()
	for _, visit := range r.Visits[after:] {
		stage := r.Definition.Stages[visit.Stage]
		if visit.Remarks != "" && !visit.Undone {
			parts = append(parts, fmt.Sprintf("During the stage %q a person has written:\n%s", stage.Name, visit.Remarks))
		}
		if r.resultOf(visit.Stage).Number != visit.Number || visit.State == contracts.StageSkipped {
			continue
		}
		part := tell(stage, visit)
		if visit.Text != "" && !used[StagePrefix+stage.Name] && (!used[NameFailure] || visit.Number != failure.Number) {
			part += fmt.Sprintf("\n<result>\n%s\n</result>", visit.Text)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	now := fmt.Sprintf("You are now at the stage %q of the workflow %q", r.Definition.Stages[r.At].Name, r.Definition.Name)
	if failure.Number > after && failure.Stage >= r.At {
		now += fmt.Sprintf(", which has come back to it because of %q. See to that first", r.Definition.Stages[failure.Stage].Name)
	}
	return strings.Join(append(parts, now+":"), "\n\n") + "\n\n"
}

func tell(stage Stage, visit Visit) string {
	switch passed := visit.State == contracts.StagePassed; {
	case stage.Kind == contracts.StageGate && passed:
		return fmt.Sprintf("At the stage %q a person has said yes.", stage.Name)
	case stage.Kind == contracts.StageGate:
		return fmt.Sprintf("At the stage %q a person has said no.", stage.Name)
	case !passed && stage.Kind == contracts.StageCommand:
		return fmt.Sprintf("The stage %q has failed: %s. Its script:\n%s", stage.Name, visit.Cause, stage.Text)
	case !passed:
		return fmt.Sprintf("The stage %q has failed: %s.", stage.Name, strings.TrimSuffix(visit.Cause, "."))
	case stage.Kind == contracts.StageAgent:
		return fmt.Sprintf("Another agent has done the stage %q.", stage.Name)
	}
	return fmt.Sprintf("The stage %q has passed.", stage.Name)
}

// Sequel returns the stage whose conversation people go on with after the run: the latest agent's that could change files, or else the latest.
func (r Run) Sequel() (Stage, Conversation) {
	if sequel := r.sequel(); sequel.Number > 0 {
		return r.Definition.Stages[sequel.Stage], sequel.Conversation
	}
	return Stage{}, Conversation{}
}

// Interrupted returns the stage that the run has been stopped in, if that becomes the sequel once it reports a conversation.
func (r Run) Interrupted() (_ Stage, found bool) {
	if len(r.Visits) == r.Since {
		return Stage{}, false
	}
	last := r.Visits[len(r.Visits)-1]
	stage := r.Definition.Stages[last.Stage]
	return stage, stage.Kind == contracts.StageAgent && last.State == contracts.StageStopped && last.Length == 0 && r.succeeds(last, r.sequel())
}

// Continued has the sequel's conversation take in what people have said in it since the run ended.
func (r Run) Continued(present Conversation) Run {
	if sequel := r.sequel(); sequel.Number > 0 && present.Length > 0 {
		r.Visits = slices.Clone(r.Visits)
		r.Visits[sequel.Number-1].Conversation = present
	}
	return r
}

func (r Run) sequel() (sequel Visit) {
	for _, visit := range r.Visits {
		if visit.Length > 0 && r.succeeds(visit, sequel) {
			sequel = visit
		}
	}
	return sequel
}

// succeeds reports whether a later visit takes the place of a sequel.
func (r Run) succeeds(visit, sequel Visit) bool {
	writes := func(v Visit) bool {
		return v.Number > 0 && r.Definition.Stages[v.Stage].Permissions != contracts.ReadOnly
	}
	return !visit.Undone && (writes(visit) || !writes(sequel))
}
