package agent

import (
	"strings"

	"condenser/internal/chat"
)

var tagStart = pattern(`<([A-Za-z][\w-]*)[ >]`)

// Span is a range of a text's bytes.
type Span struct{ Start, End int }

// DirectionsInside finds the host's instructions and reminders at any place in a part, where Attribute looks only at a text's ends.
func DirectionsInside(part chat.Part) (spans []Span) {
	text, at := part.Text, 0
	if part.Author == chat.Host && strings.HasPrefix(text, "<") {
		at++ // the part's own tag
	}
	// The search for a closing tag reads all the rest, so only a few may fail.
	for unclosed := 0; part.Author != chat.Model && unclosed < mostAppended; {
		found := tagStart().FindStringSubmatchIndex(text[at:])
		if found == nil {
			break
		}
		start, opened := at+found[0], element{tag: text[at+found[2] : at+found[3]]}
		at += found[1]
		if !opened.mayInstruct() {
			continue
		}
		if e, closed := anyAgent.leadingElement(text[start:]); closed {
			at = start + len(e.whole)
			spans = append(spans, Span{start, at})
		} else {
			unclosed++
		}
	}
	return spans
}

// mayInstruct goes by the tag alone. Among a file's markup, one that only sounds like a host's is not enough.
func (e element) mayInstruct() bool {
	if meaning, known := anyAgent.tags[e.tag]; known {
		return !meaning.JobReport && meaning.Kind != chat.Enclosure
	}
	return strings.EqualFold(e.tag, "reminder") || e.named("system", "mode") || e.named("reminder", "notice", "instructions", "rules")
}
