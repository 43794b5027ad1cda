package agent_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func cutShort(text string) fakemodel.Reply {
	return fakemodel.Reply{Pieces: []string{text}, Ending: fakemodel.Truncated}
}

func TestARetryVoidsTheTextThatWasStreamed(t *testing.T) {
	t.Parallel()
	s := newSession(t, "STREAM: 3")
	shown := make(chan struct{})
	s.after(contracts.EventMessageDelta, func() error {
		close(shown)
		return nil
	})
	failing := func(_ context.Context, _ model.Request, onText func(string)) (model.Reply, error) {
		onText("Text that viewers have seen")
		<-shown
		onText(", and more")
		return model.Reply{}, &model.Error{Provider: "provider1", Kind: model.KindQuota}
	}
	s.models = []provider{failing, obedient}

	check.NoError(t, s.run())

	check.Equal(t, "transcript", s.transcript(), []string{"say: [1] [2] [3] "})
	check.Equal(t, "entries", len(s.stored()), 2)
	check.Text(t, fmt.Sprintf("%s", s.events), "trying provider2/model", "quota")
}

func TestAFailingSinkEndsTheRequestToTheModel(t *testing.T) {
	t.Parallel()
	s := newSession(t, "Go")
	s.after(contracts.EventMessageDelta, func() error { return errCutOff })
	ended := false
	s.models = []provider{func(ctx context.Context, _ model.Request, onText func(string)) (model.Reply, error) {
		onText("Thinking")
		<-ctx.Done()
		ended = true
		return model.Reply{}, ctx.Err()
	}}

	check.Is(t, s.run(), errCutOff)

	check.Equal(t, "the request has ended", ended, true)
	check.Equal(t, "transcript", s.transcript(), []string{"unfinished: Thinking"})
}

func TestAFailedRequestLeavesTheRecordReadyForAnother(t *testing.T) {
	t.Parallel()
	s := newSession(t, "SAY: Hello.")
	refusal := &model.Error{Kind: model.KindRefusal}

	s.models = []provider{func(context.Context, model.Request, func(string)) (model.Reply, error) { return model.Reply{}, refusal }}
	check.Is(t, s.run(), refusal)

	s.models = []provider{func(context.Context, model.Request, func(string)) (model.Reply, error) { panic("no such block") }}
	check.Text(t, fmt.Sprint(s.run()), "could not be read: no such block")

	s.models = []provider{obedient}
	check.NoError(t, s.run())
	check.Equal(t, "transcript", s.transcript(), []string{"say: Hello."})
}

func TestAReplyThatIsCutShortIsContinued(t *testing.T) {
	t.Parallel()
	s := newSession(t, "Go")
	s.models = replying(cutShort("The first half"), fakemodel.Say("and the second."))

	check.NoError(t, s.run())

	check.Equal(t, "transcript", s.transcript(), []string{"say: The first half", "say: and the second."})
	check.Text(t, s.stored()[2].Message.Text, "cut off by the output limit")
}

func TestAReplyThatIsCutShortTwiceEndsTheRun(t *testing.T) {
	t.Parallel()
	s := newSession(t, "Go")
	s.models = replying(cutShort("One"), cutShort("Two"))

	check.Text(t, fmt.Sprint(s.run()), "output limit twice in a row")

	check.Equal(t, "transcript", s.transcript(), []string{"say: One", "say: Two"})
}

func TestTheWholeCallsOfAReplyThatIsCutShortAreRun(t *testing.T) {
	t.Parallel()
	s := newSession(t, "Go")
	reply := running("echo whole")
	reply.Ending = fakemodel.Truncated
	s.models = replying(reply)

	check.NoError(t, s.run())

	check.Equal(t, "results", s.results(), []string{"ok: whole\n"})
}

func TestAModelThatNeverFinishesIsStopped(t *testing.T) {
	t.Parallel()
	s := newSession(t, "Go")
	s.models = []provider{func(context.Context, model.Request, func(string)) (model.Reply, error) {
		return model.Reply{Message: model.Message{Role: model.RoleAssistant, Calls: []model.Call{{ID: "1", Name: "browse"}}}}, nil
	}}

	check.Text(t, fmt.Sprint(s.run()), "500 steps in one turn", "send a message")

	check.Equal(t, "calls answered", len(s.results()), 500)
}
