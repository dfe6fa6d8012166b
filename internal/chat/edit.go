package chat

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Rewrite says how to make a message smaller. Its structure, ids and reasoning stay as they are.
type Rewrite struct {
	// Text is given each string of words and returns it or a shorter one. The kind is Text, Call (one argument)
	// or Result. A string that mixes authors is given as the human's if any of it is.
	Text func(kind Kind, author Author, text string) string
	// Attachment, unless empty, replaces each picture and document.
	Attachment string
}

// Rewrite returns the edited message, or m itself when nothing changed.
func (f Format) Rewrite(m *Message, how Rewrite) *Message {
	original := string(ValidText(m.Raw))
	raw := original
	edit := func(path string, with func(gjson.Result) string) {
		if value := gjson.Get(raw, path); value.Type != gjson.Null {
			if edited := with(value); edited != value.Raw {
				raw = set(raw, path, edited)
			}
		}
	}
	editor := editor{f, m, how}
	for _, path := range []string{"content", "output"} {
		edit(path, func(value gjson.Result) string {
			return editor.content(value, m.Role == ToolRole || path == "output")
		})
	}
	if f == Pi {
		edit("summary", func(value gjson.Result) string { return editor.words(value, Text, Host) })
	}
	edit("arguments", editor.encodedArguments)
	edit("input", editor.arguments)
	for i := range gjson.Get(raw, "tool_calls.#").Int() {
		edit(fmt.Sprintf("tool_calls.%d.function.arguments", i), editor.encodedArguments)
	}
	if raw == original {
		return m
	}
	return f.build(raw)
}

type editor struct {
	format  Format
	message *Message
	how     Rewrite
}

func (e editor) words(value gjson.Result, kind Kind, author Author) string {
	if value.Type != gjson.String {
		return value.Raw
	}
	if text := e.how.Text(kind, author, value.Str); text != value.Str {
		return Quote(text)
	}
	return value.Raw
}

// text edits a string of content, as the part that it became.
func (e editor) text(value gjson.Result, inResult bool) string {
	kind, author := Text, e.message.defaultAuthor()
	if inResult {
		kind, author = Result, Tool
	}
	if author == Human {
		author = Host
	}
	for _, part := range e.message.Parts {
		switch {
		case part.Author == Human && part.Kind == Text && strings.Contains(value.Str, part.Text):
			return e.words(value, Text, Human)
		case part.Kind == Result && part.Inline:
			if !strings.HasPrefix(strings.TrimSpace(value.Str), "<environment_details>") {
				kind, author = Result, Tool
			}
		}
	}
	return e.words(value, kind, author)
}

func (e editor) content(content gjson.Result, inResult bool) string {
	if !content.IsArray() {
		return e.text(content, inResult)
	}
	return mapList(content, func(block gjson.Result) string {
		field := func(name string, with func(gjson.Result) string) string {
			if value := block.Get(name); value.Exists() {
				if edited := with(value); edited != value.Raw {
					return set(block.Raw, name, edited)
				}
			}
			return block.Raw
		}
		switch kind := block.Get("type").Str; {
		case isText(block):
			return field("text", func(value gjson.Result) string { return e.text(value, inResult) })
		case kind == "tool_result":
			return field("content", func(value gjson.Result) string { return e.content(value, true) })
		case kind == "tool_use":
			return field("input", e.arguments)
		case kind == "toolCall":
			return field("arguments", e.arguments)
		case kind == "document" && block.Get("source.type").Str == "text":
			return field("source.data", func(value gjson.Result) string { return e.words(value, Result, Tool) })
		}
		if e.how.Attachment != "" {
			if _, ok := readAttachment(block); ok {
				return e.format.textBlock(e.how.Attachment)
			}
		}
		return block.Raw
	})
}

func (e editor) arguments(value gjson.Result) string {
	switch {
	case value.IsArray():
		return mapList(value, e.arguments)
	case value.IsObject():
		var fields []string
		changed := false
		value.ForEach(func(name, field gjson.Result) bool {
			edited := e.arguments(field)
			fields, changed = append(fields, name.Raw+":"+edited), changed || edited != field.Raw
			return true
		})
		if changed {
			return "{" + strings.Join(fields, ",") + "}"
		}
	}
	return e.words(value, Call, Model)
}

func (e editor) encodedArguments(value gjson.Result) string {
	arguments := gjson.Parse(argumentObject(value))
	if edited := e.arguments(arguments); edited != arguments.Raw {
		return Quote(edited)
	}
	return value.Raw
}

// mapList edits a JSON list. An item that comes back empty is dropped; an unchanged list keeps its spelling.
func mapList(items gjson.Result, edit func(gjson.Result) string) string {
	var edited []string
	changed := false
	for _, item := range items.Array() {
		raw := edit(item)
		changed = changed || raw != item.Raw
		if raw != "" {
			edited = append(edited, raw)
		}
	}
	if !changed {
		return items.Raw
	}
	return list(edited)
}

// HasSignedThinking reports whether WithoutSignedThinking would change the message.
func (m *Message) HasSignedThinking() bool {
	return slices.ContainsFunc(m.Parts, func(part Part) bool { return part.Signed })
}

// WithoutSignedThinking drops signed blocks whole. Mend drops a message that this leaves empty.
func (f Format) WithoutSignedThinking(m *Message) *Message {
	if !m.HasSignedThinking() {
		return m
	}
	raw := string(m.Raw)
	if content := gjson.Get(raw, "content"); content.IsArray() {
		raw = set(raw, "content", mapList(content, func(block gjson.Result) string {
			if isThinking(block) && isSigned(block) {
				return ""
			}
			return block.Raw
		}))
	}
	for _, field := range chatReasoningLists {
		raw = remove(raw, field)
	}
	return f.build(raw)
}

const (
	cacheMark = "cache_control"
	// MaxCacheMarks is how many Anthropic accepts in one request.
	MaxCacheMarks = 4
)

// CacheMarks counts the cache marks in JSON.
func CacheMarks(raw []byte) int {
	return bytes.Count(raw, []byte(`"`+cacheMark+`":`)) - bytes.Count(raw, []byte(`"`+cacheMark+`":null`))
}

// KeepNewestMarks removes all but the last `keep` cache marks, for clients that only ever add them.
func (f Format) KeepNewestMarks(messages []*Message, keep int) []*Message {
	kept := slices.Clone(messages)
	for i, message := range slices.Backward(messages) {
		if keep -= CacheMarks(message.Raw); keep < 0 && CacheMarks(message.Raw) > 0 {
			kept[i] = f.build(withoutMarks(gjson.ParseBytes(message.Raw)))
			kept[i].Presize(message.Size())
		}
	}
	return kept
}

func withoutMarks(value gjson.Result) string {
	if !value.IsObject() {
		return value.Raw
	}
	raw := remove(value.Raw, cacheMark)
	if content := value.Get("content"); content.IsArray() {
		raw = set(raw, "content", mapList(content, withoutMarks))
	}
	return raw
}
