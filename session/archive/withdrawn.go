package archive

import (
	"slices"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
	"condenser/internal/wire"
)

// A drop changes nothing that is stored. Messages pass through this file as they are read, so that no reader has to know of drops,
// and taking one back brings all of it back. derived.go does the same for what was written from them.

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

// visibleKept returns the kept messages as the model gets them.
func (s *Snapshot) visibleKept() map[int]*chat.Message {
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
