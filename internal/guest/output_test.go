package guest

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEndsKeepsTheStartAndTheEndHoweverTheyAreWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := ends{half: rapid.IntRange(1, 20).Draw(t, "half")}
		var all []byte
		for _, piece := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "pieces") {
			e.write(piece)
			all = append(all, piece...)
		}
		from := rapid.IntRange(0, len(all)).Draw(t, "from")

		var got []byte
		for data, at := e.read(int64(from)); len(data) > 0; data, at = e.read(at + int64(len(data))) {
			if !bytes.HasPrefix(all[at:], data) {
				t.Fatalf("%q is not what was written at %d", data, at)
			}
			got = append(got, data...)
		}

		want := all[from:]
		if gap, tail := max(from, e.half), len(all)-e.half; gap < tail {
			want = slices.Concat(all[from:gap], all[tail:])
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("reading from %d gives %q, want %q", from, got, want)
		}
	})
}
