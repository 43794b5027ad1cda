package relay

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/foundry-agents/foundry/internal/install"
)

// architectures has Go's name for what uname and Docker call otherwise.
var architectures = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}

var machines = map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}

// Program returns foundry-guest for a sandbox's architecture: the one at path, or else the one beside it whose name ends in that architecture.
func Program(path, architecture string) ([]byte, error) {
	architecture = cmp.Or(architectures[architecture], architecture)
	machine, ok := machines[architecture]
	if !ok {
		return nil, fmt.Errorf("the sandbox's architecture is %.40q, and Foundry runs only on amd64 and arm64", architecture)
	}
	other := path + "-" + architecture
	for _, candidate := range []string{path, other} {
		// One that is missing reads as empty.
		program, _ := os.ReadFile(candidate)
		if file, err := elf.NewFile(bytes.NewReader(program)); err == nil && file.Machine == machine && isStatic(file) {
			return program, nil
		}
	}
	return nil, fmt.Errorf("there is no foundry-guest for Linux on %s that is linked statically; %s must be beside foundry: %s",
		architecture, filepath.Base(other), install.GuestAdvice(other, architecture))
}

// isStatic is false for what `go install` builds with cgo, which needs this machine's C library.
func isStatic(file *elf.File) bool {
	return !slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
}
