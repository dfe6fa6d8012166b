package archive

import (
	"encoding/json"

	"condenser/condense"
	"condenser/condense/prose"
	"condenser/internal/wire"
)

// A gateway stores a reply when the next request brings it. A session's last is never brought, and often says where the work stands.

// lastReplyFormat is that of the message which is made of its words.
const lastReplyFormat = wire.OpenAIChat

// NoteReply keeps the words with which the model has answered the history that ends in a node, until the history moves on.
func (c *Change) NoteReply(tip int, words string) {
	const mostTokens = 2000
	if tip == c.next.head.Tip {
		c.next.head.LastReply = lastReply{After: tip, Withdrawals: c.next.head.Withdrawals, Words: prose.Ends(condense.Redact(words), mostTokens)}
	}
}

// forgetLastReply drops one that the history has passed, or that may repeat what the user has taken out.
func (h *head) forgetLastReply() {
	if h.LastReply.After != h.Tip || h.LastReply.Withdrawals != h.Withdrawals {
		h.LastReply = lastReply{}
	}
}

// LastReply is the model's answer to the history, under the handle that it would get. Its message is nil if none is known.
func (s *Snapshot) LastReply() (entry condense.Entry) {
	if words := s.head.LastReply.Words; words != "" {
		raw, _ := json.Marshal(map[string]string{"role": "assistant", "content": words})
		entry.Message, _ = lastReplyFormat.Parse(raw) // we wrote it
		entry.Handle = Handle(len(s.nodes) + 1)
	}
	return entry
}
