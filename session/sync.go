package session

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"

	"condenser/internal/chat"
	"condenser/internal/llm"
	"condenser/internal/wire"
	"condenser/session/store"
)

const mostSyncBytes = 16 << 20

// Sync makes the history the given one. Where it diverges it returns to an earlier branch or starts a new one.
func (m *Manager) Sync(taskID string, history Resent, usage json.RawMessage) (Status, error) {
	return reading(m, taskID, func(t *task) (Status, error) {
		if err := t.sync(history, usage); err != nil {
			return Status{}, err
		}
		return t.statusAfterChange(), nil
	})
}

func (t *task) sync(history Resent, usage json.RawMessage) error {
	// A first walk parses and counts what is new before the file is locked.
	incoming := t.incoming(history)
	_, fresh, err := t.follow(incoming)
	if err != nil {
		return err
	}
	// A transaction holds what it writes in memory twice over, so much that is new is stored in steps.
	size := 0
	for i, message := range fresh {
		size += len(message.Raw)
		if size > mostSyncBytes {
			size = 0
			incoming.Resent = history.first(len(history.raws) - len(fresh) + i + 1)
			if err := t.adopt(incoming, nil); err != nil {
				return err
			}
		}
	}
	incoming.Resent = history
	return t.adopt(incoming, usage)
}

// adopt makes the history the incoming one, in one transaction.
func (t *task) adopt(incoming *incoming, usage json.RawMessage) error {
	hint := t.hint
	t.hint = syncHint{}
	var warning *Warned
	err := t.write(func(tx *store.Tx) error {
		path, fresh, err := t.follow(incoming)
		if err != nil {
			return err
		}
		oldTip, respelled, shared := t.head.Tip, t.head.Respelled, 0
		for _, step := range path {
			if err := t.respell(tx, step); err != nil {
				return err
			}
			shared = step.node
		}
		if len(t.nodes) == 0 && t.throughGateway() {
			t.inheritHabit(tx, hint)
		}
		continued, err := t.resumedCompaction(tx, shared, fresh)
		if err != nil {
			return err
		}
		continued = cmp.Or(continued, t.rewordedCompaction(shared, fresh))
		if continued == 0 && t.isCompaction(shared, fresh, hint) {
			continued = oldTip
			warning = t.noteCompaction(tx, hint, fresh)
		}
		if shared != oldTip {
			slog.Debug("history branched", "task", t.id, "left", oldTip, "shared", shared, "new", len(fresh), "continues", continued)
			t.moveTo(shared)
			// No reply on the new branch answered the context that was last handed out.
			t.head.Served = nil
			t.reconsiderRecords()
		}
		if shared != oldTip || len(fresh) > 0 {
			t.noteUnsettled(shared != oldTip && continued == 0, fresh)
		}
		firstFresh := len(t.nodes) + 1
		if err := t.extend(tx, fresh); err != nil {
			return err
		}
		if continued != 0 {
			t.node(firstFresh).Continues = continued
		}
		if hint.trail != nil {
			t.head.Trail = *hint.trail
		}
		_, reported := llm.ParseUsage(usage)
		if !reported && t.head.Tip == oldTip && t.head.Respelled == respelled {
			return errUnchanged
		}
		return t.learnFromReply(tx, usage)
	})
	if err == nil && warning != nil {
		t.m.listen(*warning)
	}
	return err
}

// incoming is a history that is parsed only where its bytes are new.
type incoming struct {
	format wire.Format
	Resent
	parsed map[int]*chat.Message
}

func (t *task) incoming(history Resent) *incoming {
	return &incoming{format: t.format(), Resent: history, parsed: map[int]*chat.Message{}}
}

func (in *incoming) message(i int) (*chat.Message, error) {
	if in.parsed[i] == nil {
		message, err := in.format.Parse(in.raws[i])
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
		in.parsed[i] = message
	}
	return in.parsed[i], nil
}

// owned returns message i, which has been parsed, in bytes of its own. Keeping it then doesn't keep the request alive.
func (in *incoming) owned(i int) *chat.Message {
	if message := in.parsed[i]; &message.Raw[0] == &in.raws[i][0] {
		in.parsed[i] = detach(in.format, message)
	}
	return in.parsed[i]
}

func detach(format wire.Format, message *chat.Message) *chat.Message {
	copied, _ := format.Restore(bytes.Clone(message.Raw)) // the same bytes have been read before
	return copied
}

