package e2e

import (
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/standin/fakemodel"
)

func TestSecretsAndHostsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fakemodel.Directives)
	w.settings["FOUNDRY_NETWORK_ALLOW"] = "common.test"
	w.begin()
	set := func(stdin string, args ...string) result {
		return w.try(stdin, append([]string{"secret", "set", "--repo", "acme/api"}, args...)...)
	}
	check.Equal(t, "the answer", set("hunter2\n", "TOKEN").stdout, "Set TOKEN, for all commands.\n")
	check.Equal(t, "the answer", set("first line\nsecond line\n", "KEY").stdout, "Set KEY, for all commands.\n")
	check.Equal(t, "the answer", set("hunter3", "--setup-only", "NPM_TOKEN").stdout, "Set NPM_TOKEN, for setup only.\n")
	check.Text(t, set("\xff\xfe binary", "RAW").stderr, "base64")
	for _, args := range [][]string{{"TOKEN", "hunter2"}, {"TOKEN=hunter2"}} {
		if r := set("", args...); r.code != 2 || !strings.Contains(r.stderr, "stdin") || strings.Contains(r.stderr, "hunter2") {
			t.Errorf("a value among the arguments gave %+v", r)
		}
	}

	task, session := w.create(`RUN: echo "${#TOKEN} ${#KEY} ${#NPM_TOKEN} $TOKEN $KEY"`)
	w.run("task", "wait", task)
	check.Text(t, w.run("session", "log", "--json", session), "7 23 0 *** ***")
	w.run("secret", "remove", "--repo", "acme/api", "KEY")
	check.Equal(t, "the secrets", len(runJSON[[]contracts.Secret](w.terminal, "secret", "list", "--repo", "acme/api")), 2)

	check.Text(t, w.run("repo", "allow", "acme/api", "*.files.test"), "*.files.test\trepository", "common.test\tserver")
	w.run("repo", "disallow", "acme/api", "*.files.test")
	check.Equal(t, "the hosts", runJSON[[]contracts.AllowedHost](w.terminal, "repo", "hosts", "acme/api"),
		[]contracts.AllowedHost{{Host: "common.test", Source: contracts.HostOfServer}})
}
