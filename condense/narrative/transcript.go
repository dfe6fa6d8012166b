package narrative

import (
	"fmt"
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/tokens"
)

// Transcript is what a summary model reads: messages, or chapters. It is a value: its methods leave it as it was.
type Transcript struct {
	entries []entry
}

// entry is one author's text in one message, already redacted and escaped.
type entry struct {
	handle, from, text string
	// bulk marks text that may be shrunk, as output is; words that someone chose are split instead.
	bulk bool
	// at is the index of its message, and size its own in tokens. A message's first entry has the original's size as its weight.
	at, size, weight int
}

func (e entry) String() string {
	return fmt.Sprintf("<entry id=%q from=%q>\n%s\n</entry>\n", e.handle, e.from, e.text)
}

func (e entry) measured() entry {
	e.size = tokens.Count(e.String())
	return e
}

// With returns the transcript with one more entry, for a text that is no message.
func (t Transcript) With(handle, from, text string) Transcript {
	added := entry{handle: handle, from: from, text: quote(text), at: len(t.entries)}
	return Transcript{append(slices.Clip(t.entries), added.measured())}
}

// Then returns the transcript with another after it.
func (t Transcript) Then(next Transcript) Transcript {
	return Transcript{slices.Concat(t.entries, next.entries)}
}

// Spoken returns only the words that someone chose, without calls and output.
func (t Transcript) Spoken() Transcript {
	return Transcript{slices.DeleteFunc(slices.Clone(t.entries), func(e entry) bool { return e.bulk })}
}

// Without leaves out the messages of which another transcript has something.
func (t Transcript) Without(other Transcript) Transcript {
	return Transcript{slices.DeleteFunc(slices.Clone(t.entries), func(e entry) bool {
		return slices.ContainsFunc(other.entries, func(o entry) bool { return o.handle == e.handle })
	})}
}

// starts has as much of each entry as it takes to find it.
func (t Transcript) starts() Transcript {
	const startTokens = 16
	entries := slices.Clone(t.entries)
	for i, e := range entries {
		e.text = tokens.Head(e.text, startTokens)
		entries[i] = e.measured()
	}
	return Transcript{entries}
}

// Empty reports whether all has been taken.
func (t Transcript) Empty() bool { return len(t.entries) == 0 }

// Tokens is the transcript's size.
func (t Transcript) Tokens() (total int) {
	for _, e := range t.entries {
		total += e.size
	}
	return total
}

// Weight is how much history it stands for. Output that was left out counts only so far, as the model can't tell of it.
func (t Transcript) Weight() (total int) {
	for _, e := range t.entries {
		total += e.weight
	}
	return min(max(total, t.Tokens()), t.Tokens()*3/2)
}

func (t Transcript) String() string {
	var text strings.Builder
	for _, e := range t.entries {
		text.WriteString(e.String())
	}
	return text.String()
}

// Stretch returns the first of the even stretches, of about size tokens and at most limit, into which the transcript divides.
// It ends before a message at which mayEnd allows that, so one long exchange can take it past the limit.
// next is the index of the first message of the rest.
func (t Transcript) Stretch(size, limit int, mayEnd func(at int) bool) (first, rest Transcript, next int) {
	total := t.Tokens()
	even := total / max((total+size/2)/size, (total+limit-1)/limit, 1)
	end, taken, best := len(t.entries), 0, total
	for i, e := range t.entries {
		if i > 0 && e.at != t.entries[i-1].at && mayEnd(e.at) {
			// A later end is taken only if it is allowed, and nearer to an even share.
			if end < len(t.entries) && (taken > limit || taken-even >= even-best) {
				break
			}
			end, best = i, taken
		}
		taken += e.size
	}
	if end == len(t.entries) || (total <= limit && total-even < even-best) {
		return t, Transcript{}, 0
	}
	return Transcript{t.entries[:end]}, Transcript{t.entries[end:]}, t.entries[end].at
}

// Last returns the newest entries that fit the room. The one that doesn't is shrunk to what is left, if that is worth reading.
func (t Transcript) Last(room int) Transcript {
	const leastShrunk = 100
	for i, e := range slices.Backward(t.entries) {
		if e.size <= room {
			room -= e.size
			continue
		}
		if room < leastShrunk {
			return Transcript{t.entries[i+1:]}
		}
		e.bulk = true
		shrunk, _ := e.split(room)
		return Transcript{slices.Concat([]entry{shrunk}, t.entries[i+1:])}
	}
	return t
}

// Take returns the first part, of at most room tokens, and the rest. It cuts between entries, unless a single one
// is larger than the room. Given room for more than an entry's tags, it always takes something.
func (t Transcript) Take(room int) (part, rest Transcript) {
	for i, e := range t.entries {
		if e.size <= room {
			room -= e.size
			continue
		}
		if i > 0 {
			return Transcript{t.entries[:i]}, Transcript{t.entries[i:]}
		}
		head, left := e.split(room)
		return Transcript{[]entry{head}}, Transcript{slices.Concat(left, t.entries[1:])}
	}
	return t, Transcript{}
}

// split returns what fits of an entry, and what is left for later.
func (e entry) split(room int) (head entry, left []entry) {
	head = e
	head.text = ""
	room = max(room-tokens.Count(head.String())-2, 4)
	if e.bulk {
		head.text = excerpt.Shrink(e.text, room, e.handle)
		return head.measured(), nil
	}
	head.text = tokens.Head(e.text, room)
	if end := strings.LastIndexAny(head.text, " \n"); end > len(head.text)/2 {
		head.text = head.text[:end]
	}
	e.text = e.text[len(head.text):]
	return head.measured(), []entry{e.measured()}
}
