//go:build install

package e2e

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/foundry-agents/foundry/integrations/sandbox/relay"
	"github.com/foundry-agents/foundry/internal/check"
)

const (
	checkout   = "../.."
	modulePath = "github.com/foundry-agents/foundry"

	// What the first page has with the web app, and without it.
	appPage     = `<script type="module"`
	unbuiltPage = "built without its web app"
)

// tool runs a program that builds or unpacks, with more variables, and returns its output.
func tool(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", command.Args, err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// installedIn returns a world whose foundry is the one in a folder, and whose current folder is empty.
func installedIn(t *testing.T, bin string) *world {
	w := newWorld(t, writesTheFile)
	w.bin, w.dir = bin, t.TempDir()
	return w
}

// works checks an installation's version and first page, and runs the main job on it.
func (w *world) works(version, page string) {
	t := w.t
	check.Equal(t, "the version", w.run("version"), "foundry "+version+"\n")
	response, err := http.Get(w.serve(w.settings).URL)
	check.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check.NoError(t, err)
	check.Text(t, string(body), page)

	task, file := mainJob(w.terminal, "acme/api")

	content, _ := w.repository.ReadFile(task.Branch, file)
	check.Equal(t, "the published file", content, "hello\nagain\n")
}

func hasBothGuests(t *testing.T, dir string) {
	t.Helper()
	for _, architecture := range []string{"amd64", "arm64"} {
		_, err := relay.Program(filepath.Join(dir, "foundry-guest"), architecture)
		check.NoError(t, err)
	}
}

func TestInstalledFromARelease(t *testing.T) {
	const version = "v1.2.3-rc.1"
	dist := t.TempDir()
	// Without -trimpath, the other tests have compiled it all.
	tool(t, checkout, nil, "make", "dist", "DIST="+dist, "VERSION="+version, "PLATFORMS=linux/"+runtime.GOARCH, "DIST_FLAGS=")
	name, deb := "foundry_1.2.3-rc.1_linux_"+runtime.GOARCH, "foundry-agents_1.2.3~rc.1_"+runtime.GOARCH+".deb"
	check.Text(t, tool(t, dist, nil, "sha256sum", "--check", "SHA256SUMS"), name+".tar.gz", deb)

	t.Run("the archive", func(t *testing.T) {
		dir := t.TempDir()
		tool(t, dir, nil, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
		dir = filepath.Join(dir, name)
		check.Text(t, tool(t, dir, nil, "cat", "LICENSE"), "Apache License")
		check.Text(t, tool(t, dir, nil, "grep", "^=====", "THIRD-PARTY-LICENSES"), "github.com/jackc/pgx/v5: LICENSE", " react: LICENSE")
		hasBothGuests(t, dir)
		installedIn(t, dir).works(version, appPage)

		links := t.TempDir()
		check.NoError(t, os.Symlink(filepath.Join(dir, "foundry"), filepath.Join(links, "foundry")))
		installedIn(t, links).works(version, appPage)
	})

	t.Run("the package", func(t *testing.T) {
		root := t.TempDir()
		tool(t, dist, nil, "dpkg-deb", "--raw-extract", deb, root)
		check.Text(t, tool(t, dist, nil, "dpkg-deb", "--field", deb, "Depends"), "bubblewrap", "git", "postgresql")
		check.Equal(t, "the files that an upgrade keeps", tool(t, root, nil, "cat", "DEBIAN/conffiles"), "/etc/foundry/environment")
		check.Text(t, tool(t, root, nil, "cat", "usr/lib/systemd/system/foundry.service"), "\nExecStart=/usr/bin/foundry serve\n", "\nKillMode=process\n")
		hasBothGuests(t, filepath.Join(root, "usr/libexec/foundry"))
		installedIn(t, filepath.Join(root, "usr/bin")).works(version, appPage)
	})
}

func TestInstalledByMake(t *testing.T) {
	prefix := t.TempDir()
	tool(t, checkout, nil, "make", "install", "PREFIX="+prefix)
	bin := filepath.Join(prefix, "bin")
	hasBothGuests(t, bin)
	built := strings.TrimPrefix(tool(t, checkout, nil, "bin/foundry", "version"), "foundry ")
	installedIn(t, bin).works(built, appPage)
}

func TestInstalledByGo(t *testing.T) {
	// The go command takes a version's content to be fixed.
	version, bin := "v0.0.1-test"+strings.ToLower(rand.Text()[:8]), t.TempDir()
	env := []string{"GOPROXY=" + proxyOfTheCheckout(t, version), "GONOPROXY=none", "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOBIN=" + bin, "CGO_ENABLED=0"}
	tool(t, t.TempDir(), env, "go", "install", modulePath+"/cmd/...@"+version)
	installedIn(t, bin).works(version, unbuiltPage)

	t.Run("with no guest for Linux, as on macOS", func(t *testing.T) {
		check.NoError(t, os.Remove(filepath.Join(bin, "foundry-guest")))
		w := installedIn(t, bin)
		problems := strings.Join(w.serve(w.settings).Problems, "\n")
		advice := regexp.MustCompile("build it with `(.*?)`").FindStringSubmatch(problems)
		if advice == nil {
			t.Fatalf("no problem gives a command:\n%s", problems)
		}
		tool(t, t.TempDir(), env, "sh", "-c", advice[1])
		installedIn(t, bin).works(version, unbuiltPage)
	})
}

// proxyOfTheCheckout tags the checkout's files in a git repository, has the go command fetch that as it would from
// GitHub, and returns a GOPROXY with the result. The machine's own module cache, on whose paths its compiled
// packages depend, can then be used, and has nothing of this version once the test has ended.
func proxyOfTheCheckout(t *testing.T, version string) string {
	repository, cache := t.TempDir(), t.TempDir()
	git := []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + modulePath,
	}
	files, err := filepath.Abs(checkout)
	check.NoError(t, err)
	tool(t, repository, git, "git", "init")
	// The checkout's own rules say what is left out.
	list := filepath.Join(t.TempDir(), "files")
	check.NoError(t, os.WriteFile(list, []byte(tool(t, files, nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")), 0o600))
	tool(t, files, git, "sh", "-c", `git --git-dir "$1/.git" --work-tree . update-index --add --remove -z --stdin <"$2"`, "sh", repository, list)
	tool(t, repository, git, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Release")
	tool(t, repository, git, "git", "tag", version)
	tool(t, cache, append(git, "GOMODCACHE="+cache, "GOPROXY=direct", "GOSUMDB=off", "GOFLAGS=-modcacherw", "GIT_ALLOW_PROTOCOL=file"),
		"go", "mod", "download", modulePath+"@"+version)

	shared := tool(t, checkout, nil, "go", "env", "GOMODCACHE")
	t.Cleanup(func() {
		downloads := filepath.Join(shared, "cache/download", modulePath, "@v")
		paths, _ := filepath.Glob(filepath.Join(downloads, version+".*")) // The pattern is well formed.
		for _, path := range append(paths, filepath.Join(downloads, "list"), filepath.Join(shared, modulePath+"@"+version)) {
			check.NoError(t, os.RemoveAll(path))
		}
	})
	return fmt.Sprintf("file://%s/cache/download,file://%s/cache/download", cache, shared)
}
