package archive

import (
	"fmt"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// A drop changes nothing that is stored. Messages, layers, chapters and additions pass through this file as they are read,
// so that no reader has to know of drops, and taking one back brings all of it back.

// What stands in the place of a message, and of a text that was written from it.
const (
	droppedNote   = "[The user dropped this message.]"
	erasedNote    = "[The user erased this message.]"
	withdrawnNote = "[This was written from something that the user has since dropped or erased, and is withdrawn.]"
)

// hiding is what the drops in force hide of one message.
type hiding struct {
	// by holds their handles.
	by      []string
	isWhole bool
	phrases []string
	// digests names texts of a dropped message in whose place this one stands. A client may have joined them to a new turn.
	digests []string
}

// findDropped works out what is hidden of each node, copies included.
func (s *Snapshot) findDropped() {
	s.hidden = nil
	for _, drop := range s.head.Drops {
		if s.hidden == nil {
			s.hidden = map[int]hiding{}
		}
		for number := 1; number <= len(s.nodes); number++ {
			h := s.hidden[number]
			switch {
			case slices.ContainsFunc(drop.Nodes, func(of int) bool { return s.isCopy(number, of) }):
				h.by, h.isWhole = append(h.by, drop.Handle), h.isWhole || drop.Line == ""
			case drop.isOfMessage() && number > drop.Nodes[0] && s.Node(number).Parent == s.Node(drop.Nodes[0]).Parent:
				h.digests = append(h.digests, drop.Digests...)
			default:
				continue
			}
			h.phrases = append(h.phrases, drop.Phrases...)
			s.hidden[number] = h
		}
	}
}

// isOfMessage is false for a line of a condensed message or a chapter.
func (d Drop) isOfMessage() bool { return HandleNumber(d.From, "m") != 0 }

// IsWithdrawn reports whether a node's whole message is dropped or erased.
func (s *Snapshot) IsWithdrawn(number int) bool {
	return s.hidden[number].isWhole || s.Node(number).Erased == ErasedWhole
}

// IsAltered reports whether a node's message may show otherwise than the agent has it.
func (s *Snapshot) IsAltered(number int) bool {
	_, isHidden := s.hidden[number]
	return isHidden || s.Node(number).Erased != ""
}

// WithDropped is the task for its user, whose messages, chapters and condensed messages are read with what was dropped from them.
func (s *Snapshot) WithDropped() *Snapshot {
	whole := *s
	whole.head.Drops, whole.hidden, whole.shown, whole.shownAdditions = nil, nil, s.kept, s.additions
	return &whole
}

// visible is a node's message without what is dropped. A note in its place is nobody's words.
func (s *Snapshot) visible(number int, message *chat.Message) *chat.Message {
	if message == nil || !s.IsAltered(number) {
		return message
	}
	if h, format := s.hidden[number], s.FormatOf(number); h.isWhole {
		message = format.StandIn(message, droppedNote)
	} else {
		var joined []string
		for _, part := range ownTexts(message) {
			if slices.Contains(h.digests, digestOf(part.Text)) {
				joined = append(joined, part.Text)
			}
		}
		message = edited(format, withoutTexts(format, message, joined, droppedNote), func(text string) string { return excerpt.WithoutLines(text, h.phrases) })
	}
	message = s.readerOf(s.Node(number)).Read(message)
	parts := slices.Clone(message.Parts)
	for at, part := range parts {
		if part.Kind == chat.Text && (part.Text == droppedNote || part.Text == erasedNote) {
			parts[at].Kind, parts[at].Author = chat.Other, chat.Host
		}
	}
	return message.WithParts(parts)
}

// edited changes a message's texts. If any changes, the reasoning goes too: it may say the same, and can't be edited.
func edited(format wire.Format, message *chat.Message, edit func(text string) string) *chat.Message {
	changed := format.Rewrite(message, chat.Rewrite{Text: func(_ chat.Kind, _ chat.Author, text string) string { return edit(text) }})
	if changed == message {
		return message
	}
	return format.WithoutReasoning(changed)
}

// withoutTexts puts a note in the place of some of a message's parts.
func withoutTexts(format wire.Format, message *chat.Message, texts []string, note string) *chat.Message {
	return edited(format, message, func(text string) string {
		for _, gone := range texts {
			text = strings.ReplaceAll(text, gone, note)
		}
		return text
	})
}

func holdsAny(text string, pieces []string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(text, piece) })
}

// showKept returns the kept messages as the model gets them.
func (s *Snapshot) showKept() map[int]*chat.Message {
	if s.head.Withdrawals == 0 {
		return s.kept
	}
	shown, lacksReasoning := make(map[int]*chat.Message, len(s.kept)), false
	for _, number := range s.branch {
		message := s.kept[number]
		if message == nil {
			continue
		}
		lacksReasoning = lacksReasoning && !message.BoundsReasoning()
		switch known := s.shown[number]; {
		case message.OnlyReasoning() && s.IsWithdrawn(number):
			lacksReasoning = true
		case known != nil && s.shownFrom[number] == message:
			shown[number] = known
		case lacksReasoning:
			shown[number] = s.reader().Read(s.Format().FreeOfReasoning(s.visible(number, message)))
		default:
			shown[number] = s.visible(number, message)
		}
	}
	return shown
}

