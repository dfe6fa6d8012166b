// Package textfile reads text the way editors and shells save it. It opens no file, and has no locks.
package textfile

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8, going by its byte order mark. Data without one comes back as it is.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad units become U+FFFD, not errors
	return text
}

// NewReader is Decode for a stream.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}
