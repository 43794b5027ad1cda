package relay_test

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/foundry-agents/foundry/integrations/sandbox/relay"
	"github.com/foundry-agents/foundry/internal/check"
)

func writeProgram(t *testing.T, path string, machine elf.Machine, segments ...elf.Prog64) []byte {
	t.Helper()
	header := elf.Header64{Machine: uint16(machine), Version: uint32(elf.EV_CURRENT), Phnum: uint16(len(segments))}
	header.Phoff, header.Phentsize = uint64(binary.Size(header)), uint16(binary.Size(elf.Prog64{}))
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	program, err := binary.Append(nil, binary.LittleEndian, header)
	check.NoError(t, err)
	program, err = binary.Append(program, binary.LittleEndian, segments)
	check.NoError(t, err)
	check.NoError(t, os.WriteFile(path, program, 0o755))
	return program
}

func TestTheProgramIsChosenByWhatItIsBuiltFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "foundry-guest")
	own := writeProgram(t, path, elf.EM_AARCH64)
	_, err := relay.Program(path, "x86_64")
	check.Error(t, err, "foundry-guest-amd64 must be beside foundry")
	_, err = relay.Program(path, "riscv64")
	check.Error(t, err, "riscv64", "amd64 and arm64")

	other := writeProgram(t, path+"-amd64", elf.EM_X86_64)

	for architecture, want := range map[string][]byte{"aarch64": own, "arm64": own, "x86_64": other} {
		got, err := relay.Program(path, architecture)
		check.NoError(t, err)
		check.Equal(t, architecture, got, want)
	}
}

func TestAProgramThatNeedsTheMachinesLibrariesIsPassedOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "foundry-guest")
	writeProgram(t, path, elf.EM_X86_64, elf.Prog64{Type: uint32(elf.PT_INTERP)})
	_, err := relay.Program(path, "x86_64")
	check.Error(t, err, "linked statically", "foundry-guest-amd64 must be beside foundry")

	static := writeProgram(t, path+"-amd64", elf.EM_X86_64, elf.Prog64{Type: uint32(elf.PT_LOAD)})

	got, err := relay.Program(path, "x86_64")
	check.NoError(t, err)
	check.Equal(t, "the program", got, static)
}
