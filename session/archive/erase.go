package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/session/archive/internal/store"
)

// This file takes a message out of a task's file, with all that was written from it, and keeps it from being stored again.

// Erase puts a stand-in in the place of each copy that was found, or that has come since.
func (c *Change) Erase(trace Trace, found Holders) error {
	s := c.next
	found, err := s.FindTrace(context.Background(), trace, found)
	if err != nil {
		return err
	}
	s.head.Briefing = trace.withoutTasksIn(s.head.Briefing)
	s.head.Erasures = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.head.Erasures, trace.digests))))
	c.withdrawTitle(found.Copies)
	// Earlier snapshots share the lists.
	s.nodes, s.chapters, s.additions, s.condensations = slices.Clone(s.nodes), slices.Clone(s.chapters), slices.Clone(s.additions), slices.Clone(s.condensations)
	c.eraseChapters(trace, found.Copies)
	c.eraseLayers(trace, found.Copies)
	for at, a := range s.additions {
		if trace.isCitedIn(a.Text) || a.isMadeFrom(func(number int) bool { return slices.Contains(found.Copies, number) }) {
			s.additions[at] = Addition{Place: a.Place}
			c.tx.Encode(store.Recalls, at+1, s.additions[at])
		}
	}
	s.head.Drops = slices.DeleteFunc(slices.Clone(s.head.Drops), func(drop Drop) bool { return trace.isQuotedIn(drop.Line) || drop.quotes(found.Copies) })
	s.head.Pins = slices.DeleteFunc(s.head.Pins, func(pin Pin) bool { return slices.Contains(found.Copies, pin.PastedIn) })
	if err := s.scanNumbered(context.Background(), found.Copies, func(number int, message *chat.Message) {
		c.eraseNode(number, message, s.isTraced(number, trace))
	}); err != nil {
		return err
	}
	c.noteWithdrawal()
	c.tx.Wipe()
	return nil
}

func (c *Change) eraseNode(number int, message *chat.Message, isWhole bool) {
	s, n := c.next, c.next.Node(number)
	isGone := func(p fingerprint) bool { return isWhole || p.isIn(s.head.Erasures) }
	left := s.withoutFingerprints(n, message, isGone)
	n.Size = left.Size()
	c.tx.Put(store.Originals, number, left.Raw)
	c.tx.Put(store.Spellings, number, difference(left.Raw, left.Raw))
	c.tx.Encode(store.Nodes, number, n)
	delete(s.kept, number)
	delete(s.kept, n.Revises)
}

// withoutFingerprints returns what is left of a message without the fingerprints that are gone, and notes in its node how much that is.
func (s *Snapshot) withoutFingerprints(n *Node, message *chat.Message, isGone func(fingerprint) bool) *chat.Message {
	prints, format := s.fingerprintsOf(n, message), n.formatIn(s.Format())
	var gone []string
	for _, print := range prints[1:] {
		if isGone(print) {
			gone = append(gone, print.text)
		}
	}
	if !isGone(prints[0]) && gone == nil {
		return message
	}
	if !isGone(prints[0]) && len(gone) < len(prints)-1 {
		if left := withoutTexts(format, message, gone, erasedNote); !holdsAny(left.Plain(), gone) {
			n.Erased = ErasedInPart
			return s.readerOf(n).Read(left)
		}
	}
	n.Erased = ErasedWhole
	return s.readerOf(n).Read(format.StandIn(message, erasedNote))
}

// withoutErased returns what may be stored of a message that has come for a new node.
func (c *Change) withoutErased(n *Node, message *chat.Message, came arrival) *chat.Message {
	s := c.next
	if !c.knowsErasures() {
		return message
	}
	// A message that only extends the history has just been written. If it says what an erased one did, it is meant to be read.
	_, hasReply := s.BeforeLastReply()
	isResent := came.leavesBranch || n.Revises != 0 || (hasReply && len(c.task.last.nodes) == 0)
	isVersion := n.Revises != 0 && s.Node(n.Revises).Erased == ErasedWhole
	isRepeat := func() bool {
		return slices.ContainsFunc(s.branch, func(number int) bool {
			return s.Node(number).Erased != "" && bytes.Equal(s.identityOf(s.Node(number).Parent), s.identityOf(n.Parent))
		})
	}
	left := s.withoutFingerprints(n, s.readerOf(n).Read(message), func(p fingerprint) bool {
		isMarked := (isResent || !came.isLast) && p.isIn(c.marks)
		isInPlace := slices.Contains(s.head.Erasures, p.inPlace) && !isRepeat()
		return isVersion || isInPlace || (isResent && p.isIn(s.head.Erasures)) || (isMarked && (!isRepeat() || slices.Contains(c.marks, p.anywhere)))
	})
	if n.Erased == "" {
		return message
	}
	if s.head.Erasures == nil {
		s.head.Erasures = []string{s.fingerprintsOf(n, message)[0].inPlace}
		s.head.Withdrawals++
	}
	// A client may have given the title before the message.
	if c.withdrawTitleOf(message) {
		c.tx.Wipe()
	}
	return left
}

