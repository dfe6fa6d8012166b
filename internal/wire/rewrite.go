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
	if e.how.Attachment == "" {
		return block.Raw
	}
	if _, isAttachment := readAttachment(block); isAttachment {
		return asBlock(e.how.Attachment)
	}
	return block.Raw
}

// eachString edits the strings at any depth of a value.
func (e editor) eachString(value gjson.Result, edit func(gjson.Result) string) string {
	if value.IsArray() {
		return mapList(value, func(item gjson.Result) string { return e.eachString(item, edit) })
	}
	if !value.IsObject() {
		return edit(value)
	}
	var fields []string
	changed := false
	value.ForEach(func(name, field gjson.Result) bool {
		edited := e.eachString(field, edit)
		fields = append(fields, name.Raw+":"+edited)
		changed = changed || edited != field.Raw
		return true
	})
	if !changed {
		return value.Raw
	}
	return "{" + strings.Join(fields, ",") + "}"
}

func (e editor) arguments(value gjson.Result) string {
	return e.eachString(value, func(argument gjson.Result) string { return e.words(argument, chat.Call, chat.Model) })
}

func (e editor) encodedArguments(value gjson.Result) string {
	arguments := gjson.Parse(argumentObject(value))
	if edited := e.arguments(arguments); edited != arguments.Raw {
		return chat.Quote(edited)
	}
	return value.Raw
}
