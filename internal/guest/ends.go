package guest

import (
	"bytes"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

// ends keeps the start and the end of a stream, and counts the rest.
type ends struct {
	half int
	head []byte
	// tail is a ring: the byte at an offset lies at that offset modulo half. It is made once the head is full.
	tail  []byte
	total int64
}

func (e *ends) write(data []byte) {
	n := min(len(data), e.half-len(e.head))
	e.head, e.total = append(e.head, data[:n]...), e.total+int64(n)
	for data = data[n:]; len(data) > 0; data = data[n:] {
		if e.tail == nil {
			e.tail = make([]byte, e.half)
		}
		n = copy(e.tail[e.total%int64(e.half):], data)
		e.total += int64(n)
	}
}

// read returns a copy of the first kept bytes at or after offset, and where they lie.
func (e *ends) read(offset int64) (data []byte, at int64) {
	switch half := int64(e.half); {
	case offset < 0 || offset >= e.total:
		return nil, offset
	case offset < half:
		data, at = e.head[offset:], offset
	default:
		at = max(offset, e.total-half)
		data = e.tail[at%half:]
	}
	return bytes.Clone(data[:min(int64(len(data)), e.total-at, guestapi.MaxChunk)]), at
}