// knowsErasures reports whether anything has been erased from the task or its folder.
func (c *Change) knowsErasures() bool {
	if c.marks == nil {
		marks, err := c.task.folder.marks()
		c.tx.Fail(err)
		c.marks = append([]string{}, marks...)
	}
	return len(c.marks) > 0 || c.next.head.Erasures != nil
}

func (c *Change) eraseChapters(trace Trace, erased []int) {
	s := c.next
	for at, chapter := range s.chapters {
		tellsOf := func(number int) bool { return chapter.tellsOf(number, s.Node(number).Size.Human > 0) }
		if trace.isQuotedIn(chapter.Text) || slices.ContainsFunc(erased, tellsOf) {
			s.chapters[at] = chapter.withdrawn()
			c.tx.Encode(store.Chapters, at+1, s.chapters[at])
		}
	}
}

// eraseLayers withdraws those from the first that was made with an erased node in the past. A ledger quotes in too many ways to be edited.
func (c *Change) eraseLayers(trace Trace, erased []int) {
	s := c.next
	from := slices.IndexFunc(s.condensations, func(made Condensation) bool {
		return slices.ContainsFunc(erased, func(number int) bool { return number <= made.Tip || s.IsInherited(number) })
	})
	if pinned := s.firstLayerWith(c.tx, trace.pinned) - 1; pinned >= 0 && (from < 0 || pinned < from) {
		from = pinned
	}
	for number := from + 1; from >= 0 && number <= len(s.condensations); number++ {
		var layer Layer
		c.tx.Decode(store.Layers, number, &layer)
		isTold := func(number int) bool { return s.isToldBy(layer.Opening, number) }
		if slices.ContainsFunc(erased, isTold) || trace.isQuotedIn(layer.Opening.Text) {
			layer.Opening = Narrative{}
		}
		c.tx.Encode(store.Layers, number, layer.withdrawn())
		if made := s.Condensation(number); trace.isQuotedIn(made.Reason + made.Focus) {
			made.Reason, made.Focus = "", ""
			c.tx.Encode(store.Records, number, made)
		}
	}
}

var handleInLine = regexp.MustCompile(`\bm\d+\b`)

// quotes reports whether a drop holds the words of none but some nodes, or names one of them.
func (d Drop) quotes(numbers []int) bool {
	isOther := func(number int) bool { return !slices.Contains(numbers, number) }
	isNamed := func(handle string) bool { return !isOther(HandleNumber(handle, "m")) }
	return (d.Nodes != nil && !slices.ContainsFunc(d.Nodes, isOther)) || (!d.isOfMessage() && slices.ContainsFunc(handleInLine.FindAllString(d.Line, -1), isNamed))
}

// EraseFromProject removes the pins of a project that were made from a traced message, and returns their handles.
// The trace learns their words, which the project's tasks were given.
func (f Folder) EraseFromProject(root string, trace *Trace) (handles []string, err error) {
	err = f.projectFile(root).Update(func(tx *store.Tx) {
		var project Project
		tx.Decode(store.Meta, headKey, &project)
		project.Pins = slices.DeleteFunc(project.Pins, func(pin ProjectPin) bool {
			isErased := slices.Contains(trace.Places, pin.From)
			if isErased {
				handles = append(handles, pin.Handle)
				trace.pinned = append(trace.pinned, strings.FieldsFunc(excerpt.EscapeTags(pin.Note), func(r rune) bool { return r == '\n' })...)
			}
			return isErased
		})
		tx.Wipe()
		tx.Encode(store.Meta, headKey, project)
	})
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return handles, err
}

// scanNumbered is Scan with all that is stored of each message, and with its node's number.
func (s *Snapshot) scanNumbered(ctx context.Context, numbers []int, fn func(int, *chat.Message)) error {
	return s.WithDropped().Scan(ctx, numbers, func(entry condense.Entry) {
		fn(HandleNumber(entry.Handle, "m"), cmp.Or(entry.BeforeHandover, entry.Message))
	})
}
