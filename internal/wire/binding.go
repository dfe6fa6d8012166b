package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// This file removes from a reply its reasoning, and what ties it to the context that it answered.

// WithoutSignedThinking drops signed blocks whole, as recent Claude models bind them to everything before them.
// Mend drops a message that this leaves empty.
func (f Format) WithoutSignedThinking(m *chat.Message) *chat.Message {
	if !m.HasSignedThinking() {
		return m
	}
	unsigned := withoutItems(string(m.Raw), "content", func(block gjson.Result) bool { return isThinking(block) && isSigned(block) })
	return f.build(remove(unsigned, f.dialect().traits().reasoningLists...))
}

// WithoutReasoning drops a message's reasoning, signed or not. A message that is nothing else stays as it is.
func (f Format) WithoutReasoning(m *chat.Message) *chat.Message {
	if !m.Has(chat.Reasoning) || m.OnlyReasoning() {
		return m
	}
	message := remove(validJSON(m), append([]string{"reasoning_content", "reasoning"}, chatReasoningLists...)...)
	for _, blocks := range []string{"content", "parts"} {
		message = withoutItems(message, blocks, func(block gjson.Result) bool { return isThinking(block) || block.Get("thought").Bool() })
	}
	return f.build(message)
}

// WithoutCitations drops the citations that name a document by its place in the request. The words stay.
func (f Format) WithoutCitations(m *chat.Message) *chat.Message {
	if !m.Cites {
		return m
	}
	return f.build(editItems(string(m.Raw), "content", func(block gjson.Result) string {
		if slices.ContainsFunc(block.Get("citations").Array(), citesByPlace) {
			return remove(block.Raw, "citations")
		}
		return block.Raw
	}))
}

// FreeOfReasoning drops the id of a call that would need its reasoning. The id that its result names stays.
func (f Format) FreeOfReasoning(m *chat.Message) *chat.Message {
	if !m.NeedsReasoning {
		return m
	}
	return f.build(remove(string(m.Raw), "id"))
}

func isThinking(block gjson.Result) bool {
	kind := typeOf(block)
	return kind == "thinking" || kind == "redacted_thinking"
}

// isSigned knows Anthropic's signature as each format carries it. pi keeps OpenAI's reasoning
// items and the names of reasoning fields in the same place, and those are not bound to a prefix.
func isSigned(block gjson.Result) bool {
	if format := block.Get("format").Str; format != "" && !strings.HasPrefix(format, "anthropic") {
		return false
	}
	signature := signatureOf(block)
	return signature != "" && !strings.HasPrefix(signature, "{") && !strings.HasPrefix(signature, "reasoning")
}

func signatureOf(block gjson.Result) string {
	return chat.First(block, "signature", "thinkingSignature", "data").Str
}
