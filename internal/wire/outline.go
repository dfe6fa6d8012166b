package wire

import (
	"encoding/json"
	"errors"

	"condenser/internal/chat"
)

// An agent resends megabytes of history every turn. This file finds where each message starts and ends in one
// quick pass, without reading it. Only the messages that are new are then checked and parsed.

// outlinedDepth reaches the history in a body that wraps its request in another object.
const outlinedDepth = 2

var errNotJSON = errors.New("it is not a JSON object")

// span is where a JSON value lies in a body. An outlined object has its fields, and a list in one its items.
type span struct {
	start, end int
	fields     map[string]span
	items      []json.RawMessage
}

type outliner struct {
	body []byte
	at   int
}

// outline reads a body that is one JSON object.
func outline(body []byte) (span, error) {
	o := outliner{body: body}
	if o.peek() != '{' {
		return span{}, errNotJSON
	}
	root, ok := o.value(outlinedDepth)
	if o.peek(); !ok || o.at < len(body) {
		return span{}, errNotJSON
	}
	return root, nil
}

// peek moves to the next byte that is not white space, and returns it, or 0 at the end.
func (o *outliner) peek() byte {
	for ; o.at < len(o.body); o.at++ {
		if c := o.body[o.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (o *outliner) take(c byte) bool {
	if o.peek() != c {
		return false
	}
	o.at++
	return true
}

func (o *outliner) value(depth int) (found span, ok bool) {
	opening := o.peek()
	found.start = o.at
	switch {
	case opening == '{' && depth > 0:
		found.fields = map[string]span{}
		ok = o.sequence('}', func() bool { return o.field(found.fields, depth-1) })
	case opening == '[' && depth >= 0:
		ok = o.sequence(']', func() bool {
			item, ok := o.value(-1)
			found.items = append(found.items, o.body[item.start:item.end:item.end])
			return ok
		})
	default:
		ok = o.skip()
	}
	found.end = o.at
	return found, ok
}

func (o *outliner) sequence(closing byte, element func() bool) bool {
	o.at++
	if o.take(closing) {
		return true
	}
	for element() {
		if !o.take(',') {
			return o.take(closing)
		}
	}
	return false
}

func (o *outliner) field(fields map[string]span, depth int) bool {
	if o.peek() != '"' {
		return false
	}
	name, ok := o.value(-1)
	if !ok || !o.take(':') {
		return false
	}
	value, ok := o.value(depth)
	fields[inPlace(o.body[name.start:name.end]).Str] = value
	return ok
}

// skip passes over one value by its brackets and quotes alone.
func (o *outliner) skip() bool {
	start := o.at
	for depth := 0; o.at < len(o.body); {
		switch c := o.body[o.at]; {
		case c == '"':
			closing := chat.ClosingQuote(o.body, o.at)
			if closing == len(o.body) {
				return false
			}
			o.at = closing + 1
		case c == '{' || c == '[':
			depth++
			o.at++
		case depth == 0 && (c == ',' || c == '}' || c == ']' || c <= ' '):
			return o.at > start
		case c == '}' || c == ']':
			depth--
			o.at++
		default:
			o.at++
			continue
		}
		if depth == 0 {
			return true
		}
	}
	return false
}
