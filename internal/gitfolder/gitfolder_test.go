package gitfolder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestRemotesAreReadInEveryForm(t *testing.T) {
	t.Parallel()
	const public, enterprise = "https://github.com/acme/api", "https://git.my-corp.example:8443/acme/api"
	for address, want := range map[string]struct {
		address              string
		isPublic, isInternal bool
	}{
		"https://github.com/acme/api.git":           {public, true, false},
		"https://ann:secret@GitHub.com/Acme/API/":   {"https://github.com/Acme/API", true, false},
		"git@github.com:acme/api.git":               {"ssh://github.com/acme/api", true, false},
		"ssh://git@ssh.github.com:443/acme/api.git": {"ssh://ssh.github.com:443/acme/api", true, false},
		"git@git.my-corp.example:/acme/api":         {"ssh://git.my-corp.example/acme/api", false, true},
		"https://git.my-corp.example:8443/acme/api": {enterprise, false, true},
		"work:acme/api":                             {"acme/api", true, true},
		"git@github.com-work:acme/api.git":          {"acme/api", true, true},
		"git@gitlab.com:acme/api.git":               {"ssh://gitlab.com/acme/api", false, false},
		"https://github.com/acme/api.js.git":        {public + ".js", false, false},
		"https://gitlab.com/group/sub/api.git":      {},
		"/srv/acme/api.git":                         {},
		"file:///acme/api":                          {},
	} {
		remote, ok := parseRemote("origin", address)
		if check.Equal(t, "whether "+address+" is read", ok, want.address != ""); ok {
			check.Equal(t, address, remote.Address(), want.address)
			check.Equal(t, "the repositories of "+address, []bool{remote.Is(public), remote.Is(enterprise)}, []bool{want.isPublic, want.isInternal})
		}
	}
}

func TestAWorktreeHasItsOwnBranchAndTheClonesRemotes(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	clone := Folder{Dir: top, Environ: []string{"PATH=" + os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES=" + filepath.Dir(top)}}
	_, err := clone.Remotes(t.Context())
	check.Error(t, err, "in no git repository")

	for _, args := range [][]string{
		{"init"},
		{"-c", "user.name=Ann", "-c", "user.email=ann@example.test", "commit", "--allow-empty", "--message", "First"},
		{"config", "url.https://github.com/.insteadOf", "hub:"},
		{"remote", "add", "bob", "git@github.com:bob/api.git"},
		{"remote", "add", "disk", "/srv/api.git"},
		{"remote", "add", "origin", "hub:ann/api"},
		{"remote", "add", "upstream", "https://github.com/acme/api"},
		{"worktree", "add", "-b", "fix/retry", "tree"},
		{"checkout", "--detach"},
	} {
		_, err := clone.git(t.Context(), args...)
		check.NoError(t, err)
	}
	tree := Folder{Dir: filepath.Join(top, "tree"), Environ: clone.Environ}
	remotes, err := tree.Remotes(t.Context())
	check.NoError(t, err)
	var addresses []string
	for _, remote := range remotes {
		addresses = append(addresses, remote.Address())
	}
	check.Equal(t, "the remotes", addresses, []string{"https://github.com/acme/api", "https://github.com/ann/api", "ssh://github.com/bob/api"})
	branch, err := tree.Branch(t.Context())
	check.NoError(t, err)
	check.Equal(t, "the branch", branch, "fix/retry")
	_, err = clone.Branch(t.Context())
	check.Error(t, err, "no branch")
}
