package wire

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

const (
	cacheMark = "cache_control"
	// MaxCacheMarks is how many Anthropic accepts in one request.
	MaxCacheMarks = 4
)

// Flatten writes JSON as a model reads it, which is without cache marks.
func Flatten(raw string) string { return chat.Flatten(raw, cacheMark) }

// CacheMarks counts the cache marks in JSON.
func CacheMarks(raw []byte) int {
	marks := bytes.Count(raw, []byte(`"`+cacheMark+`":`))
	if marks == 0 {
		return 0
	}
	return marks - bytes.Count(raw, []byte(`"`+cacheMark+`":null`))
}

// KeepNewestMarks removes all but the last `keep` cache marks, for clients that only ever add them.
func (f Format) KeepNewestMarks(messages []*chat.Message, keep int) []*chat.Message {
	kept := slices.Clone(messages)
	for i, message := range slices.Backward(messages) {
		keep -= message.CacheMarks
		if keep < 0 && message.CacheMarks > 0 {
			kept[i] = f.build(withoutMarks(inPlace(message.Raw)))
			kept[i].Presize(message.Size())
		}
	}
	return kept
}

func withoutMarks(value gjson.Result) string {
	if !value.IsObject() {
		return value.Raw
	}
	return editItems(remove(value.Raw, cacheMark), "content", withoutMarks)
}

var hourMark = regexp.MustCompile(`^"ttl"\s*:\s*"1h"`)

// MarksForAnHour reports whether a message's last cache mark asks for the longer lifetime.
func MarksForAnHour(raw []byte) bool {
	at := bytes.LastIndex(raw, []byte(`"ttl"`))
	return at >= 0 && hourMark.Match(raw[at:])
}
