package excerpt

import (
	"regexp"
	"strings"
	"sync"
)

var (
	ownTag = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(?i:\s*/?\s*(?:` + strings.Join(tagNames, "|") + `)(?:\s|>|$))`)
	})
	// Tags and control tokens by which hosts and chat templates mark who speaks.
	speakerTag = regexp.MustCompile(`<(?i:/?(?:user|human|system|task|feedback|answer|user_message|user_query|system-reminder)>|\|\w+\|>)`)
	speakers   = []string{"user", "human", "system", "developer", "assistant"}
)

// EscapeTags disarms the tags of a condensed message, so that text can't close or open one of its sections.
func EscapeTags(text string) string { return disarm(ownTag(), text) }

func disarm(tags *regexp.Regexp, text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return tags.ReplaceAllStringFunc(text, func(tag string) string { return "&lt;" + tag[1:] })
}

// Escape is EscapeTags for what the human did not write: it also disarms whatever could pass for the start of a turn.
func Escape(text string) string {
	text = disarm(speakerTag, EscapeTags(text))
	var out strings.Builder
	for {
		colon := strings.IndexByte(text, ':')
		if colon < 0 {
			return out.String() + text
		}
		before := strings.TrimRight(text[:colon], "*] ")
		if name := speakerAtEnd(before); name != "" && (colon+1 == len(text) || text[colon+1] <= ' ' || text[colon+1] == '*') {
			out.WriteString(before[:len(before)-len(name)] + `"` + name + `"` + text[len(before):colon+1])
		} else {
			out.WriteString(text[:colon+1])
		}
		text = text[colon+1:]
	}
}

func speakerAtEnd(text string) string {
	for _, speaker := range speakers {
		at := len(text) - len(speaker)
		if at >= 0 && strings.EqualFold(text[at:], speaker) && (at == 0 || !isKeyByte(text[at-1])) {
			return text[at:]
		}
	}
	return ""
}

// terminalCodes set colours and the cursor, links and titles, or the character set.
var terminalCodes = regexp.MustCompile(`\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\([A-Z0-9])`)

// Plain drops a terminal's codes.
func Plain(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes.ReplaceAllString(text, "")
}

// Line is the start of text on one line, within about limit tokens, and escaped.
func Line(text string, limit int) string {
	const bytesPerToken = 16 // more than text averages, so that only the start is read
	start := strings.ToValidUTF8(text[:min(len(text), limit*bytesPerToken)], "")
	line := Clip(strings.Join(strings.Fields(start), " "), limit)
	if len(text) > limit*bytesPerToken && !strings.HasSuffix(line, "…") {
		line += "…"
	}
	return Escape(line)
}
