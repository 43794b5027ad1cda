package install

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// manager is a system's package manager. The zero value is an unknown one.
type manager struct {
	install string
	// postgres is the package with the system's usual PostgreSQL server, and postgresOf the format of that with a major version.
	postgres, postgresOf string
}

var (
	apt    = manager{"sudo apt-get install", "postgresql", "postgresql-%d"}
	dnf    = manager{"sudo dnf install", "postgresql-server", "postgresql%d-server"}
	zypper = manager{"sudo zypper install", "postgresql-server", "postgresql%d-server"}
	apk    = manager{"sudo apk add", "postgresql", "postgresql%d"}
	brew   = manager{"brew install", "postgresql@17", "postgresql@%d"}
	// Arch has only the newest version.
	pacman = manager{"sudo pacman -S", "postgresql", ""}
)

// managers is keyed by the names in os-release.
var managers = map[string]manager{
	"debian": apt, "ubuntu": apt, "fedora": dnf, "rhel": dnf, "suse": zypper, "opensuse": zypper, "alpine": apk, "arch": pacman,
	// Amazon Linux names the version in each package of PostgreSQL.
	"amzn": {dnf.install, "postgresql17-server", dnf.postgresOf},
}

// PackageAdvice says how to install a package that has the same name on every system, as git has.
func PackageAdvice(name string) string { return systemManager().advice(name, name) }

// PostgresAdvice says how to install PostgreSQL's server: a major version, or the system's usual one when major is 0.
func PostgresAdvice(major int) string { return systemManager().postgresAdvice(major) }

func (m manager) postgresAdvice(major int) string {
	if major == 0 {
		return m.advice(m.postgres, "PostgreSQL's server")
	}
	var name string
	if m.postgresOf != "" {
		name = fmt.Sprintf(m.postgresOf, major)
	}
	return m.advice(name, fmt.Sprintf("the server of PostgreSQL %d", major))
}

func (m manager) advice(name, what string) string {
	if m.install == "" || name == "" {
		return "install " + what
	}
	return fmt.Sprintf("run `%s %s`", m.install, name)
}

func systemManager() manager {
	if runtime.GOOS == "darwin" {
		return brew
	}
	for _, path := range []string{"/etc/os-release", "/usr/lib/os-release"} {
		if release, err := os.ReadFile(path); err == nil {
			return managerOf(string(release))
		}
	}
	return manager{}
}

// managerOf goes by the system's own name, and then by those of the systems that it is like.
func managerOf(release string) manager {
	values := map[string]string{}
	for line := range strings.Lines(release) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[key] = strings.Trim(value, `"'`)
	}
	for name := range strings.FieldsSeq(values["ID"] + " " + values["ID_LIKE"]) {
		if m, ok := managers[name]; ok {
			return m
		}
	}
	return manager{}
}
