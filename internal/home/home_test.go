package home

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	check.NoError(t, err)
	if got := info.Mode().Perm(); got != want {
		t.Errorf("%s has mode %#o, want %#o", path, got, want)
	}
}

func TestLocate(t *testing.T) {
	current, err := os.Getwd()
	check.NoError(t, err)
	type env = map[string]string
	for name, test := range map[string]struct {
		flag string
		env  env
		root bool
		want string
	}{
		"flag":         {flag: "/flag/", env: env{"FOUNDRY_HOME": "/env"}, root: true, want: "/flag"},
		"variable":     {env: env{"FOUNDRY_HOME": " /env\r", "XDG_DATA_HOME": "/xdg"}, root: true, want: "/env"},
		"root":         {env: env{"XDG_DATA_HOME": "/xdg"}, root: true, want: "/var/lib/foundry"},
		"XDG":          {env: env{"XDG_DATA_HOME": "/xdg", "HOME": "/me"}, want: "/xdg/foundry"},
		"relative XDG": {env: env{"XDG_DATA_HOME": "xdg", "HOME": "/me"}, want: "/me/.local/share/foundry"},
		"tilde":        {flag: "~/data", env: env{"HOME": "/me"}, want: "/me/data"},
		"relative":     {flag: "data", want: filepath.Join(current, "data")},
	} {
		got, err := locate(test.flag, func(name string) string { return test.env[name] }, test.root)
		if err != nil || got != Dir(test.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}

	_, err = locate("", func(string) string { return "" }, false)
	check.Error(t, err, "set FOUNDRY_HOME")
}
