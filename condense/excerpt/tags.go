package excerpt

import (
	"strings"

	"condenser/internal/chat"
)

// A Tag encloses a condensed message or one of its sections. EscapeTags disarms every declared one.
type Tag string

// tagNames holds the name of each declared tag.
var tagNames []string

func declare(name string) Tag {
	tagNames = append(tagNames, name)
	return Tag(name)
}

// The tags of a condensed message.
var (
	TagHistory         = declare(strings.Trim(chat.CondensedTag, "<>"))
	TagPinned          = declare("pinned")
	TagRules           = declare("rules")
	TagPlan            = declare("being_followed")
	TagRelayed         = declare("relayed")
	TagEarlierSummary  = declare("earlier_summary")
	TagNarrative       = declare("narrative")
	TagEarlierRequests = declare("earlier_requests")
	TagLiveRequest     = declare("live_request")
	TagLeftOut         = declare("left_out")
	TagQuoted          = declare("quoted_message")
	TagLastWords       = declare("last_words")
	TagHandoff         = declare("handoff")
)

// TagMemory encloses what a new task is told of its project.
var TagMemory = declare(strings.Trim(chat.MemoryTag, "<>"))

// Open returns the opening tag.
func (t Tag) Open() string { return "<" + string(t) + ">" }

// OpenWith returns the opening tag with a note to the reader.
func (t Tag) OpenWith(note string) string { return "<" + string(t) + ` note="` + note + `">` }

// Close returns the closing tag.
func (t Tag) Close() string { return "</" + string(t) + ">" }
