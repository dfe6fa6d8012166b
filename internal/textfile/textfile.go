// Package textfile reads text the way editors and shells save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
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

// utf16Order returns nil unless data is UTF-16. Without a mark, the sign is the zero byte of an ASCII
// character: in the first two characters, as in any JSON, or in half of those sampled.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		sample := data[:min(len(data), sniffBytes)]
		if len(data) >= 4 && (asciiUnits(data[:4], order) == 2 || asciiUnits(sample, order) > len(sample)/4) {
			return order
		}
	}
	return nil
}

func asciiUnits(data []byte, order binary.ByteOrder) (count int) {
	for ; len(data) >= 2; data = data[2:] {
		if unit := order.Uint16(data); unit > 0 && unit < utf8.RuneSelf {
			count++
		}
	}
	return count
}

// fromUTF16 drops the odd last byte of a file that was cut off.
func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}
