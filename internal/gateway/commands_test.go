package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/foundry-agents/foundry/internal/check"
)

const (
	zeroID    = "0000000000000000000000000000000000000000"
	oldID     = "1111111111111111111111111111111111111111"
	newID     = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	updateFix = oldID + " " + newID + " refs/heads/fix"
)

var (
	listOptions = cmp.Options{cmp.AllowUnexported(commandList{}, command{}), cmpopts.EquateEmpty()}

	malformedLists = map[string]string{
		"nothing":                 "",
		"no flush":                strings.TrimSuffix(packets(updateFix), flushPacket),
		"cut short":               packets(updateFix)[:50],
		"length not in hex":       "+005a0000",
		"delimiter":               "0001" + packets(updateFix),
		"empty packet":            "0004" + packets(updateFix),
		"overlong packet":         "ffff",
		"certificate":             packets("push-cert\x00report-status", updateFix),
		"shallow after a command": packets(updateFix, "shallow "+oldID),
		"late capabilities":       packets(updateFix, updateFix+"\x00atomic"),
		"two lines in one":        packets(updateFix + "\n" + updateFix),
		"a line in capabilities":  packets(updateFix + "\x00atomic\n" + updateFix),
		"space in a ref":          packets(updateFix + " refs/heads/trunk"),
		"short id":                packets(updateFix[1:]),
		"ids of two kinds":        packets(strings.Repeat("1", 24) + updateFix),
		"overlong ref":            packets(updateFix + strings.Repeat("x", maxRefBytes)),
	}
)

// packets returns a packet for each line, and a flush.
func packets(lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&text, "%04x%s", len(line)+4, line)
	}
	return text.String() + "0000"
}

func TestReadCommandListStopsBeforeThePack(t *testing.T) {
	body := strings.NewReader(packets("shallow "+oldID+"\n", updateFix+"\x00 report-status atomic", zeroID+" "+newID+" refs/tags/é\n") + "PACK")
	got, err := readCommandList(body)
	check.NoError(t, err)
	want := commandList{
		shallows:     []string{oldID},
		commands:     []command{{oldID, newID, "refs/heads/fix"}, {zeroID, newID, "refs/tags/é"}},
		capabilities: []string{"report-status", "atomic"},
	}
	if diff := cmp.Diff(want, got, listOptions); diff != "" {
		t.Error(diff)
	}
	if body.Len() != len("PACK") {
		t.Errorf("%d bytes are left, want the pack's", body.Len())
	}
}

func TestReadCommandListRefusesAllElse(t *testing.T) {
	for name, body := range malformedLists {
		if list, err := readCommandList(strings.NewReader(body)); err == nil {
			t.Errorf("%s: got %+v", name, list)
		}
	}
}

func TestALongRejectionIsSplitAcrossTheSideband(t *testing.T) {
	list := commandList{commands: slices.Repeat([]command{{ref: "refs/heads/fix"}}, 2000)}
	want := string(list.rejection(reasonNotPublishing))
	list.capabilities = []string{"side-band-64k"}
	wrapped := bytes.NewReader(list.rejection(reasonNotPublishing))

	var got strings.Builder
	for {
		packet, err := readPacket(wrapped)
		if errors.Is(err, errFlush) {
			break
		}
		check.NoError(t, err)
		got.WriteString(strings.TrimPrefix(packet, "\x01"))
	}
	if got.String() != want || len(want) <= maxPacketBytes {
		t.Errorf("the sideband carries %d bytes that are not the report's %d", got.Len(), len(want))
	}
}

func FuzzReadCommandList(f *testing.F) {
	f.Add(flushPacket)
	f.Add(packets("shallow "+oldID, updateFix+"\x00 report-status side-band-64k\n") + "PACK")
	f.Add(packets(updateFix, zeroID+" "+newID+" refs/heads/trunk"))
	for _, body := range malformedLists {
		f.Add(body)
	}
	recorded := Push{Branch: "fix", Old: oldID, New: newID}
	f.Fuzz(func(t *testing.T, body string) {
		list, err := readCommandList(strings.NewReader(body))
		if err != nil {
			return
		}
		forwarded := bytes.NewReader(list.encode())
		again, err := readCommandList(forwarded)
		check.NoError(t, err)
		if diff := cmp.Diff(list, again, listOptions); diff != "" || forwarded.Len() != 0 {
			t.Fatalf("what is forwarded is not what was checked, and has %d more bytes: %s", forwarded.Len(), diff)
		}
		if recorded.objection(&list) == "" && !slices.Equal(list.commands, []command{{oldID, newID, "refs/heads/fix"}}) {
			t.Fatalf("%+v passes as the recorded push", list.commands)
		}
	})
}
