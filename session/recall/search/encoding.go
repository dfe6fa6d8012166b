package search

import (
	"encoding/binary"

	"condenser/internal/chat"
)

// Append writes an index after the given bytes.
func (x *Index) Append(out []byte) []byte {
	w := writer{out}
	w.numbers(int32(len(x.sources)), int32(len(x.calls)), int32(len(x.messages)), int32(len(x.passages)))
	for _, from := range x.sources {
		w.source(from)
	}
	for id, call := range x.calls {
		w.text([]byte(id))
		w.source(call)
	}
	for _, m := range x.messages {
		w.numbers(m.length, int32(m.marks))
	}
	var last passage
	for _, p := range x.passages {
		w.numbers(p.message-last.message, p.source, p.start, p.end-p.start, p.endTerm-last.endTerm, int32(p.marks))
		last = p
	}
	w.text(x.dictionary.ends)
	w.text(x.dictionary.stems)
	w.text(x.dictionary.postings)
	return w.out
}

// Parse reads the index that data starts with, and points into data. The caller has checked that this Version wrote those very bytes.
func Parse(data []byte) (x *Index, rest []byte) {
	r, x := reader{data: data}, &Index{}
	x.sources = make([]source, r.number())
	calls := r.number()
	x.messages, x.passages = make([]message, r.number()), make([]passage, r.number())
	for at := range x.sources {
		x.sources[at] = r.source()
	}
	x.calls = make(map[string]source, calls)
	for range calls {
		id := string(r.text())
		x.calls[id] = r.source()
	}
	for at := range x.messages {
		x.messages[at] = message{r.number(), marks(r.number())}
	}
	var p passage
	for at := range x.passages {
		p.message += r.number()
		p.source, p.start = r.number(), r.number()
		p.end, p.endTerm, p.marks = p.start+r.number(), p.endTerm+r.number(), marks(r.number())
		x.passages[at] = p
	}
	x.dictionary = dictionary{r.text(), r.text(), r.text()}
	return x, data[r.at:]
}

type writer struct{ out []byte }

func (w *writer) numbers(numbers ...int32) {
	for _, number := range numbers {
		w.out = binary.AppendUvarint(w.out, uint64(number))
	}
}

func (w *writer) text(text []byte) {
	w.numbers(int32(len(text)))
	w.out = append(w.out, text...)
}

func (w *writer) source(from source) {
	w.text([]byte(from.author))
	w.text([]byte(from.tool))
	w.numbers(int32(from.kind), int32(from.marks))
}

type reader struct {
	data []byte
	at   int
}

func (r *reader) number() (number int32) {
	for shift := 0; ; shift += 7 {
		next := r.data[r.at]
		r.at++
		if number |= int32(next&0x7f) << shift; next < 0x80 {
			return number
		}
	}
}

func (r *reader) text() []byte {
	length := int(r.number())
	r.at += length
	return r.data[r.at-length : r.at]
}

func (r *reader) source() source {
	return source{author: chat.Author(r.text()), tool: string(r.text()), kind: chat.Kind(r.number()), marks: marks(r.number())}
}
