package workflow

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

var feature = Definition{Name: "feature", Stages: []Stage{
	{Name: "plan", Kind: contracts.StageAgent, Text: "Plan {{ task }}", Thread: "main", Permissions: contracts.ReadOnly},
	{Name: "approve", Kind: contracts.StageGate, Text: "Build {{stages.plan}}?"},
	{Name: "build", Kind: contracts.StageAgent, Text: "Build it.", Thread: "main"},
	{Name: "verify", Kind: contracts.StageCommand, Text: "make test", OnFailure: "build", MaxAttempts: 2},
	{Name: "review", Kind: contracts.StageAgent, Text: "Review it.", Permissions: contracts.ReadOnly},
}}

// story plays a run, in which each stage takes a second and costs one micro.
type story struct {
	Run
	t   *testing.T
	now time.Time
}

func tale(t *testing.T, definition Definition) *story {
	return &story{Run: Start(definition, ValueOf([]byte("a {{failure}} counter"))), t: t}
}

// does checks which stage is next, ends it, and returns its order.
func (s *story) does(name string, state contracts.StageState, result string) Order {
	s.t.Helper()
	var order *Order
	if s.Run, order = s.Begin(s.now, len(s.Visits)+1); order == nil || order.Name != name {
		s.t.Fatalf("the order is %+v, want one for %s; the run is %+v", order, name, s.Progress)
	}
	outcome := Outcome{State: state, Value: ValueOf([]byte(result)), CostMicros: 1}
	if state == contracts.StageFailed {
		outcome.Cause, outcome.Final = "it broke", order.Kind == contracts.StageGate && result == ""
	}
	if order.Kind == contracts.StageAgent {
		outcome.Conversation = Conversation{Line: order.Visit, Length: 10}
	}
	s.now = s.now.Add(time.Second)
	s.Run = s.End(s.now, order.Visit, outcome)
	return *order
}

func (s *story) passes(name, result string) Order {
	s.t.Helper()
	return s.does(name, contracts.StagePassed, result)
}

func (s *story) fails(name, result string) Order {
	s.t.Helper()
	return s.does(name, contracts.StageFailed, result)
}

func (s *story) is(want string) {
	s.t.Helper()
	view := s.View()
	got := fmt.Sprint(view.Status, ":")
	for _, stage := range view.Stages {
		got += fmt.Sprintf(" %s×%d", stage.State, stage.Attempts)
	}
	check.Equal(s.t, "the run", got, want)
}

func approved(t *testing.T) *story {
	s := tale(t, feature)
	s.passes("plan", "the plan")
	s.passes("approve", "")
	return s
}

func TestAThreadGoesOnAndOthersGetASummary(t *testing.T) {
	s := tale(t, feature)
	check.Equal(t, "the first prompt, whose value is not filled in again", s.passes("plan", "the plan").Text, "Plan a {{failure}} counter")
	check.Equal(t, "the question", s.passes("approve", "be brief").Text, "Build the plan?")
	build := s.passes("build", "built")
	check.Equal(t, "the conversation", build.Resume, Conversation{Line: 1, Length: 10})
	check.Equal(t, "the prompt", build.Text,
		"At the stage \"approve\" a person has said yes.\n<result>\nbe brief\n</result>\n\nYou are now at the stage \"build\" of the workflow \"feature\":\n\nBuild it.")

	verify := s.passes("verify", "ok")
	check.Equal(t, "the command", verify.Text+" "+verify.Variables["FOUNDRY_STAGE_BUILD"].Text, "make test built")
	review := s.passes("review", "fine")
	check.Equal(t, "the reviewer's conversation", review.Resume, Conversation{})
	check.Text(t, review.Text, "The task:\na {{failure}} counter", "the plan", "built", `"verify" has passed`, "Review it.")
	s.is("done: passed×1 passed×1 passed×1 passed×1 passed×1")

	stage, conversation := s.Sequel()
	check.Equal(t, "what people go on with", fmt.Sprint(stage.Name, conversation), "build{3 10}")
}

func TestAFailureGoesBackUntilTheAttemptsAreSpent(t *testing.T) {
	s := approved(t)
	s.passes("build", "built")
	s.fails("verify", "FAIL: TestCount")
	s.is("running: passed×1 passed×1 pending×1 failed×1 pending×0")
	again := s.passes("build", "fixed")
	check.Text(t, again.Text, `"verify" has failed: it broke`, "FAIL: TestCount", `come back to it because of "verify"`)
	check.Equal(t, "the failure that a command gets", s.fails("verify", "still").Variables["FOUNDRY_FAILURE"].Text, "FAIL: TestCount")
	s.is("failed: passed×1 passed×1 passed×2 failed×2 pending×0")
	check.Text(t, s.Error, `"verify" has had all its attempts (2)`)
	check.Equal(t, "the time and the cost of build", fmt.Sprint(s.View().Stages[2].Millis, int(s.View().Stages[2].CostMicros)), "2000 2")

	s.Run = s.Retry(s.At, false)
	s.fails("verify", "once more")
	s.passes("build", "fixed at last")
	s.passes("verify", "")
	check.Equal(t, "whether the reviewer hears of a failure", strings.Contains(s.passes("review", "").Text, "has failed"), false)
}

