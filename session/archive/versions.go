package archive

import (
	"bytes"
	"maps"
	"slices"

	"condenser/internal/chat"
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
func (t *tree) version(number int) int { return max(number, t.Rewritten[number].Node) }

// isRewrite reports whether the history's message i is a new version of the one at a place on the branch.
func (s *Snapshot) isRewrite(place int, history *History, i int) (bool, error) {
	kept := map[chat.Identity]bool{}
	for ahead := 0; ahead <= keptReach && place+ahead < len(s.branch) && i+ahead < history.Len(); ahead++ {
		message, err := history.Message(s.Format(), i+ahead)
		if err != nil {
			return false, err
		}
		number := s.branch[place+ahead]
		stored := s.Node(number)
		if stored.Role != message.Role || stored.Skippable != message.OnlyReasoning() || !bytes.Equal(stored.Results, resultsKey(message)) {
			break
		}
		if s.Matches(s.head.version(number), message) {
			kept[message.Identity()] = true
		}
	}
	return len(kept) >= leastKept, nil
}

// takeVersion makes a step's message the version of its node that counts, and stores it if it is new.
func (c *Change) takeVersion(at step) {
	if at.isNewVersion() {
		at.version, _ = c.addNode(c.next.Node(at.node).Parent, at.node, at.message, arrival{})
	}
	c.setVersion(at.node, at.version)
	c.storeSpelling(at)
}

func (c *Change) setVersion(number, version int) {
	// Earlier snapshots, layers and checkpoints share the map.
	rewritten := map[int]rewrite{}
	maps.Copy(rewritten, c.next.head.Rewritten)
	rewritten[number] = rewrite{Node: version, Times: rewritten[number].Times + 1}
	c.setVersions(rewritten)
}

// setVersions has the messages read again whose version changes.
func (c *Change) setVersions(rewritten map[int]rewrite) {
	h := &c.next.head
	before := h.tree
	h.Rewritten, c.isStale = rewritten, true
	for _, number := range slices.Concat(slices.Collect(maps.Keys(before.Rewritten)), slices.Collect(maps.Keys(rewritten))) {
		if before.version(number) != h.version(number) {
			h.Respelled++
			delete(c.next.kept, number)
			delete(c.task.sums, number)
		}
	}
}

// volatile lists the messages that the client keeps rewriting. They hold the host's state, which the model needs as it is.
func (s *Snapshot) volatile() (numbers []int) {
	for _, number := range slices.Sorted(maps.Keys(s.head.Rewritten)) {
		n := s.Node(number)
		if s.Holds(number) && s.head.Rewritten[number].Times > 1 && n.Results == nil && (n.Role == chat.User || n.Role == chat.System) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// IsOutdated reports whether the condensation in force was made from something that has changed since. To write it again needs no model.
func (s *Snapshot) IsOutdated() bool {
	if s.head.Active == 0 {
		return false
	}
	for number, now := range s.head.Rewritten {
		_, stands := s.layer.Standing[Handle(number)]
		if s.Holds(number) && s.Lacks(number) && !stands && now.Node != max(number, s.layer.Rewritten[number].Node) {
			return true
		}
	}
	// An agent that keeps compacting by itself must not be asked to again each time.
	return (s.NeedsRemaking() && s.Active().Method != MethodAgent) || (s.head.ListsTyped && !s.layer.KeepsTyped)
}

// isRewrittenEnd judges the messages with which a history goes on after dropping its last ones. If they are words alone with a reply
// among them, its client puts something after each turn, such as the open files, and will drop that again.
func isRewrittenEnd(fresh []*chat.Message) bool {
	usesTools := func(message *chat.Message) bool {
		return len(message.Paired(chat.Call))+len(message.Paired(chat.Result)) > 0
	}
	return len(fresh) <= mostUnsettled && chat.HasReply(fresh) && !slices.ContainsFunc(fresh, usesTools)
}

// Unsettled is how many of the last messages the client is expected to write anew. Nothing that must last may cover them.
func (s *Snapshot) Unsettled() int {
	length, onBranch := s.LengthAt(s.head.Settled)
	if count := len(s.branch) - length; onBranch && length > 0 && count <= mostUnsettled {
		return count
	}
	return 0
}
