package chat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tidwall/gjson"
)

// ValidText replaces what is not text in JSON, bad UTF-8 and lone surrogate escapes, with U+FFFD.
// It returns raw itself when all is well.
func ValidText(raw []byte) []byte {
	copied := !utf8.Valid(raw)
	if copied {
		raw = bytes.ToValidUTF8(raw, []byte("\uFFFD"))
	}
	for at := 0; at < len(raw); {
		next := bytes.IndexByte(raw[at:], '\\')
		if next < 0 {
			break
		}
		at += next
		switch unit := escapedUnit(raw[at:]); {
		case unit < 0xD800 || unit > 0xDFFF:
			at += 2
		case unit < 0xDC00 && escapedUnit(raw[at+6:])&0xFC00 == 0xDC00:
			at += 12
		default:
			if !copied {
				raw, copied = bytes.Clone(raw), true
			}
			at += copy(raw[at:], `\ufffd`)
		}
	}
	return raw
}

func escapedUnit(raw []byte) uint64 {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' {
		return 0
	}
	unit, _ := strconv.ParseUint(string(raw[2:6]), 16, 16)
	return unit
}

// MaxNesting bounds JSON, well above what agents produce.
const MaxNesting = 200

// CheckNesting refuses JSON nested deeper than MaxNesting, before a recursive reader meets it.
func CheckNesting(raw []byte) error {
	depth := 0
	for at := 0; at < len(raw); at++ {
		switch raw[at] {
		case '"':
			at = ClosingQuote(raw, at)
		case '{', '[':
			if depth++; depth > MaxNesting {
				return fmt.Errorf("its JSON nests deeper than %d levels: send such a value as a string", MaxNesting)
			}
		case '}', ']':
			depth--
		}
	}
	return nil
}

// IsJSON reports whether a text is JSON within MaxNesting. Any other text is only text, which no reader may descend into.
func IsJSON(text string) bool {
	// The text may be a whole file, so it is not copied.
	return CheckNesting(unsafe.Slice(unsafe.StringData(text), len(text))) == nil && gjson.Valid(text)
}

// ClosingQuote finds the end of the JSON string that opens at a place, or returns len(raw).
func ClosingQuote(raw []byte, at int) int {
	for {
		next := bytes.IndexByte(raw[at+1:], '"')
		if next < 0 {
			return len(raw)
		}
		at += 1 + next
		backslashes := 0
		for raw[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

// First returns the first of the fields that is present and not null.
func First(object gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if value := object.Get(path); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// Flatten writes a JSON value as "name: value" lines in key order, without the named fields,
// so that two spellings of one value read and count the same. Numbers keep their text, as a float would round them.
func Flatten(raw string, without ...string) string {
	var out strings.Builder
	flatten(&out, gjson.Parse(raw), without)
	return strings.TrimSuffix(out.String(), "\n")
}

func flatten(out *strings.Builder, value gjson.Result, without []string) {
	switch {
	case value.IsObject():
		fields := value.Map()
		for _, name := range without {
			delete(fields, name)
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			out.WriteString(name + ": ")
			flatten(out, fields[name], without)
		}
	case value.IsArray():
		for _, item := range value.Array() {
			flatten(out, item, without)
		}
	case value.Type == gjson.Number:
		out.WriteString(value.Raw + "\n")
	default:
		out.WriteString(value.String() + "\n")
	}
}