func TestAGateGoesBackWithAReasonAndStopsWithout(t *testing.T) {
	s := tale(t, feature)
	for range 5 {
		s.passes("plan", "the plan")
		s.fails("approve", "too big")
	}
	check.Text(t, s.passes("plan", "a smaller one").Text, "a person has said no", "too big")
	s.fails("approve", "")
	s.is("stopped: passed×6 failed×6 pending×0 pending×0 pending×0")
}

func TestAReasonAtAGateIsForTheAgentBeforeIt(t *testing.T) {
	s := tale(t, Definition{Stages: []Stage{feature.Stages[2], feature.Stages[3], feature.Stages[1]}})
	s.passes("build", "")
	s.passes("verify", "")
	s.fails("approve", "rename it")
	s.passes("build", "")
}

func TestARetryThatGoesBackForgetsWhatCameLater(t *testing.T) {
	s := approved(t)
	s.passes("build", "built")
	s.passes("verify", "ok")
	s.passes("review", "fine")
	s.Run = s.Retry(2, true)
	s.is("running: passed×1 passed×1 pending×1 pending×1 pending×1")
	check.Equal(t, "the conversation", s.passes("build", "anew").Resume, Conversation{Line: 1, Length: 10})
	check.Equal(t, "the review that a command gets", s.passes("verify", "").Variables["FOUNDRY_STAGE_REVIEW"], Value{})
}

func TestAStageThatEndsAfterAStopDoesNotMoveTheRunOn(t *testing.T) {
	s := approved(t)
	run, order := s.Begin(s.now, 1)
	s.Run = run.Stop(s.now).Retry(2, false).End(s.now, order.Visit, Outcome{State: contracts.StagePassed, CostMicros: 7})
	s.is("running: passed×1 passed×1 stopped×1 pending×0 pending×0")
	s.passes("build", "")
	check.Equal(t, "the cost", s.View().Stages[2].CostMicros, 8)
}

func TestVerifyIsSkippedWhereThereIsNoCommand(t *testing.T) {
	definition := Definition{Stages: []Stage{{Name: "verify", Kind: contracts.StageCommand, Verify: true}}}
	s := tale(t, definition.WithVerify("", 0))
	s.Run, _ = s.Begin(s.now, 1)
	s.is("done: skipped×1")
	check.Equal(t, "the command", tale(t, definition.WithVerify("make", time.Minute)).passes("verify", "").Text, "make")
}

func TestNoRunGoesOnForEver(t *testing.T) {
	s := tale(t, feature)
	for range MaxVisits / 2 {
		s.passes("plan", "")
		s.fails("approve", "again")
	}
	run, order := s.Begin(s.now, 1)
	check.Equal(t, "the order", order, nil)
	check.Text(t, run.Error, "200 times")
}

func TestOnlyAPlainYesPassesAGate(t *testing.T) {
	for text, want := range map[string]string{
		" Yes! ":              "true ",
		"LGTM":                "true ",
		"yes, but be brief":   "true but be brief",
		"no":                  "false ",
		"No - too big":        "false too big",
		"no tests yet":        "false no tests yet",
		"yes if it is fast":   "refused",
		"yesterday's plan":    "false yesterday's plan",
		"yes?":                "refused",
		"Okay, no. Not this.": "refused",
	} {
		yes, remark, err := ReadAnswer(text)
		got := fmt.Sprint(yes, " ", remark)
		if err != nil {
			got = "refused"
		}
		check.Equal(t, text, got, want)
	}
}

func TestAStageThatIsStoppedBeforeItReportsMayBeTheSequel(t *testing.T) {
	interrupted := func(r Run) string {
		if stage, found := r.Interrupted(); found {
			return stage.Name
		}
		return ""
	}
	s := approved(t)
	building, _ := s.Begin(s.now, 3)
	stopped := building.Stop(s.now)
	check.Equal(t, "after a stop", interrupted(stopped), "build")
	check.Equal(t, "after a stop ahead of the order", interrupted(building.Withdraw(s.now)), "")
	check.Equal(t, "after a retry and another stop", interrupted(stopped.Retry(stopped.At, false).Stop(s.now)), "")

	s.passes("build", "built")
	verifying, _ := s.Begin(s.now, 4)
	check.Equal(t, "at a command", interrupted(verifying.Stop(s.now)), "")
	s.passes("verify", "")
	reviewing, _ := s.Begin(s.now, 5)
	check.Equal(t, "at a read-only stage after one that writes", interrupted(reviewing.Stop(s.now)), "")
}
