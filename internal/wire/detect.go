package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// likeness is how surely a message is in a format.
type likeness uint8

const (
	unlike likeness = iota
	// possibly is a spelling that other formats allow too, and probably one that they seldom have.
	possibly
	probably
	// surely is the format's own way of writing a call or a result.
	surely
)

// bySigns finds a message's likeness by its role and the types of its blocks.
func bySigns(message gjson.Result, signs map[string]likeness) likeness {
	best := signs[message.Get("role").Str]
	for _, kind := range message.Get("content.#.type").Array() {
		best = max(best, signs[kind.Str])
	}
	return best
}

// IsMessage reports whether a record is a message in any format.
func IsMessage(record gjson.Result) bool {
	return record.Get("role").Type == gjson.String || likeliest([]gjson.Result{record}) != ""
}

// Detect tells the format of a bare list of messages. Plain turns read alike in all, and are taken for Anthropic's.
func Detect(messages []gjson.Result) Format {
	return cmp.Or(likeliest(messages), Anthropic)
}

// DetectBody tells the format of a request body, or returns "" if it holds no history.
func DetectBody(body gjson.Result) Format {
	if !body.Get("messages").IsArray() {
		for _, format := range Formats() {
			if format.HistoryField() != "messages" && body.Get(format.HistoryField()).Exists() {
				return format
			}
		}
		return ""
	}
	format := likeliest(body.Get("messages").Array())
	model := body.Get("model").Str
	switch {
	case format != "" && format.HistoryField() != "messages":
		// Some chat clients write parts as Responses does, but the field's name settles it.
		return OpenAIChat
	case format != "":
		return format
	case body.Get("systemPrompt").Exists():
		return Pi
	case chat.First(body, "system", "tools.0.input_schema").Exists():
		return Anthropic
	case body.Get("tools.0.function").Exists(), model != "" && !strings.HasPrefix(model, "claude"):
		return OpenAIChat
	}
	return Anthropic
}

func likeliest(messages []gjson.Result) Format {
	formats := Formats()
	var found Format
	best := possibly
	for _, message := range messages {
		for _, format := range slices.Backward(formats) {
			like := format.dialect().resembles(message)
			if like == surely {
				return format
			}
			if like >= best {
				found, best = format, like
			}
		}
	}
	return found
}

var listOfTurns = regexp.MustCompile(`\[\s*\{[^\[\]]{0,200}"role"\s*:|"(?:messages|contents)"\s*:\s*\[`)

// HoldsHistory reports whether the start of a body, in any format known or not, holds a list of turns.
func HoldsHistory(start []byte) bool { return listOfTurns.Match(start) }
