// Package search ranks the passages of one or many histories against a query, with no model.
//
// An Index is one history's stems and where each stands, as bytes that are used as they lie on disk. It holds no text:
// a Search ranks on indexes alone, and then asks for the few messages that it looks at closely.
// Nothing here does I/O, or is safe for concurrent use.
package search

import (
	"bytes"
	"encoding/binary"
	"iter"
	"sort"

	"condenser/internal/chat"
)

// Version rises whenever the same messages would give another index.
const Version = 2

// Index is a history's messages, which are numbered from 1. Its zero value is empty.
type Index struct {
	layout
	dictionary dictionary
}

// layout is how the messages divide into passages.
type layout struct {
	messages []message
	passages []passage
	sources  []source
	// calls has what a result takes from its call, by the call's id, until it has come. An inline call stands under "".
	calls map[string]source
}

type message struct {
	// length is that of its plain text, in bytes.
	length int32
	marks  marks
}

// source is who wrote a passage, and how.
type source struct {
	author chat.Author
	kind   chat.Kind
	tool   string
	marks  marks
}

// passage is the bytes from start to end of a message's plain text. Terms are counted through the whole history, and its own end at endTerm.
type passage struct {
	message, source int32
	start, end      int32
	endTerm         int32
	marks           marks
}

type marks uint16

func (m marks) has(some marks) bool { return m&some != 0 }

func markIf(holds bool, mark marks) marks {
	if holds {
		return mark
	}
	return 0
}

const (
	// A message may be a turn of the human, or the reply without a call with which the agent ends its turn.
	byHuman marks = 1 << iota
	concludes
	// A passage may be the first or the last of its part of the message.
	opensPart
	closesPart
	// A source may be what the host told its model to do, a condensed message, or what was recalled from elsewhere.
	direction
	condensed
	echo
	// A source may be a call that edits a file, and a passage may be output that speaks of an error.
	edit
	failure
)

// Len is the number of messages.
func (x *Index) Len() int { return len(x.messages) }

// firstTerm is the position of a passage's first term, and of the next to come after the last passage.
func (l *layout) firstTerm(passage int) int32 {
	if passage == 0 {
		return 0
	}
	return l.passages[passage-1].endTerm
}

// dictionary lists stems in order, each with its postings: the gaps between its positions, as varints.
type dictionary struct {
	// ends has two numbers of 4 bytes for each stem: where it ends in stems, and where its postings end.
	ends, stems, postings []byte
}

const endsSize = 8

func (d dictionary) len() int { return len(d.ends) / endsSize }

func (d dictionary) cut(from []byte, at, field int) []byte {
	start := uint32(0)
	if at > 0 {
		start = binary.LittleEndian.Uint32(d.ends[(at-1)*endsSize+field:])
	}
	return from[start:binary.LittleEndian.Uint32(d.ends[at*endsSize+field:])]
}

func (d dictionary) stem(at int) []byte       { return d.cut(d.stems, at, 0) }
func (d dictionary) postingsOf(at int) []byte { return d.cut(d.postings, at, endsSize/2) }

func (d *dictionary) add(stem, postings []byte) {
	d.stems, d.postings = append(d.stems, stem...), append(d.postings, postings...)
	d.ends = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(d.ends, uint32(len(d.stems))), uint32(len(d.postings)))
}

// find returns a stem's place, or else that of the next in order.
func (d dictionary) find(stem []byte) (at int, found bool) {
	return sort.Find(d.len(), func(at int) int { return bytes.Compare(stem, d.stem(at)) })
}

// longer yields the places of the stems that start with a shorter one, or that hold it anywhere.
func (d dictionary) longer(short []byte, anywhere bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		at, holds := 0, bytes.Contains
		if !anywhere {
			at, _ = d.find(short)
			holds = bytes.HasPrefix
		}
		for ; at < d.len() && (anywhere || holds(d.stem(at), short)); at++ {
			if stem := d.stem(at); len(stem) > len(short) && holds(stem, short) && !yield(at) {
				return
			}
		}
	}
}

func positions(postings []byte) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for r, position := (reader{data: postings}), int32(0); r.at < len(postings); {
			if position += r.number(); !yield(position) {
				return
			}
		}
	}
}
