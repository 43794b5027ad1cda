package gateway

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// A packet of git's protocols is its whole length in four hex digits, then its data.
const (
	flushPacket     = "0000"
	packetHeadBytes = len(flushPacket)
	maxPacketBytes  = 65520
)

// errFlush is what reading a flush packet gives.
var errFlush = errors.New("flush packet")

// readPacket returns the data of the next packet, and reads nothing beyond it.
func readPacket(r io.Reader) (string, error) {
	var head [packetHeadBytes]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return "", err
	}
	if string(head[:]) == flushPacket {
		return "", errFlush
	}
	length, err := strconv.ParseUint(string(head[:]), 16, 16)
	if err != nil || int(length) <= packetHeadBytes || length > maxPacketBytes {
		return "", fmt.Errorf("%q is not the length of a packet", head)
	}
	data := make([]byte, int(length)-packetHeadBytes)
	if _, err := io.ReadFull(r, data); err != nil {
		return "", err
	}
	return string(data), nil
}

func appendPacket(buffer []byte, data string) []byte {
	return fmt.Appendf(buffer, "%04x%s", packetHeadBytes+len(data), data)
}

// inSideband wraps a stream in packets of the sideband's data channel.
func inSideband(stream []byte) []byte {
	const dataBand = "\x01"
	var wrapped []byte
	for piece := range slices.Chunk(stream, maxPacketBytes-packetHeadBytes-len(dataBand)) {
		wrapped = appendPacket(wrapped, dataBand+string(piece))
	}
	return append(wrapped, flushPacket...)
}
