package observe_test

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/observe"
)

func TestALineHasEachKeyOnce(t *testing.T) {
	var out strings.Builder
	log := observe.InContext(slog.New(observe.NewHandler(&out, observe.LogText, slog.LevelInfo)))
	ctx := observe.NewCause().Resume(t.Context())
	ctx = observe.About(observe.About(ctx, slog.String("task", "a"), slog.String("user", "u")), slog.String("session", "s"), slog.String("user", "u"))

	log.With("session", "given").InfoContext(ctx, "hello", "task", "named")
	_, line, _ := strings.Cut(out.String(), "msg=")
	check.Equal(t, "the line", line, "hello session=given task=named user=u request="+observe.RequestID(ctx)+"\n")
}

func TestACauseIsStoredAsATraceparentAndNeverFailsToLoad(t *testing.T) {
	const parent = `{"Cause":"00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"}`
	for stored, want := range map[string]string{parent: parent, `{"Cause":"of a later format"}`: `{}`, `{}`: `{}`} {
		var letter struct {
			Cause observe.Cause `json:",omitzero"`
		}
		if err := json.Unmarshal([]byte(stored), &letter); err != nil {
			t.Fatal(err)
		}
		again, _ := json.Marshal(letter)
		check.Equal(t, stored, string(again), want)
	}
}
