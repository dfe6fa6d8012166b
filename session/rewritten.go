package session

import (
	"bytes"
	"maps"
	"slices"

	"condenser/internal/chat"
	"condenser/session/store"
)

// A client may rewrite an early message and keep those after it, as aider does with its repository map.
// The message then keeps its place on the branch. Its new version is stored beside it, and is what the context shows.

const (
	// A message was rewritten if leastKept of the next keptReach are as they were. Fewer may be alike by chance.
	leastKept = 3
	keptReach = 6
	// mostUnsettled is the longest end of a history that a client is taken to write anew on every turn.
	mostUnsettled = 12
)

// version is the node that holds a message as the client now has it.
func (t *task) version(number int) int { return t.head.version(number) }

func (h *head) version(number int) int { return max(number, h.Rewritten[number].Node) }

// isRewrite reports whether the history's message i is a new version of the one at a place on the branch.
func (t *task) isRewrite(place int, in *incoming, i int) (bool, error) {
	kept := map[chat.Identity]bool{}
	for ahead := 0; ahead <= keptReach && place+ahead < len(t.branch) && i+ahead < len(in.raws); ahead++ {
		message, err := in.message(i + ahead)
		if err != nil {
			return false, err
		}
		number := t.branch[place+ahead]
		stored := t.node(number)
		if stored.Role != message.Role || stored.Skippable != message.OnlyReasoning() || !bytes.Equal(stored.Results, resultsKey(message)) {
			break
		}
		if t.same(t.version(number), message) {
			kept[message.Identity()] = true
		}
	}
	return len(kept) >= leastKept, nil
}

// takeVersion makes a step's message the version of its node that counts, and stores it if it is new.
func (t *task) takeVersion(tx *store.Tx, s step) error {
	version := s.version
	if version == 0 {
		added := node{Parent: t.node(s.node).Parent, Role: s.message.Role, Size: s.message.Size(), Revises: s.node}
		added.identify(s.message)
		t.nodes = append(t.nodes, added)
		version = len(t.nodes)
		if err := tx.Put(store.Originals, version, s.message.Raw); err != nil {
			return err
		}
	}
	t.setVersion(s.node, version)
	return t.storeSpelling(tx, s)
}

func (t *task) setVersion(number, version int) {
	// Layers and checkpoints share the map.
	rewritten := map[int]rewrite{}
	maps.Copy(rewritten, t.head.Rewritten)
	rewritten[number] = rewrite{Node: version, Times: rewritten[number].Times + 1}
	t.setVersions(rewritten)
}

// setVersions has the messages read again whose version changes.
func (t *task) setVersions(rewritten map[int]rewrite) {
	before := t.head
	t.head.Rewritten = rewritten
	for _, number := range slices.Concat(slices.Collect(maps.Keys(before.Rewritten)), slices.Collect(maps.Keys(rewritten))) {
		if before.version(number) != t.version(number) {
			t.head.Respelled++
			delete(t.live, number)
			delete(t.spellings, number)
		}
	}
}

// isRestless reports whether the client keeps rewriting a message. It then holds the host's state, which the model needs as it is.
func (t *task) isRestless(number int) bool {
	n := t.node(number)
	return t.head.Rewritten[number].Times > 1 && n.Results == nil && (n.Role == chat.User || n.Role == chat.System)
}

// restless lists such messages on the branch.
func (t *task) restless() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.head.Rewritten)), func(number int) bool { return !t.holds(number) || !t.isRestless(number) })
}

// isOutdated reports whether the condensation in force must be written again, which needs no model.
func (t *task) isOutdated() bool {
	if t.head.Active == 0 {
		return false
	}
	for number, now := range t.head.Rewritten {
		handle := messageHandle(number)
		_, isCut := t.layer.Trims[handle]
		_, stands := t.layer.Standing[handle]
		isFolded := number > t.tipAt(t.leading()) && number <= t.tipAt(t.layer.Cut)
		if t.holds(number) && (isCut || (isFolded && !stands)) && now.Node != max(number, t.layer.Rewritten[number].Node) {
			return true
		}
	}
	return t.head.ListsTyped && !t.layer.KeepsTyped
}

// noteUnsettled follows a history that has dropped its last messages, and gone on in words alone with a reply among them.
// Its client puts something after each turn, such as the open files, and will drop that again.
func (t *task) noteUnsettled(leftTip bool, fresh []*chat.Message) {
	usesTools := func(message *chat.Message) bool {
		return len(message.Paired(chat.Call))+len(message.Paired(chat.Result)) > 0
	}
	isReply := func(message *chat.Message) bool { return message.Role == chat.Assistant }
	t.head.Settled = 0
	if leftTip && len(fresh) <= mostUnsettled && slices.ContainsFunc(fresh, isReply) && !slices.ContainsFunc(fresh, usesTools) {
		t.head.Settled = t.head.Tip
	}
}

// unsettled is how many of the last messages the client is expected to write anew. Nothing that must last may cover them.
func (t *task) unsettled() int {
	length, onBranch := t.lengthAt(t.head.Settled)
	if count := len(t.branch) - length; onBranch && length > 0 && count <= mostUnsettled {
		return count
	}
	return 0
}
