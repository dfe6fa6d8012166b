package archive

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"

	"condenser/internal/agent"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// This file walks the stored tree along a history that a client has sent, to find what is known and what is new.

// hashSeed serves hashes that never leave the process.
var hashSeed = maphash.MakeSeed()

// MostCopiedBytes is the size up to which a History parses copies of its messages, so that none points into the client's bytes.
// A larger one is parsed in place, and only the messages that a task keeps are copied.
const MostCopiedBytes = 8 << 20

// History is a whole history as a client sent it. Its bytes are hashed once, and each message is parsed only if it is needed.
// It is for one goroutine at a time.
type History struct {
	raws   []json.RawMessage
	sums   []uint64
	parsed map[int]*chat.Message
	// copies is as in MostCopiedBytes.
	copies bool
}

// NewHistory keeps messages, which the caller must not change while the History is in use.
func NewHistory(messages []json.RawMessage) *History {
	h := &History{raws: messages, sums: make([]uint64, len(messages)), parsed: map[int]*chat.Message{}}
	size := 0
	for i, raw := range messages {
		h.sums[i] = maphash.Bytes(hashSeed, raw)
		size += len(raw)
	}
	h.copies = size <= MostCopiedBytes
	return h
}

// Len is the number of messages.
func (h *History) Len() int { return len(h.raws) }

// Sum hashes the bytes of message i.
func (h *History) Sum(i int) uint64 { return h.sums[i] }

// Message parses message i.
func (h *History) Message(format wire.Format, i int) (*chat.Message, error) {
	if h.parsed[i] == nil {
		raw := h.raws[i]
		if h.copies {
			raw = slices.Clone(raw)
		}
		message, err := format.Parse(raw)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		h.parsed[i] = message
	}
	return h.parsed[i], nil
}

