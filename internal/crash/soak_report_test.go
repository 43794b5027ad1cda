//go:build crash && soak

package crash

import (
	"fmt"
	"strings"
)

const levelsOff promise = "the server's memory, goroutines and descriptors level off"

// What "levels off" means; docs/reference/reliability-tests.md says it in words.
const (
	// loadFactor bounds the highest reading of the queue's second half by that of its first.
	loadFactor = 1.25
	// The heap at rest may grow by so much, for the pool's buffers and tables that keep the size of their fullest moment, and by so much for each task.
	restHeap, restHeapEach = 2 * mib, 512
	// registryHeap is allowed beside that. Proto.Actor's registry is 32,768 maps, and each keeps the 288 bytes that its first name took.
	registryHeap = 32768 * 288
	// restCount is by how many the goroutines and the descriptors at rest may grow. The database's pool has up to 16 connections.
	restCount = 16
)

// readings are those of one soak, in order.
type readings struct {
	idle, held, followed, streamed reading
	restBefore                     reading
	underLoad                      []reading
	drained, restAfter             reading
	// deliveries are the events that the crowd's subscribers got while the replies streamed.
	deliveries int64
	// waited is how many of the queue's tasks were seen to wait.
	waited int
}

// growth says what has not levelled off.
func (r readings) growth() (excesses []string) {
	bound := func(what string, got, limit float64) {
		if got > limit {
			excesses = append(excesses, fmt.Sprintf("%s: %.0f, where %.0f is the most", what, got, limit))
		}
	}
	highest := func(half []reading, of func(reading) float64) (peak float64) {
		for _, one := range half {
			peak = max(peak, of(one))
		}
		return peak
	}
	for name, of := range map[string]func(reading) float64{
		"live bytes":     reading.live,
		"resident bytes": func(r reading) float64 { return r.resident },
		"goroutines":     func(r reading) float64 { return r.goroutines },
		"descriptors":    func(r reading) float64 { return r.descriptors },
	} {
		bound(name+" in the queue's second half", highest(r.underLoad[stretches/2:], of), loadFactor*highest(r.underLoad[:stretches/2], of))
	}
	bound("bytes of heap at rest", r.restAfter.heap, r.restBefore.heap+registryHeap+restHeap+restHeapEach*float64(*queued))
	bound("goroutines at rest", r.restAfter.goroutines, r.restBefore.goroutines+restCount)
	bound("descriptors at rest", r.restAfter.descriptors, r.restBefore.descriptors+restCount)
	return excesses
}

// costs shares out the differences between readings.
func (r readings) costs() string {
	var (
		text  strings.Builder
		among float64
	)
	section := func(count int, format string, args ...any) {
		among = float64(count)
		fmt.Fprintf(&text, "\n"+format+"\n", args...)
	}
	line := func(difference float64, what string) { fmt.Fprintf(&text, "%10.2f %s\n", difference/among, what) }
	holds := func(from, to reading) {
		line((to.live()-from.live())/kib, "KiB of the server's heap and stacks")
		line(to.goroutines-from.goroutines, "goroutines")
		line(to.threads-from.threads, "threads")
		line(to.descriptors-from.descriptors, "descriptors")
	}
	uses := func(from, to reading) {
		line((to.cpu-from.cpu)*1000, "ms of the server's CPU")
		line((to.databaseCPU-from.databaseCPU)*1000, "ms of PostgreSQL's CPU")
		line(to.commits-from.commits, "commits")
		line((to.stored-from.stored)/kib, "KiB of the database")
		line((to.logged-from.logged)/kib, "KiB of its write-ahead log")
	}

	section(*atOnce, "Each of %d tasks in a turn holds", *atOnce)
	holds(r.idle, r.held)
	line((r.held.sandboxMemory-r.idle.sandboxMemory)/kib, "KiB in its sandbox")
	line(r.held.sandboxProcesses-r.idle.sandboxProcesses, "processes there")
	section(*subscribers, "Each of %d subscribers holds", *subscribers)
	holds(r.held, r.followed)
	line((r.followed.cpu-r.held.cpu)*1000, "ms of the server's CPU, to connect and catch up")
	section(*atOnce, "Each reply of %d pieces, with the end of its turn, takes", crowdPieces)
	uses(r.followed, r.streamed)
	line(float64(r.deliveries), "deliveries")
	section(*atOnce, "Each sandbox, from its start to the end of that turn, takes")
	line((r.streamed.sandboxCPU-r.idle.sandboxCPU)*1000, "ms of CPU")
	section(*queued, "Each of %d tasks through the queue, of which %d waited, in %.0f s, takes", *queued, r.waited, r.drained.elapsed-r.restBefore.elapsed)
	uses(r.restBefore, r.drained)
	line(r.restAfter.heap-r.restBefore.heap, "bytes of the heap at rest")
	return text.String() + "\n"
}
