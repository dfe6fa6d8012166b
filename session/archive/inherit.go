package archive

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// A task that carries another on inherits a copy of its past. The inherited nodes are on no branch, and in the past of every one.

// Legacy is what a task hands over. It needs no file.
type Legacy struct {
	summary   Summary
	nodes     []legacyNode
	narration Narration
	pins      []Pin
	drops     []Drop
}

type legacyNode struct {
	Node
	number int
	raw    []byte
}

// Legacy reads the task's past, with its chapters and pins.
func (s *Snapshot) Legacy(ctx context.Context) (*Legacy, error) {
	l := &Legacy{summary: s.head.Summary, narration: s.Narration(s.layer.Opening), pins: s.Pins(), drops: s.head.Drops}
	numbers := slices.Sorted(slices.Values(l.narration.Past))
	l.summary.Title = s.titleWithin(s.Past())
	versions := make([]int, len(numbers))
	for at, number := range numbers {
		versions[at] = s.head.version(number)
	}
	err := s.Scan(ctx, versions, func(entry condense.Entry) {
		number := numbers[len(l.nodes)]
		stored := s.Node(number)
		origin := cmp.Or(stored.Origin, &Origin{TaskID: s.ID(), Node: number, Format: s.Format(), Profile: s.head.Profile})
		n := Node{Identity: stored.Identity, Role: entry.Role, Size: entry.HandedOver().Size(), At: s.DateOf(number), Origin: origin}
		if s.IsWithdrawn(number) {
			n.Erased = ErasedWhole
		}
		l.nodes = append(l.nodes, legacyNode{n, number, entry.Raw})
	})
	if last := s.LastReply(); last.Message != nil {
		n := NodeOf(last.Message)
		n.Size, n.At, n.Origin = last.Size(), s.head.Summary.Date(), &Origin{TaskID: s.ID(), Format: lastReplyFormat}
		l.nodes = append(l.nodes, legacyNode{n, len(s.nodes) + 1, last.Raw})
	}
	return l, err
}

// Summary is that of the task which hands over.
func (l *Legacy) Summary() Summary { return l.summary }

// Inherit adds to the task's past what it lacks of a legacy, if there is one, and returns how many messages that is.
// They take the next numbers, so a new task keeps the handles of one that has no other branch.
func (c *Change) Inherit(l *Legacy) (count int) {
	if l == nil {
		return 0
	}
	s := c.next
	known, numbers := s.nodesByOrigin(), map[int]int{}
	last := 0
	for _, n := range l.nodes {
		// A deleted task's id may have been used again.
		if number := known[place{n.Origin.TaskID, n.Origin.Node}]; number != 0 && bytes.Equal(s.Node(number).Identity, n.Identity) {
			numbers[n.number] = number
			continue
		}
		// A run reads its legacy when it starts, and the user may have erased something since.
		if n.Parent = last; c.knowsErasures() {
			if message, err := n.Origin.Format.Restore(n.raw); err == nil {
				n.raw = c.withoutErased(&n.Node, message, arrival{}).Raw
			}
		}
		s.nodes = append(s.nodes, n.Node)
		last, s.head.NodeCount = len(s.nodes), len(s.nodes)
		numbers[n.number], count = last, count+1
		c.tx.Put(store.Originals, last, n.raw)
	}
	if count == 0 {
		return 0
	}
	s.head.Handovers = append(slices.Clone(s.head.Handovers), Handover{TaskID: l.summary.TaskID, First: last - count + 1, Last: last, Condensations: len(s.condensations)})
	about := &s.head.Summary
	about.From, about.Title = l.summary.TaskID, cmp.Or(about.Title, l.summary.Title)
	c.inheritDrops(l)
	c.inheritChapters(l.narration, numbers, last-count)
	c.CopyPins(l.pins, numbers)
	s.head.Handovers[len(s.head.Handovers)-1].Pins = handlesOf(s.handedPins())
	c.isStale = true
	return count
}

// inheritDrops keeps out the lines that were dropped from condensed messages. Those of messages have not come over.
func (c *Change) inheritDrops(l *Legacy) {
	for _, drop := range l.drops {
		if !drop.isOfMessage() && !slices.Contains(c.next.recordPhrases(), drop.Line) {
			c.AddDrop(Drop{From: l.summary.TaskID + "/" + drop.From, Line: drop.Line, Phrases: drop.Phrases})
		}
	}
}

// CopyPins takes up another task's pins. numbers has the node here for each of that task's that is pinned.
func (c *Change) CopyPins(theirs []Pin, numbers map[int]int) {
	s := c.next
	for _, pin := range theirs {
		isPinned := func(own Pin) bool { return own.Note == pin.Note && own.Node == numbers[pin.Node] }
		switch {
		case slices.ContainsFunc(s.Pins(), isPinned):
		case pin.Note != "":
			c.PinNote(pin.Note)
		default:
			c.tx.Fail(c.PinMessage(Handle(numbers[pin.Node])))
		}
	}
}

// handedPins lists the pins that a hand-over's record holds: all but those of the task's own messages.
func (s *Snapshot) handedPins() []Pin {
	return slices.DeleteFunc(s.Pins(), func(pin Pin) bool { return pin.Node != 0 && !s.IsInherited(pin.Node) })
}

// place is a message in the task that first had it.
type place struct {
	taskID string
	node   int
}

