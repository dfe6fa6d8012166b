package search

import (
	"regexp"
	"slices"
	"strings"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

// This file divides a message by who wrote what. Three kinds of text are not the conversation's own:
//
// A host's directions to its model (instructions, modes, reminders) are carried in the context while they hold.
// So those that only the archive has have expired, and are found only by a search of their own task that someone asked for.
// The same goes for a condensed message, which retells others.
// An echo is what Condenser brought from elsewhere. It is never indexed, since it would outlast the task that it quotes.

// section is a span of a message's plain text that has one source. No passage or excerpt runs out of it.
type section struct {
	span
	source
}

// sectionsOf takes a message's plain text. It keeps calls up to date, as in layout.
func sectionsOf(message *chat.Message, text string, calls map[string]source) (all []section) {
	searched := 0
	for _, part := range message.Parts {
		from := sourceOf(part, calls)
		from.marks |= markIf(message.Expires, direction)
		at := strings.Index(text[searched:], part.Text)
		if at < 0 || part.Text == "" {
			continue
		}
		within := searched + at
		start := within
		searched = within + len(part.Text)
		if part.Kind == chat.Call && !part.Inline {
			// The line above the arguments names the tool.
			start = strings.LastIndexByte(text[:max(start-1, 0)], '\n') + 1
		}
		all = append(all, section{span{start, searched}, from})
		for _, inner := range agent.DirectionsInside(part) {
			all = append(all[:len(all)-1], all[len(all)-1].marking(span{within + inner.Start, within + inner.End}, direction)...)
		}
	}
	// A profile may have split one of our blocks into several parts.
	for _, block := range ownBlocks(text) {
		var marked []section
		for _, one := range all {
			marked = append(marked, one.marking(block.span, block.marks)...)
		}
		all = marked
	}
	return all
}

// marking splits a section, so that what it shares with a span has one more mark. The last piece is what follows the span.
func (s section) marking(inner span, mark marks) []section {
	inner = span{max(inner.start, s.start), min(inner.end, s.end)}
	if inner.start >= inner.end {
		return []section{s}
	}
	marked := s.source
	marked.marks |= mark
	return []section{{span{s.start, inner.start}, s.source}, {inner, marked}, {span{inner.end, s.end}, s.source}}
}

func sourceOf(part chat.Part, calls map[string]source) source {
	from := source{author: part.Author, kind: part.Kind, tool: part.Tool, marks: markIf(isDirection(part), direction)}
	switch part.Kind {
	case chat.Call:
		action := part.Action()
		from.marks |= markIf(isRecall(part), echo) | markIf(action.Purpose == chat.Editing, edit)
		calls[part.ID] = source{tool: from.tool, marks: from.marks&echo | markIf(asksForDirections(action), direction)}
	case chat.Result:
		if call, known := calls[part.ID]; known {
			from.tool, from.marks = call.tool, call.marks
		}
		// A result may come again on another branch, and a recall's must still be known then.
		if !part.Inline && !part.Running && from.marks == 0 {
			delete(calls, part.ID)
		}
	}
	return from
}

// ownTags open the blocks that Condenser writes.
var ownTags = map[string]marks{chat.RecallTag: echo, chat.MemoryTag: echo, chat.CondensedTag: condensed}

// ownBlocks finds them in a text. One whose end a host has cut off runs to the end of the text.
func ownBlocks(text string) (blocks []section) {
	// A text with more is no quotation, and is taken as one block from there on.
	const mostBlocks = 50
	for tag, mark := range ownTags {
		for rest, count := text, 1; ; count++ {
			at := strings.Index(rest, tag+"\n")
			if at < 0 {
				break
			}
			start := len(text) - len(rest) + at
			if _, rest, _ = strings.Cut(rest[at:], "</"+tag[1:]); count == mostBlocks {
				rest = ""
			}
			blocks = append(blocks, section{span{start, len(text) - len(rest)}, source{marks: mark}})
		}
	}
	return blocks
}

// EchoNote stands in the place of an echo.
const EchoNote = "[recalled from elsewhere, and left out]"

// Echoes takes out of messages what Condenser brought from elsewhere. Its zero value is ready, and it is given a history in order.
type Echoes struct{ calls map[string]source }

// Without returns the next message's plain text, with a note in the place of each echo.
func (e *Echoes) Without(message *chat.Message) string {
	if e.calls == nil {
		e.calls = map[string]source{}
	}
	text, copied := message.Plain(), 0
	var out strings.Builder
	for _, one := range sectionsOf(message, text, e.calls) {
		if one.marks.has(echo|condensed) && one.start < one.end {
			out.WriteString(text[copied:one.start] + EchoNote)
			copied = one.end
		}
	}
	return out.String() + text[copied:]
}

// isDirection reports whether a part is the host's own words, and no attachment, summary or job's report.
func isDirection(part chat.Part) bool {
	return part.Author == chat.Host && part.Kind != chat.Result && slices.ContainsFunc(part.Notices(), func(notice chat.Notice) bool {
		return notice.Kind != chat.Enclosure && notice.Kind != chat.Summary && notice.Job == ""
	})
}

// asksForDirections reports whether a call's result is the host's word on a mode or a skill.
func asksForDirections(action chat.Action) bool {
	return action.Purpose == chat.Switching || action.Purpose == chat.Loading || action.EndsMode
}

// isRecall reports whether a call searches or reads this archive, through a tool or a shell.
func isRecall(call chat.Part) bool {
	return recallTool.MatchString(call.Tool) || (strings.Contains(call.Text, "condenser") && recallCommand.MatchString(call.Text))
}

var (
	recallTool    = regexp.MustCompile(`condenser_(?:search|read)$`)
	recallCommand = regexp.MustCompile(`^[^\n]{0,300}condenser(?:\.exe)?['"]? (?:search|show) `)
)
