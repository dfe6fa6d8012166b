package wire

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Rewrite returns the edited message, or m itself when nothing changed.
func (f Format) Rewrite(m *chat.Message, how chat.Rewrite) *chat.Message {
	original := validJSON(m)
	edited := f.dialect().rewrite(original, editor{m, how})
	if edited == original {
		return m
	}
	return f.build(edited)
}

// editor applies a Rewrite to the values that a dialect hands it, and returns their JSON.
type editor struct {
	message *chat.Message
	how     chat.Rewrite
}

func (e editor) words(value gjson.Result, kind chat.Kind, author chat.Author) string {
	if value.Type != gjson.String {
		return value.Raw
	}
	if text := e.how.Text(kind, author, value.Str); text != value.Str {
		return chat.Quote(text)
	}
	return value.Raw
}

// text edits a string of content, as the parts that the profiles made of it.
func (e editor) text(value gjson.Result, inResult bool) string {
	kind, author := chat.Text, roleAuthors[e.message.Role]
	if author == chat.Human {
		author = chat.Host
	}
	isHosts := false
	for _, part := range e.message.Parts {
		isWords := part.Kind == chat.Text
		if isWords && part.Author == chat.Human && strings.Contains(value.Str, part.Text) {
			return e.words(value, chat.Text, chat.Human)
		}
		isHosts = isHosts || (isWords && part.Author == chat.Host && part.Text == strings.TrimSpace(value.Str))
		inResult = inResult || (part.Kind == chat.Result && part.Inline)
	}
	if inResult && !isHosts {
		kind, author = chat.Result, chat.Tool
	}
	return e.words(value, kind, author)
}

// content edits a string, or each block of a list.
func (e editor) content(content gjson.Result, inResult bool, editBlock func(editor, gjson.Result, bool) string) string {
	if !content.IsArray() {
		return e.text(content, inResult)
	}
	return mapList(content, func(block gjson.Result) string { return editBlock(e, block, inResult) })
}

// contentOf edits a message's own content.
func (e editor) contentOf(message string, editBlock func(editor, gjson.Result, bool) string) string {
	return editField(message, "content", func(content gjson.Result) string {
		return e.content(content, e.message.Role == chat.ToolRole, editBlock)
	})
}

// commonBlock edits words or an attachment. asBlock writes the words that stand for an attachment.
func (e editor) commonBlock(block gjson.Result, inResult bool, asBlock func(string) string) string {
	if isText(block) {
		return editField(block.Raw, "text", func(value gjson.Result) string { return e.text(value, inResult) })
	}
	_, isAttachment := readAttachment(block)
	switch {
	case isAttachment && e.dropsAttachment():
		return asBlock(e.how.Attachment)
	case !isAttachment && inResult:
		return e.output(block)
	}
	return block.Raw
}

// dropsAttachment decides on the next attachment.
func (e editor) dropsAttachment() bool {
	return e.how.Attachment != "" && (e.how.Spare == nil || !e.how.Spare())
}

func (e editor) arguments(value gjson.Result) string {
	return mapStrings(value, "", func(_ string, argument gjson.Result) string { return e.words(argument, chat.Call, chat.Model) })
}

// output edits a result of any shape. Its short strings may be ids and types, and base64 can't be cut.
func (e editor) output(value gjson.Result) string {
	return mapStrings(value, "", func(_ string, text gjson.Result) string {
		if len(text.Str) < shortestPayload || isPayload(text.Str) {
			return text.Raw
		}
		return e.words(text, chat.Result, chat.Tool)
	})
}

func (e editor) encodedArguments(value gjson.Result) string {
	arguments := gjson.Parse(argumentObject(value))
	if edited := e.arguments(arguments); edited != arguments.Raw {
		return chat.Quote(edited)
	}
	return value.Raw
}
