package wire

import (
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Anthropic is Anthropic's Messages API.
const Anthropic Format = "anthropic"

type anthropic struct{ usual }

var anthropicSigns = map[string]likeness{
	"tool_use": surely, "tool_result": surely, "thinking": possibly, "image": possibly, "document": possibly,
}

func (anthropic) resembles(message gjson.Result) likeness { return bySigns(message, anthropicSigns) }

func (a anthropic) read(m *chat.Message, value gjson.Result) error {
	if err := readMessage(m, value, a.readBlock); err != nil {
		return err
	}
	readSettings(m, value)
	m.Expires = m.Role == chat.System && expires(value)
	m.Malformed = m.Malformed || len(m.Blocks) == 0
	return nil
}

func expires(message gjson.Result) bool {
	when := message.Get("clear_at")
	return when.Type != gjson.Null && when.Str != "never"
}

func (a anthropic) readBlock(m *chat.Message, block gjson.Result) error {
	a.readDependencies(m, block)
	switch typeOf(block) {
	case "tool_use":
		return readCallBlock(m, block, "input")
	case "tool_result":
		if m.Role != chat.User {
			return errors.New("it has a tool result that is not the user's")
		}
		parts := resultParts(block.Get("tool_use_id").Str, "", block.Get("content"), block.Get("is_error"))
		parts[0].Running = block.Get("status").Str == "running"
		m.Blocks = append(m.Blocks, parts...)
		return nil
	}
	m.Malformed = m.Malformed || isBlank(block)
	return readCommonBlock(m, block)
}

func (anthropic) userText(text string) string {
	return messageOf(chat.User, textBlock(text))
}

func (anthropic) rewrite(message string, e editor) string {
	return e.contentOf(message, rewriteAnthropicBlock)
}

func rewriteAnthropicBlock(e editor, block gjson.Result, inResult bool) string {
	switch kind := typeOf(block); {
	case kind == "tool_result":
		return editField(block.Raw, "content", func(content gjson.Result) string { return e.content(content, true, rewriteAnthropicBlock) })
	case kind == "tool_use":
		return editField(block.Raw, "input", e.arguments)
	case isServerResult(block):
		return editField(withoutFetchedFile(block, e.how.Attachment), "content", e.output)
	case kind == "document" && block.Get("source.type").Str == "text":
		return editField(block.Raw, "source.data", func(text gjson.Result) string { return e.words(text, chat.Result, chat.Tool) })
	}
	return e.commonBlock(block, inResult, textBlock)
}

// withoutFetchedFile puts words, unless they are empty, in the place of a PDF that the server fetched.
func withoutFetchedFile(result gjson.Result, words string) string {
	const source = "content.content.source"
	if words == "" || result.Get(source+".type").Str != "base64" {
		return result.Raw
	}
	return set(result.Raw, source, `{"type":"text","media_type":"text/plain","data":`+chat.Quote(words)+`}`)
}

func (anthropic) repair(_ *chat.Message, message string) string {
	return editItems(message, "content", func(block gjson.Result) string {
		switch {
		case isBlank(block):
			return ""
		case typeOf(block) == "tool_use":
			return objectArguments(block.Raw, "input")
		}
		return block.Raw
	})
}

func (a anthropic) arrange(messages []*chat.Message) []*chat.Message {
	paired := pairing{format: Anthropic, closing: a.closing, bundle: a}.mend(Anthropic.startWithUser(messages))
	return placeSystem(withoutLostCitations(paired))
}

func (anthropic) closing(call chat.Part) string {
	result := `{"type":"tool_result","tool_use_id":` + chat.Quote(call.ID) + `,"content":` + chat.Quote(abortedCall) + `,"is_error":true}`
	return messageOf(chat.User, result)
}

func isAnthropicResult(block gjson.Result) bool { return typeOf(block) == "tool_result" }

func (anthropic) resultsLead(m *chat.Message) bool {
	if len(m.Blocks) == 1 {
		return true
	}
	count := len(m.Paired(chat.Result))
	if len(m.Blocks) == count {
		return true
	}
	first := inPlace(m.Raw).Get("content").Array()[:count]
	return !slices.ContainsFunc(first, func(block gjson.Result) bool { return !isAnthropicResult(block) })
}

func (anthropic) takeApart(m *chat.Message) []string {
	var pieces []string
	others := mapList(inPlace(m.Raw).Get("content"), func(block gjson.Result) string {
		if !isAnthropicResult(block) {
			return block.Raw
		}
		pieces = append(pieces, messageOf(chat.User, block.Raw))
		return ""
	})
	if others == "[]" {
		return pieces
	}
	return append(pieces, set(string(m.Raw), "content", others))
}

func (anthropic) putTogether(results []*chat.Message) string {
	var blocks []string
	for _, result := range results {
		blocks = append(blocks, inPlace(result.Raw).Get("content.0").Raw)
	}
	return messageOf(chat.User, blocks...)
}
