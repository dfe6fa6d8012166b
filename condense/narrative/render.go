package narrative

import (
	"cmp"
	"strings"

	"condenser/condense/excerpt"
	"condenser/condense/ledger"
	"condenser/internal/chat"
	"condenser/internal/tokens"
)

// How much of each bulky part a summary model reads, when that is Shortened.
const (
	resultTokens    = 2500
	callTokens      = 2000
	reasoningTokens = 300
	hostTokens      = 150
	// Another agent's report is already a summary.
	tellingFactor = 2
	// A repeat shorter than this costs less than the note that would replace it.
	minRepeatBytes = 120
)

// Bulk says how much a summary model reads of calls, output and reasoning.
type Bulk uint8

const (
	// Whole is all of it.
	Whole Bulk = iota
	// Shortened shrinks what is long, and doesn't quote again what repeats.
	Shortened
	// Halved shrinks it to half of that, for a narrative that has little room for detail.
	Halved
)

// Of is what it allows of a usual number of tokens.
func (b Bulk) Of(usual int) int {
	if b == Halved {
		return usual / 2
	}
	return usual
}

// Render writes messages out as text. What the human and the agent said is always whole.
func Render(messages []ledger.Message, bulk Bulk) Transcript {
	r := renderer{bulk: bulk, calls: map[string]string{}, seen: map[string]string{}, hostLines: map[string]bool{}, telling: map[string]bool{}}
	for at, message := range messages {
		if message.Expires {
			continue // the notes would make a standing rule of it
		}
		first := len(r.entries)
		r.at = at
		for _, part := range message.Parts {
			// A file can hold the tags in which some hosts wrap the human's answer.
			if part.Inline && part.Author == chat.Human && !strings.Contains(ledger.Typed(messages, at), part.Text) {
				part.Author = chat.Tool
			}
			r.add(message.Handle, part)
		}
		if len(r.entries) > first {
			r.entries[first].weight = message.Tokens()
		}
	}
	return Transcript{r.entries}
}

type renderer struct {
	bulk    Bulk
	entries []entry
	// at is the index of the message in hand.
	at int
	// calls and seen give the handle of each call's id, and of each bulky text.
	calls, seen map[string]string
	hostLines   map[string]bool
	// telling holds the ids of the calls that return another agent's report or the human's answer.
	telling map[string]bool
}

func (r *renderer) add(handle string, part chat.Part) {
	from, text, budget := describe(part)
	if part.Kind == chat.Call {
		purpose := part.Action().Purpose
		r.telling[part.ID] = purpose == chat.Delegating || purpose == chat.Asking
	} else if part.Kind == chat.Result && r.telling[part.ID] {
		budget *= tellingFactor
	}
	// Redacting comes first: a key that has been cut in two is no longer recognised.
	text = strings.TrimSpace(quote(text))
	if r.bulk != Whole && budget > 0 {
		text = r.shorten(text, r.bulk.Of(budget), handle, part)
	}
	switch {
	case part.Kind == chat.Call && part.ID != "":
		r.calls[part.ID] = handle
	case part.Kind == chat.Result:
		// Parallel calls may be answered in any order.
		if call := r.calls[part.ID]; call != "" {
			from += ", answering " + call
		}
		text = cmp.Or(text, "[no output]")
	}
	if text != "" {
		r.entries = append(r.entries, entry{handle: handle, from: from, text: text, bulk: budget > 0, at: r.at}.measured())
	}
}

func (r *renderer) shorten(text string, budget int, handle string, part chat.Part) string {
	switch first, repeated := r.seen[text]; {
	case part.Kind == chat.Reasoning:
		// Reasoning is prose, and its conclusion comes last.
		if tail := tokens.Tail(text, budget); len(tail) < len(text) {
			return "…" + tail
		}
	case part.Kind == chat.Text && part.Author == chat.Host:
		text = r.news(text)
	case repeated && len(text) >= minRepeatBytes:
		return "[the same as in " + first + "]"
	default:
		r.seen[text] = handle
	}
	return excerpt.Shrink(text, budget, handle)
}

// news keeps the lines that the host has not said before: some hosts add much the same report to every turn.
func (r *renderer) news(text string) string {
	var fresh []string
	for line := range strings.SplitSeq(text, "\n") {
		if !r.hostLines[line] {
			r.hostLines[line] = true
			fresh = append(fresh, line)
		}
	}
	return strings.TrimSpace(strings.Join(fresh, "\n"))
}

// describe says who a part is from, what it says, and its budget; 0 is for words that must stay whole.
func describe(part chat.Part) (from, text string, budget int) {
	from = string(part.Author)
	if part.Author == chat.Model {
		from = "agent"
	}
	switch {
	case part.Kind == chat.Picture:
		return from, "[a picture]", 0
	case part.Kind == chat.Reasoning:
		return "agent, thinking", part.Text, reasoningTokens
	case part.Kind == chat.Call:
		return from + ", calling a tool", part.Tool + "\n" + part.Text, callTokens
	case part.Kind == chat.Result && part.Failed:
		return "tool", "[failed]\n" + part.Text, resultTokens
	case part.Kind == chat.Result || part.Author == chat.Tool:
		return "tool", part.Text, resultTokens
	case part.Kind == chat.Other:
		return from, part.Text, resultTokens
	case part.IsSummary():
		// It may be the only record of what it stands for.
		return from, part.Text, 0
	case part.Author == chat.Host:
		return from, part.Text, hostTokens
	}
	return from, part.Text, 0
}
