// Package search ranks the passages of a history against a query, with no model.
//
// An Index keeps each passage's terms in order, as numbers, and a search reads them all once. That takes a few
// milliseconds for millions of tokens, lets the index grow by appending, and counts only what the query may see.
// An Index is not safe for concurrent use.
package search

import (
	"strings"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

// Index holds messages in the order in which they were added.
type Index struct {
	messages   []message
	passages   []passage
	terms      []term
	vocabulary vocabulary
	// calls finds what a result takes from its call by the call's id. An inline call stands under "".
	calls     map[string]source
	sources   []source
	sourceIDs map[source]int32
	textBytes int
}

type message struct {
	number int
	author chat.Author
	text   string
	// concludes marks a reply without a call, with which the agent ends its turn.
	concludes bool
}

// source is who wrote a passage, and how.
type source struct {
	author chat.Author
	kind   chat.Kind
	tool   string
	// echo marks a recall, whose call repeats a query and whose result repeats other messages.
	echo bool
	// direction marks what the host told its model to do.
	direction bool
}

// passage is messages[message].text[start:end], and has the terms from firstTerm to endTerm.
// Its part of the message runs from partStart to partEnd.
type passage struct {
	message, source    int32
	start, end         int32
	partStart, partEnd int32
	firstTerm, endTerm int32
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{vocabulary: newVocabulary(), calls: map[string]source{}, sourceIDs: map[source]int32{}}
}

// Len is how many messages have been added.
func (x *Index) Len() int { return len(x.messages) }

// Bytes is about how much memory the index holds.
func (x *Index) Bytes() int {
	const perTerm, perPassage, perMessage, perEntry = 4, 32, 40, 96
	entries := len(x.vocabulary.words) + len(x.vocabulary.stems) + len(x.calls)
	return x.textBytes + perTerm*cap(x.terms) + perPassage*cap(x.passages) + perMessage*cap(x.messages) + perEntry*entries
}

// Add indexes a message's plain text under its number. A call comes before its result.
func (x *Index) Add(number int, added *chat.Message) {
	// The copy lets go of the message's JSON, which may hold pictures.
	text := strings.Clone(added.Plain())
	concludes := added.Role == chat.Assistant && !added.Has(chat.Call)
	x.messages = append(x.messages, message{number, added.Author(), text, concludes})
	x.textBytes += len(text)
	searched := 0
	for _, part := range added.Parts {
		from := x.sourceOf(part)
		from.direction = from.direction || added.Expires
		at := strings.Index(text[searched:], part.Text)
		if at < 0 || part.Text == "" {
			continue
		}
		start := searched + at
		searched = start + len(part.Text)
		if part.Kind == chat.Call && !part.Inline {
			// The line above the arguments names the tool.
			start = strings.LastIndexByte(text[:max(start-1, 0)], '\n') + 1
		}
		// Directions inside other text are parts of their own, so that no passage or excerpt runs into them.
		within, directed := start, from
		directed.direction = true
		for _, inner := range agent.DirectionsInside(part) {
			x.addPart(text, start, within+inner.Start, from)
			x.addPart(text, within+inner.Start, within+inner.End, directed)
			start = within + inner.End
		}
		x.addPart(text, start, searched, from)
	}
}

func (x *Index) addPart(text string, partStart, partEnd int, from source) {
	id := x.idOf(from)
	for start := partStart; start < partEnd; {
		end := start + passageLength(text[start:partEnd])
		firstTerm := len(x.terms)
		for word := range words(text[start:end]) {
			x.terms = x.vocabulary.appendTerms(x.terms, word)
		}
		x.passages = append(x.passages, passage{
			message: int32(len(x.messages) - 1), source: id, start: int32(start), end: int32(end),
			partStart: int32(partStart), partEnd: int32(partEnd), firstTerm: int32(firstTerm), endTerm: int32(len(x.terms)),
		})
		start = end
	}
}

func (x *Index) sourceOf(part chat.Part) source {
	from := source{author: part.Author, kind: part.Kind, tool: strings.Clone(part.Tool), direction: isDirection(part)}
	switch part.Kind {
	case chat.Call:
		from.echo = isRecall(part)
		x.calls[strings.Clone(part.ID)] = source{tool: from.tool, echo: from.echo, direction: asksForDirections(part)}
	case chat.Result:
		if call, known := x.calls[part.ID]; known {
			from.tool, from.echo, from.direction = call.tool, call.echo, call.direction
		}
	}
	return from
}

func (x *Index) idOf(from source) int32 {
	id, known := x.sourceIDs[from]
	if !known {
		id = int32(len(x.sources))
		x.sources, x.sourceIDs[from] = append(x.sources, from), id
	}
	return id
}

func (x *Index) textOf(p passage) string { return x.messages[p.message].text[p.start:p.end] }

func (x *Index) termsOf(p passage) []term { return x.terms[p.firstTerm:p.endTerm] }
