package guestapi

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// MaxChunk bounds the data of one frame.
const MaxChunk = 32 << 10

// ErrBadFrame means that what was read is not a frame. Any other error of [ReadFrame] is the stream's.
var ErrBadFrame = errors.New("a malformed frame")

// Frame is a piece of output or, last of all, the exit.
type Frame struct {
	Output Output `json:"output,omitempty"`
	// Offset is where Data lies in the output. A jump is output that was not kept.
	Offset int64  `json:"offset,omitempty"`
	Data   []byte `json:"-"`
	Exit   *Exit  `json:"exit,omitempty"`
}

// header is a line of JSON. The data follows it unencoded, since patches and bundles come this way.
type header struct {
	Frame
	Size int `json:"size,omitempty"`
}

// WriteFrame sends a frame in one write.
func WriteFrame(w io.Writer, frame Frame) error {
	line, err := json.Marshal(header{Frame: frame, Size: len(frame.Data)})
	if err == nil {
		_, err = w.Write(append(append(line, '\n'), frame.Data...))
	}
	return err
}

// ReadFrame reads a frame, and never holds more than r's buffer and [MaxChunk].
func ReadFrame(r *bufio.Reader) (Frame, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return Frame{}, fmt.Errorf("%w: its header is oversized", ErrBadFrame)
	} else if err != nil {
		return Frame{}, err
	}
	var h header
	if err := json.Unmarshal(line, &h); err != nil {
		return Frame{}, fmt.Errorf("%w: %w", ErrBadFrame, err)
	}
	if h.Size < 0 || h.Size > MaxChunk {
		return Frame{}, fmt.Errorf("%w: it claims %d bytes", ErrBadFrame, h.Size)
	}
	h.Data = make([]byte, h.Size)
	if _, err := io.ReadFull(r, h.Data); err != nil {
		return Frame{}, err
	}
	return h.Frame, nil
}
