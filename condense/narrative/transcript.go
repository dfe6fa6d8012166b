package narrative

import (
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// Transcript is a history as a summary model reads it. It is a value: Take leaves it as it was.
type Transcript struct {
	entries []entry
}

// entry is one author's text in one message, already redacted and escaped.
type entry struct {
	handle, from, text string
	// bulk marks text that may be shrunk, as output is; words that someone chose are split instead.
	bulk bool
}

func (e entry) String() string {
	return fmt.Sprintf("<entry id=%q from=%q>\n%s\n</entry>\n", e.handle, e.from, e.text)
}

// Empty reports whether all has been taken.
func (t Transcript) Empty() bool { return len(t.entries) == 0 }

// Tokens is the transcript's size.
func (t Transcript) Tokens() (total int) {
	for _, e := range t.entries {
		total += tokens.Count(e.String())
	}
	return total
}

// After returns the transcript with earlier notes at its start.
func (t Transcript) After(notes string) Transcript {
	return Transcript{slices.Concat([]entry{{handle: "notes", from: "earlier notes", text: quote(notes)}}, t.entries)}
}

// Take returns the first part, of at most room tokens, and the rest. It cuts between entries, unless a single one
// is larger than the room. Given room for more than an entry's tags, it always takes something.
func (t Transcript) Take(room int) (part string, rest Transcript) {
	var taken strings.Builder
	for i, e := range t.entries {
		text := e.String()
		if excerpt.Fits(text, room) {
			taken.WriteString(text)
			room -= tokens.Count(text)
			continue
		}
		if i > 0 {
			return taken.String(), Transcript{t.entries[i:]}
		}
		head, left := e.split(room)
		return head.String(), Transcript{slices.Concat(left, t.entries[1:])}
	}
	return taken.String(), Transcript{}
}

// split returns what fits of an entry, and what is left for later.
func (e entry) split(room int) (head entry, left []entry) {
	head = e
	head.text = ""
	room = max(room-tokens.Count(head.String())-2, 4)
	if e.bulk {
		head.text = condense.Shrink(e.text, room, e.handle)
		return head, nil
	}
	head.text = tokens.Head(e.text, room)
	if end := strings.LastIndexAny(head.text, " \n"); end > len(head.text)/2 {
		head.text = head.text[:end]
	}
	e.text = e.text[len(head.text):]
	return head, []entry{e}
}
