package session

import (
	"encoding/binary"
	"slices"
)

// difference encodes a spelling as the lengths of the start and end that it shares with
// the original, then its middle. A moved cache mark thus doesn't store a picture again.
func difference(original, spelling []byte) []byte {
	start, end, most := 0, 0, min(len(original), len(spelling))
	for start < most && original[start] == spelling[start] {
		start++
	}
	for end < most-start && original[len(original)-1-end] == spelling[len(spelling)-1-end] {
		end++
	}
	encoded := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(start)), uint32(end))
	return append(encoded, spelling[start:len(spelling)-end]...)
}

func applyDifference(original, encoded []byte) []byte {
	start, end := binary.BigEndian.Uint32(encoded), binary.BigEndian.Uint32(encoded[4:])
	return slices.Concat(original[:start], encoded[8:], original[len(original)-int(end):])
}
