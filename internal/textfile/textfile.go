// Package textfile reads text the way editors and shells save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// sniffBytes is how much of a file without a byte order mark is examined for UTF-16.
const sniffBytes = 1024

// Decode returns data as UTF-8 without a byte order mark. It reads UTF-16 in either byte order, with or
// without a mark. Anything else comes back as it is, uncopied. Line ends are left alone.
func Decode(data []byte) []byte {
	if order := utf16Order(data); order != nil {
		data = fromUTF16(data, order)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF"))
}

// utf16Order returns nil unless data is UTF-16. Without a mark, the sign is the zero byte of each ASCII
// character: many of them, and nearly all on one side of the pair.
func utf16Order(data []byte) binary.ByteOrder {
	var zeros [2]int
	sample := data[:min(len(data), sniffBytes)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostlyOn := func(side int) bool { return zeros[side] > len(sample)/16 && zeros[side] > 4*zeros[1-side] }
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	case len(data) < 2:
		return nil
	case mostlyOn(1):
		return binary.LittleEndian
	case mostlyOn(0):
		return binary.BigEndian
	}
	return nil
}

// fromUTF16 drops the odd last byte of a file that was cut off.
func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
