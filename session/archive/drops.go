package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// This file makes drops, and takes them back. withdrawn.go says what they hide.

// DropPrefix starts the handle of a drop, as in "d2".
const DropPrefix = "d"

// Drops lists the drops in force, the oldest first.
func (s *Snapshot) Drops() []Drop { return s.head.Drops }

// PlanDrop works out the drop of a message, or of the line that holds some words in a message, a condensed message or a chapter.
// It may read the whole task, and so runs outside a Change.
func (s *Snapshot) PlanDrop(ctx context.Context, handle, words string) (Drop, error) {
	drop, number := Drop{From: handle}, HandleNumber(handle, "m")
	switch made, chapter := HandleNumber(handle, "c"), HandleNumber(handle, ChapterPrefix); {
	case number > 0 && number <= len(s.nodes):
		drop.Nodes = []int{number}
		return drop, s.findInMessage(&drop, words)
	case made > 0 && made <= len(s.condensations):
		text, err := s.CondensedText(made)
		return drop, errors.Join(err, s.findInRecord(ctx, &drop, text, words))
	case chapter > 0 && chapter <= len(s.chapters):
		return drop, s.findInRecord(ctx, &drop, s.Chapters()[chapter-1].Text, words)
	case HandleNumber(handle, "p") > 0:
		return drop, fmt.Errorf("%s is a pinned note: unpin it instead", handle)
	}
	return drop, s.UnknownHandle(handle, true)
}

func (s *Snapshot) findInMessage(drop *Drop, words string) error {
	number := drop.Nodes[0]
	if s.IsWithdrawn(number) {
		return fmt.Errorf("%s is dropped or erased already", drop.From)
	}
	message, _, err := s.Message(s.head.version(number))
	if err != nil {
		return err
	}
	if words == "" {
		drop.IsHumans = message.Author() == chat.Human
		for _, part := range ownTexts(message) {
			drop.Digests = append(drop.Digests, digestOf(part.Text))
		}
		return nil
	}
	var texts []string
	s.FormatOf(number).Rewrite(message, chat.Rewrite{Text: func(_ chat.Kind, _ chat.Author, text string) string {
		texts = append(texts, text)
		return text
	}})
	// A call is shown with each argument's name before it.
	if _, value, isNamed := strings.Cut(words, ": "); isNamed && message.Has(chat.Call) && !strings.Contains(strings.Join(texts, "\n"), words) {
		words = value
	}
	line, err := excerpt.FindLine(strings.Join(texts, "\n"), words)
	if err != nil {
		return fmt.Errorf("%s: %w", drop.From, err)
	}
	drop.Line, drop.Phrases, drop.IsHumans = line, []string{line}, strings.Contains(message.Said(chat.Human), line)
	return nil
}

// findInRecord also drops what the line quotes from the messages that say it, or a later condensation would quote it in another way.
func (s *Snapshot) findInRecord(ctx context.Context, drop *Drop, text, words string) (err error) {
	if words == "" {
		return fmt.Errorf("only a line of %s can be dropped: give some of its words, or undo the condensation", drop.From)
	}
	if drop.Line, err = excerpt.FindLine(text, words); err != nil {
		return fmt.Errorf("%s: %w", drop.From, err)
	}
	if strings.HasPrefix(drop.Line, "<") && strings.HasSuffix(drop.Line, ">") && !strings.Contains(drop.Line, "</") || strings.HasPrefix(drop.Line, "</") {
		return fmt.Errorf("%s only marks a section of %s: drop the lines in it", drop.Line, drop.From)
	}
	drop.Phrases = excerpt.Quoted(drop.Line)
	return s.Scan(ctx, NumbersBetween(1, len(s.nodes)), func(entry condense.Entry) {
		if text := entry.Plain(); excerpt.WithoutLines(text, drop.Phrases) != text {
			drop.Nodes = append(drop.Nodes, HandleNumber(entry.Handle, "m"))
		}
	})
}

// AddDrop puts a planned drop in force, and returns it with its handle. A message that is dropped whole loses its pin.
func (c *Change) AddDrop(drop Drop) Drop {
	h := &c.next.head
	h.DropCount++
	drop.Handle, drop.Chapters, drop.Additions = DropPrefix+strconv.Itoa(h.DropCount), h.ChapterCount, h.AdditionCount
	c.withdrawTitle(drop.Nodes)
	h.Drops = append(slices.Clip(h.Drops), drop)
	c.noteWithdrawal()
	return drop
}

// RemoveDrops takes back the drop with a handle, or all that were made from the message with it.
func (c *Change) RemoveDrops(handle string) (removed []Drop, err error) {
	var left []Drop
	for _, drop := range c.next.head.Drops {
		if drop.Handle == handle || drop.From == handle {
			removed = append(removed, drop)
		} else {
			left = append(left, drop)
		}
	}
	if removed == nil {
		return nil, fmt.Errorf("nothing is dropped under %q: the task's outline (`condenser show`) lists its drops", handle)
	}
	c.next.head.Drops = left
	c.noteWithdrawal()
	return removed, nil
}

// noteWithdrawal follows a drop, an erasure or a correction. It ends the summary job, which has read the task as it was,
// and renews the context, the title and the pins, which may quote what is gone.
func (c *Change) noteWithdrawal() {
	s := c.next
	s.head.Withdrawals++
	s.head.Lease, s.head.Draft, s.head.Trail.Summary = nil, nil, nil
	s.layerOf, s.shown, s.referents, c.isStale = -1, nil, nil, true
	s.findDropped()
	c.retitle()
	s.head.Pins = slices.DeleteFunc(s.head.Pins, func(pin Pin) bool { return pin.Node != 0 && s.IsWithdrawn(pin.Node) })
	for at, pin := range s.head.Pins {
		if pin.Node != 0 {
			s.head.Pins[at] = s.pinOf(pin.Handle, s.present(c.tx, pin.Node))
		}
	}
}

// leastDistinct is the size, in tokens, from which a message is unlikely to be said twice by chance.
const leastDistinct = 12

// isCopy reports whether a node holds another's message again: as a version, on another branch, or as the agent's compaction kept it.
func (s *Snapshot) isCopy(number, of int) bool {
	n, original := s.Node(number), s.Node(of)
	if s.isVersion(number, of) {
		return true
	}
	if !bytes.Equal(n.Identity, original.Identity) || s.descends(max(number, of), min(number, of)) {
		return false
	}
	isKept := slices.ContainsFunc(s.nodes, func(first Node) bool { return slices.Contains(first.Copies, max(number, of)) })
	isResent := n.Size.Total() >= leastDistinct && s.cameWithBranch(max(number, of), min(number, of))
	return isKept || isResent || bytes.Equal(s.identityOf(n.Parent), s.identityOf(original.Parent))
}

// cameWithBranch reports whether a node came in the first request that left another's branch. What comes later is said anew.
func (s *Snapshot) cameWithBranch(number, left int) bool {
	at := s.Node(number).Parent
	for at > left && !s.Node(at).EndsRequest {
		at = s.Node(at).Parent
	}
	return s.descends(left, at)
}

// isVersion reports whether two nodes hold one message, in the same version or not.
func (s *Snapshot) isVersion(number, of int) bool {
	return cmp.Or(s.Node(number).Revises, number) == cmp.Or(s.Node(of).Revises, of)
}

func (s *Snapshot) descends(number, from int) bool {
	for number > from {
		number = s.Node(number).Parent
	}
	return number == from
}

// identityOf returns a node's identity, or nil for node 0.
func (s *Snapshot) identityOf(number int) []byte {
	if number == 0 {
		return nil
	}
	return s.Node(number).Identity
}