// nodesByOrigin finds the past's messages, so that one which comes back from another task is not stored twice.
func (s *Snapshot) nodesByOrigin() map[place]int {
	nodes := map[place]int{}
	for _, number := range s.Past() {
		nodes[s.originOf(number)] = number
	}
	return nodes
}

func (s *Snapshot) originOf(number int) place {
	origin := cmp.Or(s.Node(number).Origin, &Origin{TaskID: s.ID(), Node: number})
	return place{origin.TaskID, origin.Node}
}

// handleInText matches a handle, and what would make it a name such as m5.large.
var handleInText = regexp.MustCompile(`\bm\d+\b(?:\.\w)?`)

// inheritChapters copies those that tell of the nodes after a number, with the handles that they have here.
func (c *Change) inheritChapters(theirs Narration, numbers map[int]int, after int) {
	renumbered := func(text string) string {
		return handleInText.ReplaceAllStringFunc(text, func(handle string) string {
			if number := numbers[HandleNumber(handle, "m")]; number != 0 {
				return Handle(number)
			}
			return handle
		})
	}
	for _, chapter := range theirs.Unmerged {
		if first, last := max(numbers[chapter.First], after+1), numbers[chapter.Last]; first <= last {
			c.AddChapter(Chapter{First: first, Last: last, Text: renumbered(chapter.Text), IsCorrected: chapter.IsCorrected, Corrections: renumbered(chapter.Corrections)})
		}
	}
	// A merged chapter and Now stand for all the chapters before them.
	ours := c.next.Narration(Narrative{})
	if len(ours.Unmerged) != len(theirs.Unmerged) {
		return
	}
	for _, merged := range theirs.Merged {
		chapter := ours.Over(theirs.CountBefore(merged.To), Merged)
		chapter.Text, chapter.Asked, chapter.Focus = renumbered(merged.Text), merged.Asked, merged.Focus
		c.AddChapter(chapter)
	}
	if theirs.Now != "" && len(ours.Unmerged) > 0 {
		page := ours.Over(len(ours.Unmerged), NowPage)
		page.Text = renumbered(theirs.Now)
		c.AddChapter(page)
	}
}

// Handovers lists the tasks that this one has inherited from, the oldest first.
func (s *Snapshot) Handovers() []Handover { return s.head.Handovers }

// IsInherited reports whether a node came from another task.
func (s *Snapshot) IsInherited(number int) bool { return s.Node(number).Origin != nil }

func (s *Snapshot) inherited() (numbers []int) {
	for number := 1; number <= s.LastHandover().Last; number++ {
		if s.IsInherited(number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// LastHandover returns the newest hand-over to the task, or zero if there was none.
func (s *Snapshot) LastHandover() Handover {
	if len(s.head.Handovers) == 0 {
		return Handover{}
	}
	return s.head.Handovers[len(s.head.Handovers)-1]
}

// isCondensedSinceHandover also holds for a task that has inherited nothing, once it is condensed.
func (s *Snapshot) isCondensedSinceHandover() bool {
	return s.head.Active > s.LastHandover().Condensations
}

// LacksHandover reports whether the model has yet to be told of what the task has inherited.
// An agent with a plugin has been told if the reply to the turn which told it is in its history.
func (s *Snapshot) LacksHandover() bool {
	last := s.LastHandover()
	if last.Last == 0 || s.isCondensedSinceHandover() {
		return false
	}
	reply := last.ToldAfter + 1
	for reply <= len(s.nodes) && s.Node(reply).Role != chat.Assistant {
		reply++
	}
	return last.ToldAfter == 0 || !s.Holds(reply)
}

// NoteHandoverTold records that a plugin adds the record of what was inherited to the human's next turn.
func (c *Change) NoteHandoverTold(tokens int) {
	h := &c.next.head
	h.Handovers = slices.Clone(h.Handovers)
	last := &h.Handovers[len(h.Handovers)-1]
	last.ToldAfter, last.Tokens = h.NodeCount, tokens
}

// InheritedMaterial is Material for a hand-over's record, which tells of the inherited messages alone.
func (s *Snapshot) InheritedMaterial() (*Material, error) {
	isOwn := func(chapter Chapter) bool { return !s.IsInherited(chapter.First) || !s.IsInherited(chapter.Last) }
	whole := s.Narration(Narrative{})
	n := Narration{Past: s.inherited(), HumanTurns: whole.HumanTurns}.With(slices.DeleteFunc(whole.stored, isOwn)...)
	history, err := s.Entries(n.Past)
	m := &Material{Request: condense.Request{Format: s.Format(), History: history, Dropped: s.recordPhrases(), TextOnly: s.IsHosted()}, Narration: n, snapshot: s}
	for _, pin := range s.handedPins() {
		m.Pins = append(m.Pins, condense.Pin{Handle: pin.Handle, Note: pin.Note})
	}
	return m, err
}

// SetFormat changes the format of a task that has no messages of its own yet, as it began with a hand-over or a plugin's command.
// It reports whether it did.
func (c *Change) SetFormat(format wire.Format) bool {
	s := c.next
	if (len(s.nodes) == 0 && !s.IsHosted()) || len(s.inherited()) < len(s.nodes) || format.Check() != nil {
		return false
	}
	s.head.Summary.Format, s.builder, c.isStale = format, nil, true
	return true
}
