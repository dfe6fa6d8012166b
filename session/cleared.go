package session

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/chat"
)

// Some agents replace old results by a placeholder. Such a message is a spelling of the stored one:
// it goes up as the client sent it, and the original stays in the archive.

// resultsKey hashes the ids of the calls that a message answers. It is nil if it answers none.
func resultsKey(message *chat.Message) []byte {
	var ids []byte
	for _, block := range message.Blocks {
		if block.Kind == chat.Result && block.ID != "" {
			ids = fmt.Appendf(ids, "%q", block.ID)
		}
	}
	if ids == nil {
		return nil
	}
	sum := sha256.Sum256(ids)
	return sum[:8]
}

// identify sets all by which a resent message is known.
func (n *node) identify(message *chat.Message) {
	identity := message.Identity()
	n.Identity, n.Results, n.Skippable = identity[:], resultsKey(message), message.OnlyReasoning()
}

// isClearedAs reports whether a message answers the same calls as the node, with output taken out.
func (n *node) isClearedAs(message *chat.Message) bool {
	if n.Results == nil || !bytes.Equal(n.Results, resultsKey(message)) {
		return false
	}
	size := message.Size()
	if size.Human != n.Size.Human {
		return false
	}
	isPlaceholder := func(block chat.Part) bool { return block.Kind == chat.Result && agent.IsCleared(block.Text) }
	return size.Total() < n.Size.Total()*2/3 || slices.ContainsFunc(message.Blocks, isPlaceholder)
}

// findCleared finds the child that the history's message i is a cleared form of, or 0.
// A result that no reply follows is not old: one that differs there comes from running the call again.
func (t *task) findCleared(children []int, in *incoming, i int) (int, error) {
	message, err := in.message(i)
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(children, func(child int) bool { return t.node(child).Revises == 0 && t.node(child).isClearedAs(message) })
	if at < 0 {
		return 0, nil
	}
	for later := i + 1; later < len(in.raws); later++ {
		next, err := in.message(later)
		if err != nil {
			return 0, err
		}
		if next.Role == chat.Assistant {
			return children[at], nil
		}
	}
	return 0, nil
}
