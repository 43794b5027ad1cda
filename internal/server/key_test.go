package server_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/actors/message"
	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/postgres"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/rekey"
	"github.com/foundry-agents/foundry/internal/secret"
	"github.com/foundry-agents/foundry/internal/server"
)

// startWithSealedValues returns a world that has a value in every sealed column.
func startWithSealedValues(t *testing.T, adjust ...func(*server.Options)) *world {
	t.Helper()
	w := startAsTeam(t, adjust...)
	must(w.SetSecret(w.ctx, "acme/api", "STRIPE_KEY", contracts.SetSecretRequest{Value: "stripe-4242"}))
	must(w.UpdateSettings(w.ctx, values{contracts.SettingWebhookSecret: "saved hook secret"}))
	w.signIn("olivia")
	for i, column := range rekey.Columns {
		if len(w.unreadable(secret.NewKey(), column)) != 1 {
			t.Fatalf("sealed column %d needs a value in this test", i)
		}
	}
	return w
}

func (w *world) unreadable(key secret.Key, columns ...rekey.Column) []string {
	db := must(postgres.Open(w.ctx, w.options.Config.DatabaseURL))
	defer db.Close()
	return must(rekey.Unreadable(w.ctx, db, &key, columns...))
}

func (w *world) rotate(next *secret.Key, skipUnreadable bool) (int, error) {
	return w.offline().RotateKey(w.ctx, w.options.Config, next, skipUnreadable)
}

func (w *world) wantOnlyOpenedBy(current, old secret.Key) {
	w.t.Helper()
	check.Equal(w.t, "what the new key does not open", w.unreadable(current, rekey.Columns...), nil)
	check.Equal(w.t, "how many values the old key does not open", len(w.unreadable(old, rekey.Columns...)), len(rekey.Columns))
}

func TestRotatingTheKeyInTheDataFolder(t *testing.T) {
	t.Parallel()
	w := startWithSealedValues(t)
	old, token := must(w.home.SecretKey()), w.tokenFor("acme", contracts.RoleViewer)
	_, err := w.rotate(nil, false)
	check.Error(t, err, "stop it first")
	w.stop()

	check.Equal(t, "the values rotated", must(w.rotate(nil, false)), len(rekey.Columns))
	w.wantOnlyOpenedBy(must(w.home.SecretKey()), old)
	w.serve()
	check.Equal(t, "the problems", w.problems(), "")
	check.Equal(t, "an earlier token", w.anonymously("GET", "/v1/me", "Authorization", "Bearer "+token.Token).status, 200)
	check.Equal(t, "the secret in a sandbox", w.shell(w.finished("true"), `test "$STRIPE_KEY" = stripe-4242 && echo same`), "same\n")
}

func TestARotationThatIsCutOffIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for _, committed := range []bool{false, true} {
		w := startWithSealedValues(t)
		w.stop()
		old, next := must(w.home.SecretKey()), secret.NewKey()
		if committed {
			must(w.rotate(&next, false))
			do(os.WriteFile(w.home.Path("secret.key"), []byte(old.Encode()), 0o600))
		}
		do(w.home.KeepNextKey(&next))

		check.Error(t, server.Run(w.ctx, w.options), "cut off", "foundry secret rotate-key")
		_, err := w.rotate(new(secret.NewKey()), false)
		check.Error(t, err, "finish it first")
		must(w.rotate(nil, false))
		check.Equal(t, "whether the key is the one that was begun with", must(w.home.SecretKey()) == next, true)
		w.wantOnlyOpenedBy(next, old)
		w.serve()
	}
}

func TestRotatingAKeyThatIsASetting(t *testing.T) {
	t.Parallel()
	old, next := secret.NewKey(), secret.NewKey()
	w := startWithSealedValues(t, func(o *server.Options) { o.Config.SecretKey = old.Encode() })
	w.stop()
	_, err := w.rotate(nil, false)
	check.Error(t, err, "FOUNDRY_NEW_SECRET_KEY")
	_, err = w.rotate(&old, false)
	check.Error(t, err, "in use already")
	for range 2 {
		must(w.rotate(&next, false))
		w.wantOnlyOpenedBy(next, old)
	}

	// The operator forgets to change the setting, and a value is stored under the old key.
	w.serve()
	check.Text(t, w.problems(), "does not open the secret STRIPE_KEY of acme/api", "use the new key", "github.webhookSecret cannot be read")
	must(w.SetSecret(w.ctx, "acme/api", "STRIPE_KEY", contracts.SetSecretRequest{Value: "stripe-4343"}))
	check.Equal(t, "whether the secret is still reported", strings.Contains(w.problems(), "STRIPE_KEY"), false)
	w.stop()
	must(w.rotate(&next, false))
	w.wantOnlyOpenedBy(next, old)
}

func TestARotationFromTheWrongKeyChangesNothing(t *testing.T) {
	t.Parallel()
	right := secret.NewKey()
	w := startWithSealedValues(t, func(o *server.Options) { o.Config.SecretKey = right.Encode() })
	w.stop()
	w.options.Config.SecretKey = ""
	_, err := w.rotate(nil, false)
	check.Error(t, err, "nothing was changed", "the setting github.webhookSecret", "the GitHub grant of olivia", "--skip-unreadable")
	check.Equal(t, "whether a rotation is left unfinished", must(w.home.NextKey()) != nil, false)
	check.Equal(t, "the values rotated when the others are skipped", must(w.rotate(nil, true)), 0)
	check.Equal(t, "what the right key does not open", w.unreadable(right, rekey.Columns...), nil)
}

func TestARotationWaitsForASealedValueInTheOutbox(t *testing.T) {
	t.Parallel()
	w := start(t, withoutSandboxes)
	w.stop()
	db := must(postgres.Open(w.ctx, w.options.Config.DatabaseURL))
	defer db.Close()
	must(db.Exec(w.ctx, `INSERT INTO outbox (sender, number, envelope, due_at) VALUES ('any', 1, $1, now())`,
		must(json.Marshal(message.SetSecret{Sealed: []byte("sealed")}))))
	_, err := w.rotate(nil, false)
	check.Error(t, err, "waits in the outbox")
}
