// Package chat is the neutral message, beside the raw JSON that keeps unknown fields alive.
// It knows no provider's field and no agent's tag, does no I/O and has no locks.
//
// A Message is immutable and safe to share between goroutines. Edits return a new one.
package chat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"condenser/internal/tokens"
)

// Role is where a message stands in the turn order. Author says who wrote its parts.
type Role string

const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	// ToolRole is a message that only carries a result.
	ToolRole Role = "tool"
)

// Author is who wrote a part. A user message often holds words of the host or of a tool.
type Author string

const (
	Human Author = "human"
	Host  Author = "host"
	Model Author = "model"
	Tool  Author = "tool"
)

// Kind is what a part is.
type Kind uint8

const (
	Text Kind = iota
	Call
	Result
	Picture
	Reasoning
	// Other is a block that we carry without understanding it.
	Other
)

// Place is where a text stands in its message.
type Place uint8

const (
	InTurn Place = iota
	// OpensResult is inside the wording that a result starts with, and EndsResult after its output.
	OpensResult
	EndsResult
)

// Part is one piece of a message's neutral view.
type Part struct {
	Kind   Kind
	Author Author
	// Evidence is what the author rests on.
	Evidence Evidence
	// Place is where a text stands, and Frames marks the host's words that only pass on the human's.
	Place  Place
	Frames bool
	// Text is the words. For a call it is the arguments, a "name: value" line each.
	Text string
	// ID pairs a call with its result. It is empty when Inline.
	ID string
	// Tool names a call's tool, and a result's where the format says it.
	Tool string
	// Args is a call's arguments as a JSON object. Free text stands under "input".
	Args string
	// Failed marks a result that the format flags as an error, and Cleared one that it says is none. With no flag it is neither.
	Failed, Cleared bool
	// Running marks a result after which its call gets more.
	Running bool
	// Inline marks a call or result written as text. An inline result answers the last inline call before it.
	Inline bool
	// Signed marks reasoning that carries an Anthropic signature.
	Signed bool
	// Digest identifies content that has no words, and Weight is its price in tokens.
	Digest string
	Weight int
	// Image is set on a picture that has a source.
	Image *Image
	// Interpreter knows what the part means to the agent that made it.
	Interpreter Interpreter
}

// Message is one element of a history.
type Message struct {
	Raw  json.RawMessage
	Role Role
	// Blocks is the content as its format holds it. Identity, pairing and mending go by it alone.
	Blocks []Part
	// Parts is Blocks as the agents' profiles read them: split by author, with calls and results found in text.
	Parts []Part

	// Malformed marks a message that a provider would reject wherever it stood.
	Malformed bool
	// Expires marks an instruction for one turn, which must never be carried on or quoted as a rule.
	Expires bool
	// Cites marks a reply that names documents by their place in the request.
	Cites bool
	// Supersedes marks the provider's own compaction, which stands for all before it.
	Supersedes bool
	// Opens names the calls and programs that the provider itself runs, and Needs those that must come before this message.
	Opens, Needs []string
	// NeedsReasoning marks a call that is valid only after the reasoning that led to it.
	NeedsReasoning bool
	// CacheMarks counts the places where it asks the provider to cache.
	CacheMarks int
	// BeforeHandover is set on a message from an earlier session. It is the message with all that its host said.
	BeforeHandover *Message

	size atomic.Pointer[Size]
}

// WithParts returns the same message, split in another way.
func (m *Message) WithParts(parts []Part) *Message {
	other := &Message{
		Raw: m.Raw, Role: m.Role, Blocks: m.Blocks, Parts: parts, Malformed: m.Malformed, Expires: m.Expires, Cites: m.Cites,
		Supersedes: m.Supersedes, Opens: m.Opens, Needs: m.Needs, NeedsReasoning: m.NeedsReasoning, CacheMarks: m.CacheMarks,
		BeforeHandover: m.BeforeHandover,
	}
	countsTheSame := func(a, b Part) bool { return a.Kind == b.Kind && a.Author == b.Author && a.Text == b.Text }
	if slices.EqualFunc(m.Parts, parts, countsTheSame) {
		other.size.Store(m.size.Load())
	}
	return other
}