// step is a stored node on a client's history. message is set when its bytes are new; neither that nor sum when it was left out.
type step struct {
	node int
	// version is the node that holds the message: that one, or another version of it. It is 0 for a version that is new.
	version int
	sum     uint64
	message *chat.Message
}

// follow walks the stored chain along a history, and returns the nodes that match and the messages that are new.
func (t *task) follow(in *incoming) (path []step, fresh []*chat.Message, err error) {
	var children map[int][]int
	tip := 0
	path = make([]step, 0, len(in.sums))
	for i, sum := range in.sums {
		if next := len(path); len(fresh) == 0 && next < len(t.branch) && t.tipAt(next) == tip && t.spellings[t.branch[next]] == sum {
			tip = t.branch[next]
			path = append(path, step{node: tip, version: t.version(tip), sum: sum})
			continue
		}
		message, err := in.message(i)
		if err != nil {
			return nil, nil, err
		}
		if len(fresh) == 0 && tip < len(t.nodes) {
			if children == nil {
				children = t.children()
			}
			found, err := t.stepsTo(children, path, in, i)
			if err != nil {
				return nil, nil, err
			}
			if found != nil {
				path = append(path, found...)
				last := &path[len(path)-1]
				last.sum, last.message, tip = sum, message, last.node
				continue
			}
		}
		message = in.owned(i)
		message.Size()
		fresh = append(fresh, message)
	}
	return path, fresh, nil
}

// stepsTo finds the history's message i below the end of a path. The steps before the last are reasoning that was left out.
func (t *task) stepsTo(children map[int][]int, path []step, in *incoming, i int) ([]step, error) {
	tip := 0
	if len(path) > 0 {
		tip = path[len(path)-1].node
	}
	var steps []step
	for _, number := range t.descend(children, tip, in.parsed[i]) {
		steps = append(steps, step{node: cmp.Or(t.node(number).Revises, number), version: number})
	}
	if len(steps) > 0 && t.holds(steps[len(steps)-1].node) {
		return steps, nil
	}
	cleared, err := t.findCleared(children[tip], in, i)
	if err != nil || (cleared != 0 && steps == nil) {
		return []step{{node: cleared, version: t.version(cleared)}}, err
	}
	// What follows on the branch outweighs an abandoned branch that merely starts alike.
	if place, onBranch := t.lengthAt(tip); onBranch {
		if isRewrite, err := t.isRewrite(place, in, i); isRewrite || err != nil {
			return []step{{node: t.branch[min(place, len(t.branch)-1)]}}, err
		}
	}
	return steps, nil
}

// children lists each node's children: the current branch's first, then the newest.
func (t *task) children() map[int][]int {
	children := make(map[int][]int, len(t.nodes))
	for _, number := range t.branch {
		children[t.node(number).Parent] = []int{number}
	}
	for number := len(t.nodes); number > 0; number-- {
		if parent := t.node(number).Parent; !t.holds(number) {
			children[parent] = append(children[parent], number)
		}
	}
	return children
}

// descend finds the message below a node, passing over reasoning that the client left out.
func (t *task) descend(children map[int][]int, parent int, message *chat.Message) []int {
	for _, child := range children[parent] {
		if t.same(child, message) {
			return []int{child}
		}
		if t.node(child).Skippable {
			if below := t.descend(children, child, message); below != nil {
				return append([]int{child}, below...)
			}
		}
	}
	return nil
}

// respell remembers how the client now writes a stored message, cache marks above all.
func (t *task) respell(tx *store.Tx, s step) error {
	if s.message != nil && s.version != t.version(s.node) {
		return t.takeVersion(tx, s)
	}
	if known, seen := t.spellings[s.node]; seen && known == s.sum {
		return nil
	}
	return t.storeSpelling(tx, s)
}

func (t *task) storeSpelling(tx *store.Tx, s step) error {
	var spelling []byte
	if s.message != nil {
		spelling = s.message.Raw
	}
	t.spellings[s.node] = s.sum
	version := t.version(s.node)
	original, stored := tx.Get(store.Originals, version), tx.Lookup(store.Spellings, version)
	encoded := difference(original, spelling)
	isOriginal := stored == nil && bytes.Equal(original, spelling)
	if isOriginal || bytes.Equal(stored, encoded) {
		return nil
	}
	t.head.Respelled++
	t.live[s.node] = nil
	if s.message != nil {
		t.live[s.node] = detach(t.format(), s.message)
	}
	return tx.Put(store.Spellings, version, encoded)
}
