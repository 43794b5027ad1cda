package home

import (
	"context"
	"io/fs"
	"os"
	"sync"
	"testing"
)

func TestLockCreatesTheFolderAndAdmitsOneServer(t *testing.T) {
	dir := Dir(Dir(t.TempDir()).Path("a", "b"))
	release, err := dir.Lock()
	must(t, err)
	mode := fs.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711
	}
	wantMode(t, dir.Path(), mode)

	_, err = dir.Lock()
	wantError(t, err, "already running on "+dir.Path())

	must(t, release())
	release, err = dir.Lock()
	must(t, err)
	must(t, release())
}

func TestLockDoesNotOpenAFolderWithFilesToOthers(t *testing.T) {
	dir := Dir(t.TempDir())
	must(t, os.Chmod(dir.Path(), 0o700))
	must(t, os.WriteFile(dir.Path("private"), nil, 0o644))
	release, err := dir.Lock()
	must(t, err)
	must(t, release())
	wantMode(t, dir.Path(), 0o700)
}

func TestServerIsFoundOnlyWhileItRuns(t *testing.T) {
	dir := Dir(Dir(t.TempDir()).Path("home"))
	wantNone := func() {
		t.Helper()
		_, _, err := dir.Server()
		wantError(t, err, "no server is running on "+dir.Path()+"; start one with `foundry serve`, or set FOUNDRY_URL and FOUNDRY_TOKEN")
	}
	wantNone()

	release, err := dir.Lock()
	must(t, err)
	_, err = dir.OwnerToken(func() string { return "owner" })
	must(t, err)
	wantNone()

	must(t, dir.Announce("http://127.0.0.1:1"))
	if url, token, err := dir.Server(); url != "http://127.0.0.1:1" || token != "owner" || err != nil {
		t.Errorf("Server = %q, %q, %v", url, token, err)
	}

	// A killed server loses its lock and leaves its files.
	must(t, release())
	wantNone()
	release, err = dir.Lock()
	must(t, err)
	wantNone()

	must(t, dir.Announce("http://127.0.0.1:2"))
	must(t, dir.Withdraw())
	wantNone()
	must(t, release())
}

func TestLookingForTheServerNeverFailsAStart(t *testing.T) {
	dir := Dir(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer cancel()
	clients.Go(func() {
		for ctx.Err() == nil {
			_, _, _ = dir.Server()
		}
	})
	for range 500 {
		release, err := dir.Lock()
		must(t, err)
		must(t, release())
	}
}
