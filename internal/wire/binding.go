package wire

import (
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/chat"
)

// Binding is something in a reply that is valid only after the context that it answered.
type Binding uint8

const (
	// SignedThinking is bound by recent Claude models to everything before it.
	SignedThinking Binding = iota
	// Citations name documents by their place in the request.
	Citations
	// ReasonedCall is a call whose id stands for the reasoning that led to it.
	ReasonedCall
)

// WithoutSignedThinking drops signed blocks whole. Mend drops a message that this leaves empty.
func (f Format) WithoutSignedThinking(m *chat.Message) *chat.Message {
	if !m.HasSignedThinking() {
		return m
	}
	return f.build(f.dialect().unbind(string(m.Raw), SignedThinking))
}

// WithoutCitations drops the citations that name a document by its place. The words stay.
func (f Format) WithoutCitations(m *chat.Message) *chat.Message {
	if !m.Cites {
		return m
	}
	return f.build(f.dialect().unbind(string(m.Raw), Citations))
}

// FreeOfReasoning drops the id of a call that would need its reasoning. The id that its result names stays.
func (f Format) FreeOfReasoning(m *chat.Message) *chat.Message {
	if !m.NeedsReasoning {
		return m
	}
	return f.build(f.dialect().unbind(string(m.Raw), ReasonedCall))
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

func withoutSignedBlocks(message string) string {
	return editItems(message, "content", func(block gjson.Result) string {
		if isThinking(block) && isSigned(block) {
			return ""
		}
		return block.Raw
	})
}
