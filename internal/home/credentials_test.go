package home

import (
	"crypto/rand"
	"os"
	"sync"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestSecretKeyIsMadeOnce(t *testing.T) {
	dir := Dir(t.TempDir())
	first, err := dir.SecretKey()
	check.NoError(t, err)
	second, err := dir.SecretKey()
	check.NoError(t, err)
	if first != second {
		t.Error("the key changed")
	}
	wantMode(t, dir.Path("secret.key"), 0o600)
}

func TestDamagedCredentialsAreNotReplaced(t *testing.T) {
	dir := Dir(t.TempDir())
	check.NoError(t, os.WriteFile(dir.Path("secret.key"), nil, 0o600))
	check.NoError(t, os.WriteFile(dir.Path("token"), nil, 0o600))

	_, err := dir.SecretKey()
	check.Error(t, err, "secret.key is damaged")
	_, err = dir.OwnerToken(rand.Text)
	check.Error(t, err, "token is empty")
}

func TestRacingCallersAgreeOnTheOwnerToken(t *testing.T) {
	dir := Dir(t.TempDir())
	var (
		tokens  [8]string
		errs    [8]error
		callers sync.WaitGroup
	)
	for i := range tokens {
		callers.Go(func() { tokens[i], errs[i] = dir.OwnerToken(rand.Text) })
	}
	callers.Wait()
	for i := range tokens {
		if errs[i] != nil || tokens[i] != tokens[0] {
			t.Errorf("caller %d got %q, %v; the first got %q", i, tokens[i], errs[i], tokens[0])
		}
	}
	wantMode(t, dir.Path("token"), 0o600)
	if entries, err := os.ReadDir(dir.Path()); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v; want only the token", entries, err)
	}
}
