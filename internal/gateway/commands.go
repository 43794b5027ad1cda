package gateway

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxCommandBytes bounds all that is held of a push: some 8,000 commands.
	maxCommandBytes = 1 << 20
	// maxRefBytes keeps a ref and the reason for refusing it within one packet.
	maxRefBytes = 4096
)

const objectID = `([0-9a-f]{40}|[0-9a-f]{64})`

var (
	shallowLine    = regexp.MustCompile(`^shallow ` + objectID + `$`)
	commandLine    = regexp.MustCompile(`^` + objectID + ` ` + objectID + ` ([^\x00-\x20\x7f]+)$`)
	capabilityList = regexp.MustCompile(`^[\x20-\x7e]*$`)
)

// A command moves a ref. An id of zeros stands for a ref that does not exist.
type command struct {
	oldID, newID, ref string
}

func isZeroID(id string) bool { return strings.Trim(id, "0") == "" }

// A commandList is the part of a push that comes before the pack.
type commandList struct {
	shallows     []string
	commands     []command
	capabilities []string
}

// readCommandList reads up to and including the flush packet. It takes less
// than git would, so that GitHub cannot understand a push in another way.
func readCommandList(r io.Reader) (commandList, error) {
	var list commandList
	bounded := &io.LimitedReader{R: r, N: maxCommandBytes}
	for {
		line, err := readPacket(bounded)
		switch {
		case errors.Is(err, errFlush):
			return list, nil
		case err != nil && bounded.N == 0:
			return commandList{}, errors.New("its commands exceed 1 MiB")
		case err != nil:
			return commandList{}, fmt.Errorf("read its commands: %w", err)
		}
		if err := list.add(strings.TrimSuffix(line, "\n")); err != nil {
			return commandList{}, err
		}
	}
}

func (l *commandList) add(line string) error {
	if len(l.commands) == 0 {
		if match := shallowLine.FindStringSubmatch(line); match != nil {
			l.shallows = append(l.shallows, match[1])
			return nil
		}
		var capabilities string
		line, capabilities, _ = strings.Cut(line, "\x00")
		if !capabilityList.MatchString(capabilities) {
			return errors.New("its capabilities are not text")
		}
		l.capabilities = strings.Fields(capabilities)
	}
	if line == "push-cert" {
		return errors.New("it is signed")
	}
	match := commandLine.FindStringSubmatch(line)
	if match == nil || len(match[1]) != len(match[2]) || len(match[3]) > maxRefBytes {
		return errors.New("it has a line that is not a command")
	}
	l.commands = append(l.commands, command{oldID: match[1], newID: match[2], ref: match[3]})
	return nil
}

func (l *commandList) asksFor(capability string) bool {
	return slices.Contains(l.capabilities, capability)
}

// encode writes the list out again, so that what GitHub gets is what was checked.
func (l *commandList) encode() []byte {
	var encoded []byte
	for _, id := range l.shallows {
		encoded = appendPacket(encoded, "shallow "+id)
	}
	for i, command := range l.commands {
		line := command.oldID + " " + command.newID + " " + command.ref
		if i == 0 && len(l.capabilities) > 0 {
			line += "\x00" + strings.Join(l.capabilities, " ")
		}
		encoded = appendPacket(encoded, line)
	}
	return append(encoded, flushPacket...)
}

// rejection returns the report with which git's server turns down every command.
func (l *commandList) rejection(reason string) []byte {
	report := appendPacket(nil, "unpack ok\n")
	for _, command := range l.commands {
		report = appendPacket(report, "ng "+command.ref+" "+reason+"\n")
	}
	report = append(report, flushPacket...)
	if l.asksFor("side-band-64k") {
		return inSideband(report)
	}
	return report
}
