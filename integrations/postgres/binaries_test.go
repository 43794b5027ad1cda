package postgres

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/internal/install"
)

func TestInstallationIsChosenByTheData(t *testing.T) {
	fake := func(script string) string {
		dir := t.TempDir()
		err := errors.Join(
			os.WriteFile(filepath.Join(dir, "initdb"), nil, 0o755),
			os.WriteFile(filepath.Join(dir, "postgres"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	older, newer := fake("echo 'postgres (PostgreSQL) 15.4 (Debian 15.4-1)'"), fake("echo 'postgres (PostgreSQL) 18beta1'")
	found := findInstallations(t.Context(), account{}, []string{t.TempDir(), fake("exit 1"), older, newer})

	for major, want := range map[int]string{0: newer, 15: older, 18: newer} {
		if got, err := chooseInstallation(found, major, "data"); err != nil || got != want {
			t.Errorf("for data of version %d: got %s, %v; want %s", major, got, err, want)
		}
	}
	if _, err := chooseInstallation(found, 19, "data"); err == nil || strings.Contains(err.Error(), "pg_upgrade") {
		t.Errorf("for data of a later version: %v", err)
	}
	if _, err := chooseInstallation(nil, 0, "data"); err == nil || !strings.Contains(err.Error(), install.PostgresAdvice(0)) {
		t.Errorf("with nothing installed: %v", err)
	}
}
