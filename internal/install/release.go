// Package install knows how this program was installed, and words the commands that install what it lacks.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// Version returns the version that the linker has set, or else the one that the go command has recorded.
func Version(linked string) string { return version(linked, mainModule()) }

func version(linked string, main debug.Module) string {
	if main.Version == "(devel)" {
		main.Version = ""
	}
	return cmp.Or(linked, main.Version, "dev")
}

func mainModule() debug.Module {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main
	}
	return debug.Module{}
}

// Beside returns the path that another program has in this one's folder, whether or not it is there.
func Beside(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		// On macOS it is the link by which the program was started.
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("find this program, and %s beside it: %w", name, err)
	}
	return filepath.Join(filepath.Dir(self), name), nil
}

// GuestAdvice says how to put this version's foundry-guest, for Linux on an architecture, at a path.
func GuestAdvice(path, architecture string) string {
	return guestAdvice(mainModule(), path, architecture)
}

func guestAdvice(main debug.Module, path, architecture string) string {
	// Only a module that the go command has downloaded has a checksum.
	if main.Sum == "" {
		return "copy it there from Foundry's archive, or from bin/ after `make build`"
	}
	// `go install` takes no name for its output, and does not cross-compile where GOBIN is set.
	return fmt.Sprintf("build it with `go mod download %[1]s && CGO_ENABLED=0 GOOS=linux GOARCH=%[2]s "+
		`go -C "$(go list -m -f '{{.Dir}}' %[1]s)" build -o '%[3]s' ./cmd/foundry-guest`+"`",
		main.Path+"@"+main.Version, architecture, strings.ReplaceAll(path, "'", `'\''`))
}
