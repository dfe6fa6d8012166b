package archive

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"log/slog"
	"slices"
	"time"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

const (
	// TitleLength and PreviewLength are in characters.
	TitleLength   = 80
	PreviewLength = 240
	// A transaction holds what it writes in memory twice over, so at most about mostSyncBytes are stored in one.
	mostSyncBytes = 16 << 20
)

// Stages parses and counts what is new in a history, so that the file is not locked meanwhile.
// It returns ever longer starts of the history, to be synced one at a time. The last is the whole. The task must have been read.
func (t *Task) Stages(history *History) (stages []*History, err error) {
	w, err := t.last.walk(history, t.sums)
	size := 0
	for i, message := range w.fresh {
		if size += len(message.Raw); size > mostSyncBytes {
			stages, size = append(stages, history.First(history.Len()-len(w.fresh)+i+1)), 0
		}
	}
	return append(stages, history), err
}

// IsAt reports whether the cached snapshot stands at a history, spelled as it is there.
func (t *Task) IsAt(history *History) (bool, error) {
	s := t.last
	w, err := s.walk(history, t.sums)
	isOtherwise := func(at step) bool {
		kept, inContext := s.kept[at.node]
		inContext = inContext && s.PresentNode(at.node).Erased == ""
		return at.message != nil && (at.version != s.head.version(at.node) || (inContext && (kept == nil || !bytes.Equal(kept.Raw, at.message.Raw))))
	}
	return w.fresh == nil && w.tip() == s.head.Tip && !slices.ContainsFunc(w.path, isOtherwise), err
}

// Fork returns the last node that a history shares with the cached snapshot, on any branch, and the messages that follow.
func (t *Task) Fork(history *History) (tip int, fresh []*chat.Message, err error) {
	w, err := t.last.walk(history, t.sums)
	return w.tip(), w.fresh, err
}

// HasAll reports whether every message of a history is stored, on any branch.
func (s *Snapshot) HasAll(history *History) (bool, error) {
	w, err := s.walk(history, nil)
	return w.fresh == nil && !slices.ContainsFunc(w.path, step.isNewVersion), err
}

func (at step) isNewVersion() bool { return at.message != nil && at.version == 0 }

// Synced is what a sync found.
type Synced struct {
	// Fresh is the messages that were new.
	Fresh []*chat.Message
	// AgentCompacted says that they start from the agent's own compaction of the history before.
	AgentCompacted bool
}

// Sync makes a history the task's. Where it diverges it returns to an earlier branch, or starts a new one.
// isCompacted is for a caller who knows that the agent has just compacted.
func (c *Change) Sync(history *History, isCompacted bool) (Synced, error) {
	s := c.next
	w, err := s.walk(history, c.task.sums)
	if err != nil {
		return Synced{}, err
	}
	for _, at := range w.path {
		if at.message != nil && at.version != s.head.version(at.node) {
			c.takeVersion(at)
		} else if known, seen := c.task.sums[at.node]; !seen || known != at.sum {
			c.storeSpelling(at)
		}
	}
	oldTip, synced := s.head.Tip, Synced{Fresh: w.fresh}
	// A log has the whole past, so a history from one leaves the branch only at a rewind.
	continued, mayBeShortened := 0, !s.IsHosted()
	if mayBeShortened {
		continued = cmp.Or(c.resumedCompaction(w), s.rewordedCompaction(w))
	}
	if mayBeShortened && continued == 0 && s.isCompaction(w, isCompacted) {
		continued, synced.AgentCompacted = oldTip, true
	}
	hasLeft := w.tip() != oldTip
	if hasLeft {
		slog.Debug("history branched", "task", s.ID(), "left", oldTip, "shared", w.tip(), "new", len(w.fresh), "continues", continued)
		c.GoBackTo(w.tip())
	}
	if hasLeft || w.fresh != nil {
		firstFresh := len(s.nodes) + 1
		c.extend(w.fresh, hasLeft)
		if w.fresh != nil {
			s.Node(s.head.Tip).EndsRequest = true
		}
		if continued != 0 {
			s.Node(firstFresh).Continues, s.Node(firstFresh).Copies = continued, s.copiesOf(continued, firstFresh)
		} else if mayBeShortened && hasLeft && isRewrittenEnd(w.fresh) {
			s.head.Settled = w.tip()
		}
	}
	return synced, nil
}

// GoBackTo follows a client whose history now ends in a node, with the newest condensation that applies there.
func (c *Change) GoBackTo(tip int) {
	s := c.next
	c.moveTo(tip)
	// No reply from here on answered the context that was last handed out.
	s.head.Served, s.head.Active = nil, s.newestThat(func(made *Condensation) bool { return s.Holds(made.Covers) })
}

// Append adds messages to the history.
func (c *Change) Append(messages []*chat.Message) { c.extend(messages, false) }

// arrival is how a new message has come.
type arrival struct {
	// isLast says that it ends what the client has sent.
	isLast bool
	// leavesBranch says that its history doesn't extend the last one, and so may hold older messages again.
	leavesBranch bool
}

func (c *Change) extend(messages []*chat.Message, leavesBranch bool) {
	s := c.next
	// A client that has never asked for a context has sent its history as it is.
	answered := cmp.Or(s.head.Served, &ContextKey{Preamble: s.head.Preamble.Digest})
	s.head.Settled = 0
	for at, message := range messages {
		message = s.reader().Read(message)
		number, stored := c.addNode(s.head.Tip, 0, message, arrival{at == len(messages)-1, leavesBranch})
		if message.Role == chat.Assistant {
			s.Node(number).Answered = *answered
		}
		s.kept[number], c.task.sums[number] = stored, maphash.Bytes(hashSeed, message.Raw)
		c.moveTo(number)
		c.pinPasted(number, stored)
		if s.head.Summary.Title == "" && stored == message {
			s.head.Summary.Title = condense.Title(message.Typed(), TitleLength)
		}
	}
}

// addNode stores a message, or what is left of it if it has been erased before.
func (c *Change) addNode(parent, revises int, message *chat.Message, came arrival) (number int, stored *chat.Message) {
	n := NodeOf(message)
	n.Parent, n.Revises = parent, revises
	stored = c.withoutErased(&n, message, came)
	n.Size, n.At = stored.Size(), time.Now().UTC().Truncate(time.Millisecond)
	c.next.nodes = append(c.next.nodes, n)
	c.next.head.NodeCount++
	c.tx.Put(store.Originals, len(c.next.nodes), stored.Raw)
	return len(c.next.nodes), stored
}

// Backdate gives the history's messages that this change has stored the times at which they were written, by index.
func (c *Change) Backdate(times map[int]time.Time) {
	s := c.next
	for at, number := range slices.Backward(s.branch) {
		if number <= len(c.task.last.nodes) {
			break
		}
		// A clock that was wrong must not make a task the newest for ever.
		if written := times[at]; written.Unix() > 0 && written.Before(s.Node(number).At) {
			s.Node(number).At = written.UTC().Truncate(time.Millisecond)
		}
	}
}

// AddBranch stores the messages of a history that the task lacks, and leaves the task where it is.
func (c *Change) AddBranch(history *History) error {
	w, err := c.next.walk(history, c.task.sums)
	if err == nil && w.fresh != nil {
		defer c.moveTo(c.next.head.Tip)
		c.moveTo(w.tip())
		c.extend(w.fresh, true)
	}
	return err
}