// Messages parses them all.
func (h *History) Messages(format wire.Format) (messages []*chat.Message, err error) {
	messages = make([]*chat.Message, h.Len())
	for i := range messages {
		if messages[i], err = h.Message(format, i); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// First is the history's first messages.
func (h *History) First(count int) *History {
	return &History{h.raws[:count], h.sums[:count], h.parsed, h.copies}
}

// Then is the history with one more message.
func (h *History) Then(raw json.RawMessage) *History {
	longer := NewHistory(append(slices.Clip(h.raws), raw))
	longer.copies = h.copies
	return longer
}

// owned returns message i, which has been parsed, in bytes of its own and counted.
func (h *History) owned(format wire.Format, i int) *chat.Message {
	if message := h.parsed[i]; &message.Raw[0] == &h.raws[i][0] {
		h.parsed[i] = detach(format, message)
	}
	h.parsed[i].Size()
	return h.parsed[i]
}

// NodeOf is what a node knows a message by.
func NodeOf(message *chat.Message) Node {
	n := Node{Role: message.Role}
	n.identify(message)
	return n
}

func (n *Node) identify(message *chat.Message) {
	identity := message.Identity()
	n.Identity, n.Results, n.Skippable = identity[:], resultsKey(message), message.OnlyReasoning()
}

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

// step is a stored node on a client's history. message is set when its bytes are new; neither that nor sum when it was left out.
type step struct {
	node int
	// version is the node that holds the message: that one, or another version of it. It is 0 for a version that is new.
	version int
	sum     uint64
	message *chat.Message
}

// walk is a history divided into the nodes that the task has, and the messages that follow them.
type walk struct {
	path  []step
	fresh []*chat.Message
}

// tip is the last node that the task has.
func (w walk) tip() int {
	if len(w.path) == 0 {
		return 0
	}
	return w.path[len(w.path)-1].node
}

// walk follows a history down the stored tree. It parses no message whose bytes have the hash in sums, which is Task.sums or nil.
func (s *Snapshot) walk(history *History, sums map[int]uint64) (walk, error) {
	var children map[int][]int
	w := walk{path: make([]step, 0, history.Len())}
	for i, sum := range history.sums {
		if next := len(w.path); w.fresh == nil && next < len(s.branch) && s.TipAt(next) == w.tip() && sums[s.branch[next]] == sum {
			w.path = append(w.path, step{node: s.branch[next], version: s.head.version(s.branch[next]), sum: sum})
			continue
		}
		message, err := history.Message(s.Format(), i)
		if err != nil {
			return walk{}, err
		}
		if w.fresh == nil && w.tip() < len(s.nodes) {
			if children == nil {
				children = s.children()
			}
			found, err := s.stepsTo(children, w.tip(), history, i)
			if err != nil {
				return walk{}, err
			}
			if found != nil {
				found[len(found)-1].sum, found[len(found)-1].message = sum, message
				w.path = append(w.path, found...)
				continue
			}
		}
		w.fresh = append(w.fresh, history.owned(s.Format(), i))
	}
	return w, nil
}

// stepsTo finds the history's message i below a node. The steps before the last are reasoning that the client left out.
func (s *Snapshot) stepsTo(children map[int][]int, parent int, history *History, i int) ([]step, error) {
	var steps []step
	for _, number := range s.descend(children, parent, history.parsed[i]) {
		steps = append(steps, step{node: cmp.Or(s.Node(number).Revises, number), version: number})
	}
	if len(steps) > 0 && s.Holds(steps[len(steps)-1].node) {
		return steps, nil
	}
	cleared, err := s.findCleared(children[parent], history, i)
	if err != nil || (cleared != 0 && steps == nil) {
		return []step{{node: cleared, version: s.head.version(cleared)}}, err
	}
	// What follows on the branch outweighs an abandoned branch that merely starts alike.
	if place, onBranch := s.LengthAt(parent); onBranch && place < len(s.branch) {
		if isRewrite, err := s.isRewrite(place, history, i); isRewrite || err != nil {
			return []step{{node: s.branch[place]}}, err
		}
	}
	return steps, nil
}

// children lists each node's children: the current branch's first, then the newest.
func (s *Snapshot) children() map[int][]int {
	children := make(map[int][]int, len(s.nodes))
	for _, number := range s.branch {
		children[s.Node(number).Parent] = []int{number}
	}
	for number := len(s.nodes); number > 0; number-- {
		if parent := s.Node(number).Parent; !s.Holds(number) && !s.IsInherited(number) {
			children[parent] = append(children[parent], number)
		}
	}
	return children
}

// descend finds a message below a node, passing over reasoning that the client left out.
func (s *Snapshot) descend(children map[int][]int, parent int, message *chat.Message) []int {
	for _, child := range children[parent] {
		if s.Matches(child, message) {
			return []int{child}
		}
		if s.Node(child).Skippable {
			if below := s.descend(children, child, message); below != nil {
				return append([]int{child}, below...)
			}
		}
	}
	return nil
}

// findCleared finds the child whose old result the client has replaced by a placeholder in message i, or 0. That is only a spelling.
// A result that no reply follows is not old: one that differs there comes from running the call again.
func (s *Snapshot) findCleared(children []int, history *History, i int) (int, error) {
	at := slices.IndexFunc(children, func(child int) bool { return s.Node(child).isClearedAs(history.parsed[i]) })
	for later := i + 1; at >= 0 && later < history.Len(); later++ {
		next, err := history.Message(s.Format(), later)
		if err != nil || next.Role == chat.Assistant {
			return children[at], err
		}
	}
	return 0, nil
}

// isClearedAs reports whether a message answers the same calls as the node, with output taken out.
func (n *Node) isClearedAs(message *chat.Message) bool {
	if n.Results == nil || n.Revises != 0 || !bytes.Equal(n.Results, resultsKey(message)) || message.Size().Human != n.Size.Human {
		return false
	}
	isPlaceholder := func(block chat.Part) bool { return block.Kind == chat.Result && agent.IsCleared(block.Text) }
	return message.Tokens() < n.Size.Total()*2/3 || slices.ContainsFunc(message.Blocks, isPlaceholder)
}