// Size is a message's tokens by what they are.
type Size struct{ Human, Host, Model, Tool, Pictures int }

// Total is the sum of all shares.
func (s Size) Total() int { return s.Human + s.Host + s.Model + s.Tool + s.Pictures }

// What providers spend on delimiters.
const (
	messageOverhead = 3
	partOverhead    = 1
	callOverhead    = 8
)

// Size counts the message once, in o200k_base tokens.
func (m *Message) Size() Size {
	if known := m.size.Load(); known != nil {
		return *known
	}
	var size Size
	shares := map[Author]*int{Human: &size.Human, Host: &size.Host, Model: &size.Model, Tool: &size.Tool}
	*shares[m.Author()] += messageOverhead
	for _, part := range m.Parts {
		count := partOverhead + part.Weight + tokens.Count(part.Text)
		if part.ID != "" {
			count += callOverhead
		}
		if part.Kind == Call && !part.Inline {
			count += tokens.Count(part.Tool)
		}
		if part.Kind == Picture {
			size.Pictures += count
		} else {
			*shares[part.Author] += count
		}
	}
	m.size.Store(&size)
	return size
}

// Tokens is Size().Total().
func (m *Message) Tokens() int { return m.Size().Total() }

// Presize supplies a size that was counted earlier, so that it is not counted again.
func (m *Message) Presize(size Size) { m.size.Store(&size) }

// Tokens sums the messages' sizes.
func Tokens(messages []*Message) (sum int) {
	for _, message := range messages {
		sum += message.Tokens()
	}
	return sum
}

// Raws returns the messages as they travel.
func Raws(messages []*Message) []json.RawMessage {
	raws := make([]json.RawMessage, len(messages))
	for i, message := range messages {
		raws[i] = message.Raw
	}
	return raws
}

// Author is the weightiest of the parts' authors: the human if they said anything.
func (m *Message) Author() Author {
	if m.Role == Assistant {
		return Model
	}
	for _, author := range []Author{Human, Tool} {
		if slices.ContainsFunc(m.Parts, func(part Part) bool { return part.Author == author }) {
			return author
		}
	}
	return Host
}

// Has reports whether any part is of the kind.
func (m *Message) Has(kind Kind) bool {
	return slices.ContainsFunc(m.Parts, func(part Part) bool { return part.Kind == kind })
}

// OnlyReasoning reports whether the message is nothing but reasoning, which a client may leave out when it resends a history.
func (m *Message) OnlyReasoning() bool {
	return len(m.Blocks) > 0 && !slices.ContainsFunc(m.Blocks, func(part Part) bool { return part.Kind != Reasoning })
}

// HasSignedThinking reports whether any reasoning carries a signature.
func (m *Message) HasSignedThinking() bool {
	return slices.ContainsFunc(m.Blocks, func(block Part) bool { return block.Signed })
}

// HoldsSummary reports whether the message has an agent's or a provider's own summary of earlier messages.
func (m *Message) HoldsSummary() bool {
	return m.Supersedes || slices.ContainsFunc(m.Parts, Part.IsSummary)
}

// HasReply reports whether any of the messages is the model's.
func HasReply(messages []*Message) bool {
	return slices.ContainsFunc(messages, func(m *Message) bool { return m.Role == Assistant })
}

// Said returns the text parts of one author.
func (m *Message) Said(author Author) string {
	var texts []string
	for _, part := range m.Parts {
		if part.Kind == Text && part.Author == author {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Plain renders the whole message for reading and searching.
func (m *Message) Plain() string {
	var lines []string
	for _, part := range m.Parts {
		switch {
		case part.Kind == Call && !part.Inline:
			lines = append(lines, fmt.Sprintf("[call %s]\n%s", part.Tool, part.Text))
		case part.Kind == Picture:
			lines = append(lines, "[picture]")
		case part.Kind == Reasoning && part.Text != "":
			lines = append(lines, "[reasoning]\n"+part.Text+"\n[end of reasoning]")
		case part.Kind == Other && part.Text == "":
			lines = append(lines, "[attachment]")
		case part.Text != "":
			lines = append(lines, part.Text)
		}
	}
	return strings.Join(lines, "\n")
}
