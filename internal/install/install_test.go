package install

import (
	"runtime/debug"
	"testing"

	"github.com/foundry-agents/foundry/internal/check"
)

func TestTheLinkersVersionOutranksTheModules(t *testing.T) {
	check.Equal(t, "with both", version("v2.0.0", debug.Module{Version: "v1.0.0"}), "v2.0.0")
	check.Equal(t, "after go install", version("", debug.Module{Version: "v1.0.0"}), "v1.0.0")
	check.Equal(t, "after go build", version("", debug.Module{Version: "(devel)"}), "dev")
}

func TestOnlyADownloadedModuleIsToldToBuildItsGuestFromTheModule(t *testing.T) {
	main := debug.Module{Path: "example.com/foundry", Version: "v1.2.3"}
	check.Text(t, guestAdvice(main, "/bin/guest", "arm64"), "archive", "make build")

	main.Sum = "h1:sum"
	check.Text(t, guestAdvice(main, "/Users/o'neil/go/bin/foundry-guest-arm64", "arm64"),
		"example.com/foundry@v1.2.3", "CGO_ENABLED=0 GOOS=linux GOARCH=arm64", `-o '/Users/o'\''neil/go/bin/foundry-guest-arm64'`)
}

func TestEachSystemIsGivenItsOwnCommand(t *testing.T) {
	for release, want := range map[string][2]string{
		"ID=debian\n": {"run `sudo apt-get install postgresql`", "run `sudo apt-get install postgresql-16`"},
		"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n":       {"run `sudo apt-get install postgresql`", "run `sudo apt-get install postgresql-16`"},
		"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n":  {"run `sudo dnf install postgresql-server`", "run `sudo dnf install postgresql16-server`"},
		"ID_LIKE=\"fedora\"\nID=\"amzn\"\n":               {"run `sudo dnf install postgresql17-server`", "run `sudo dnf install postgresql16-server`"},
		"ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"": {"run `sudo zypper install postgresql-server`", "run `sudo zypper install postgresql16-server`"},
		"VERSION_ID=3.22.0\nID=alpine\n":                  {"run `sudo apk add postgresql`", "run `sudo apk add postgresql16`"},
		"ID=manjaro\nID_LIKE=arch\n":                      {"run `sudo pacman -S postgresql`", "install the server of PostgreSQL 16"},
		"ID=nixos\n":                                      {"install PostgreSQL's server", "install the server of PostgreSQL 16"},
	} {
		m := managerOf(release)
		check.Equal(t, "the advice for "+release, [2]string{m.postgresAdvice(0), m.postgresAdvice(16)}, want)
	}
	check.Equal(t, "the advice on macOS", brew.postgresAdvice(16), "run `brew install postgresql@16`")
	check.Equal(t, "the advice on an unknown system", manager{}.advice("git", "git"), "install git")
}
