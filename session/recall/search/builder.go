package search

import (
	"maps"
	"slices"
	"sort"

	"condenser/internal/chat"
)

// Builder makes an index that has more messages than another.
type Builder struct {
	layout
	earlier   dictionary
	sourceIDs map[source]int32
	// added has the new positions of each stem, and spelled the same lists for each word's stems, so that a word is stemmed once.
	added   map[string]*stemPositions
	spelled map[string][]*stemPositions
}

type stemPositions struct {
	all       []int32
	isFailing bool
}

// Extend returns a Builder that starts with the index's messages. The index stays as it is.
func (x *Index) Extend() *Builder {
	b := &Builder{
		layout:  layout{slices.Clip(x.messages), slices.Clip(x.passages), slices.Clip(x.sources), map[string]source{}},
		earlier: x.dictionary, sourceIDs: map[source]int32{}, added: map[string]*stemPositions{}, spelled: map[string][]*stemPositions{},
	}
	maps.Copy(b.calls, x.calls)
	for id, from := range x.sources {
		b.sourceIDs[from] = int32(id)
	}
	return b
}

// WithoutLast returns the index as it was before its last message, which must have neither a call nor a result.
func (x *Index) WithoutLast() *Index {
	shorter, last := &Index{layout: x.layout}, len(x.messages)-1
	kept := sort.Search(len(x.passages), func(at int) bool { return int(x.passages[at].message) >= last })
	shorter.messages, shorter.passages = x.messages[:last], x.passages[:kept]
	end := x.firstTerm(kept)
	for at := range x.dictionary.len() {
		r, length := reader{data: x.dictionary.postingsOf(at)}, 0
		for position := int32(0); r.at < len(r.data); length = r.at {
			if position += r.number(); position >= end {
				break
			}
		}
		if length > 0 {
			shorter.dictionary.add(x.dictionary.stem(at), r.data[:length])
		}
	}
	return shorter
}

// Add indexes the next message's plain text. A call comes before its result.
func (b *Builder) Add(added *chat.Message) {
	text := added.Plain()
	marks := markIf(added.Author() == chat.Human, byHuman) | markIf(added.Role == chat.Assistant && !added.Has(chat.Call), concludes)
	b.messages = append(b.messages, message{int32(len(text)), marks})
	for _, one := range sectionsOf(added, text, b.calls) {
		if !one.marks.has(echo) {
			b.addSection(text, one)
		}
	}
}

func (b *Builder) addSection(text string, added section) {
	id, known := b.sourceIDs[added.source]
	if !known {
		id = int32(len(b.sources))
		b.sources, b.sourceIDs[added.source] = append(b.sources, added.source), id
	}
	for start := added.start; start < added.end; {
		end, position := start+passageLength(text[start:added.end]), b.firstTerm(len(b.passages))
		isFailing := false
		for word := range words(text[start:end]) {
			for _, list := range b.listsOf(word) {
				list.all, position = append(list.all, position), position+1
				isFailing = isFailing || list.isFailing
			}
		}
		b.passages = append(b.passages, passage{
			message: int32(len(b.messages) - 1), source: id, start: int32(start), end: int32(end), endTerm: position,
			marks: markIf(start == added.start, opensPart) | markIf(end == added.end, closesPart) | markIf(isFailing && added.author == chat.Tool, failure),
		})
		start = end
	}
}

func (b *Builder) listsOf(word string) []*stemPositions {
	lists, known := b.spelled[word]
	if known {
		return lists
	}
	for _, stem := range stemsOf(word) {
		if b.added[stem] == nil {
			b.added[stem] = &stemPositions{isFailing: failing[stem]}
		}
		lists = append(lists, b.added[stem])
	}
	b.spelled[word] = lists
	return lists
}

// Index merges what was added with what was there.
func (b *Builder) Index() *Index {
	x := &Index{layout: b.layout}
	next := 0
	copyUpTo := func(end int) {
		for ; next < end; next++ {
			x.dictionary.add(b.earlier.stem(next), b.earlier.postingsOf(next))
		}
	}
	var w writer
	for _, stem := range slices.Sorted(maps.Keys(b.added)) {
		at, found := b.earlier.find([]byte(stem))
		copyUpTo(at)
		last := int32(0)
		if w.out = w.out[:0]; found {
			w.out, next = append(w.out, b.earlier.postingsOf(at)...), at+1
			for position := range positions(w.out) {
				last = position
			}
		}
		for _, position := range b.added[stem].all {
			w.numbers(position - last)
			last = position
		}
		x.dictionary.add([]byte(stem), w.out)
	}
	copyUpTo(b.earlier.len())
	return x
}