// recordPhrases lists what the user has dropped from condensed messages and chapters. It stays out of all of them.
func (s *Snapshot) recordPhrases() (phrases []string) {
	for _, drop := range s.head.Drops {
		if !drop.isOfMessage() {
			phrases = append(append(phrases, drop.Line), drop.Phrases...)
		}
	}
	return phrases
}

// dropsUpTo lists the handles of the drops that bear on a condensation which was made when the history ended in a node.
func (s *Snapshot) dropsUpTo(tip int) (handles []string) {
	for _, drop := range s.head.Drops {
		if !drop.isOfMessage() || slices.Min(drop.Nodes) <= tip || s.IsInherited(drop.Nodes[0]) {
			handles = append(handles, drop.Handle)
		}
	}
	return handles
}

// visibleLayer withdraws a condensation's layer if anything has been dropped that it was made from.
func (s *Snapshot) visibleLayer(number int, layer Layer) Layer {
	if number == 0 {
		return layer
	}
	since := slices.DeleteFunc(s.dropsUpTo(s.Condensation(number).Tip), func(handle string) bool { return slices.Contains(layer.Drops, handle) })
	if len(since) == 0 {
		return layer
	}
	for _, drop := range s.head.Drops {
		if !slices.Contains(since, drop.Handle) {
			continue
		}
		if drop.Line == "" && s.isToldBy(layer.Opening, drop.Nodes[0]) {
			layer.Opening = Narrative{}
		}
		layer.Opening.Text = excerpt.WithoutLines(layer.Opening.Text, append([]string{drop.Line}, drop.Phrases...))
	}
	return layer.withdrawn()
}

// isToldBy reports whether an opening may have been written from a node.
func (s *Snapshot) isToldBy(opening Narrative, number int) bool {
	return !s.Holds(number) || s.Depths()[number] <= opening.Length
}

// withdrawn keeps a layer's cut and opening, and none of its words. It serves until the condensation has been made again.
func (l Layer) withdrawn() Layer {
	l.Layer = condense.Layer{Cut: l.Cut, PartsReasoning: l.PartsReasoning, Text: fmt.Sprintf("%s\n%s\n</%s", chat.CondensedTag, withdrawnNote, chat.CondensedTag[1:])}
	l.Pins, l.Borrowed, l.IsWithdrawn = nil, nil, true
	return l
}

// NeedsRemaking reports whether the condensation in force was made before a drop or an erasure, or before a drop was taken back.
func (s *Snapshot) NeedsRemaking() bool {
	return s.head.Active != 0 && (s.layer.IsWithdrawn || !slices.Equal(s.layer.Drops, s.dropsUpTo(s.Active().Tip)))
}

// tellsOf reports whether a chapter was written from a node. Its writer is also given the human's earlier turns.
func (c Chapter) tellsOf(number int, isHumans bool) bool {
	return number <= c.Last && (number >= c.First || isHumans)
}

func (c Chapter) withdrawn() Chapter {
	return Chapter{First: c.First, Last: c.Last, Kind: Withdrawn, Text: withdrawnNote}
}

// Chapters lists all that were ever written, on any branch. Number n is at index n-1.
func (s *Snapshot) Chapters() []Chapter {
	if s.head.Drops == nil {
		return s.chapters
	}
	chapters, phrases := slices.Clone(s.chapters), s.recordPhrases()
	for at, chapter := range chapters {
		chapters[at].Text = excerpt.WithoutLines(chapter.Text, phrases)
	}
	for _, drop := range s.head.Drops {
		for number, h := range s.hidden {
			for at := 0; at < drop.Chapters && drop.isOfMessage() && slices.Contains(h.by, drop.Handle); at++ {
				if chapters[at].tellsOf(number, drop.IsHumans) {
					chapters[at] = chapters[at].withdrawn()
				}
			}
		}
	}
	return chapters
}

// isMadeFrom reports whether an addition may quote a node, or answers it. The human's words may quote any.
func (a Addition) isMadeFrom(isWanted func(number int) bool) bool {
	return a.WordsFor != 0 || (a.Prompt == "" && a.Node != 0 && isWanted(a.Node)) ||
		slices.ContainsFunc(a.Passages, func(p Passage) bool { return p.Task == "" && p.Node != 0 && isWanted(p.Node) })
}

// visibleAdditions empties those that were made from something that has been dropped since.
func (s *Snapshot) visibleAdditions() []Addition {
	if s.head.Drops == nil {
		return s.additions
	}
	additions := slices.Clone(s.additions)
	for _, drop := range s.head.Drops {
		isDropped := func(number int) bool { return slices.Contains(s.hidden[number].by, drop.Handle) }
		for at, a := range additions[:drop.Additions] {
			if a.isMadeFrom(isDropped) || (drop.Line != "" && strings.Contains(a.Text, drop.Line)) {
				additions[at] = Addition{Place: a.Place}
			}
		}
	}
	return additions
}
