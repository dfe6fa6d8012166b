package archive

import (
	"maps"
	"slices"
	"strings"

	"condenser/condense"
	"condenser/internal/chat"
	"condenser/internal/wire"
	"condenser/session/archive/internal/store"
)

// Context is what goes up for a history: the layer in force, laid over its messages and mended. Its sizes are our own count.
type Context struct {
	Messages []*chat.Message
	Key      ContextKey
	// Tip is the last node that it stands for.
	Tip int
	// Leading is how many system messages come first. Fixed is their size and the preamble's, and Total the whole request's.
	Leading, Fixed, Total int
	// Instructions is the size of the host's that are carried, or of those that it gave first, and of its volatile messages.
	Instructions int
	// Untouched says that it is the client's own history, whose bytes can then go up as they came.
	// After an undo it is not: what was thought under the condensation is stale.
	Untouched bool
}

// Context returns what goes up for the whole history.
func (s *Snapshot) Context() *Context { return s.context }

// ContextOf returns what would go up for the history's first messages. They must include all that the condensation in force covers.
func (s *Snapshot) ContextOf(length int) *Context {
	return s.show(s.shownLayer(), s.context.Key, length)
}

// ContextUnder is what the context would be with a new layer.
func (s *Snapshot) ContextUnder(layer Layer) *Context {
	return s.show(layer.Layer, ContextKey{Condensation: len(s.condensations) + 1}, len(s.branch))
}

// WithinMarks returns messages with no more cache marks than the preamble leaves room for.
func (s *Snapshot) WithinMarks(messages []*chat.Message) []*chat.Message {
	return s.Format().KeepNewestMarks(messages, wire.MaxCacheMarks-s.head.Preamble.Marks)
}

// HasCondensedMessage reports whether the context holds a message of ours in the place of earlier ones, or for its pins.
func (s *Snapshot) HasCondensedMessage() bool { return s.layer.Text+s.latePins != "" }

// IsServed reports whether the context is on record as the one that the next reply answers.
func (s *Snapshot) IsServed() bool { return s.head.Served != nil && *s.head.Served == s.context.Key }

// NoteServed records the context that the next reply will answer.
func (c *Change) NoteServed(served *Context) { c.next.head.Served = new(served.Key) }

// Count returns an Anchor with our count of the context. The provider's count is yet to be filled in.
func (c *Context) Count() Anchor {
	count := Anchor{Key: c.Key, Tip: c.Tip, Local: c.Total}
	for _, message := range c.Messages {
		for _, part := range message.Parts {
			count.Attached += part.Weight
		}
	}
	return count
}

// Text writes out the context's messages, less the leading system messages.
func (c *Context) Text() string {
	var out strings.Builder
	for _, message := range c.Messages[c.Leading:] {
		out.WriteString("── " + string(message.Author()) + " ──\n" + message.Plain() + "\n\n")
	}
	return out.String()
}

// render reads what the context needs, drops what it no longer does, and builds it.
func (s *Snapshot) render(tx *store.Tx) {
	s.findDropped()
	if s.layerOf != s.head.Active {
		s.layer, s.layerOf, s.builder = s.visibleLayer(s.head.Active, loadLayer(tx, s.head.Active)), s.head.Active, nil
	}
	if s.builder == nil {
		s.builder = &builder{Editor: s.Format()}
	}
	leading, reader := s.Leading(), s.reader()
	kept := make(map[int]*chat.Message, leading+len(s.branch)-s.layer.Cut)
	for _, number := range slices.Concat(s.branch[:leading], s.volatile(), s.branch[max(leading, s.layer.Cut):]) {
		message, isCached := s.kept[number]
		if !isCached {
			message = s.asLastSent(tx, number)
		}
		kept[number] = reader.Read(message)
	}
	s.kept = kept
	shownBefore := s.shown
	s.shown, s.shownFrom, s.shownAdditions = s.visibleKept(), kept, s.visibleAdditions()
	s.latePins = s.latePinsText(tx)
	s.findReferents(tx, shownBefore)
	s.readPinnedPictures(tx)
	beside := slices.Concat(handlesOf(s.latePinList()), s.uncutByPins(), Handles(s.picturesLackedBy(s.layer.Layer)))
	key := ContextKey{s.head.Active, s.head.Preamble.Digest, strings.Join(beside, " "), s.WordsFor(), s.head.Withdrawals}
	s.context = s.show(s.shownLayer(), key, len(s.branch))
}

// shownLayer is the layer in force, with the briefing, the pins made since and its volatile messages as they are now.
func (s *Snapshot) shownLayer() condense.Layer {
	shown := s.layer.Layer
	shown.Text = s.Briefing() + shown.Text + s.latePins
	shown.Carried, shown.Trims = slices.Clone(shown.Carried), maps.Clone(shown.Trims)
	for _, handle := range s.uncutByPins() {
		delete(shown.Trims, handle)
	}
	for handle, place := range shown.Standing {
		if message := s.shown[HandleNumber(handle, "m")]; message != nil && place < len(shown.Carried) {
			shown.Carried[place] = message.Raw
		}
	}
	return shown
}

// show builds the context of the first length messages, under a layer that cuts no earlier than the one in force.
func (s *Snapshot) show(layer condense.Layer, key ContextKey, length int) *Context {
	c := &Context{Key: key, Tip: s.TipAt(length), Leading: min(s.Leading(), length), Instructions: layer.Instructions}
	for _, number := range s.branch[:c.Leading] {
		c.Messages = append(c.Messages, s.shown[number])
	}
	numbers := s.branch[min(max(c.Leading, layer.Cut), length):length]
	entries, stale := make([]condense.Entry, 0, len(numbers)), make([]bool, 0, len(numbers))
	// What was recalled for the first turn has no message of the conversation to follow.
	if a := s.AdditionAt(s.TipAt(c.Leading), key.Condensation, true); a != nil && a.Text != "" && layer.Cut <= c.Leading {
		entries, stale = append(entries, condense.Entry{Message: s.builder.UserText(a.Text)}), append(stale, false)
	}
	lacks, isStripped := s.lackingUnder(layer), false
	for _, number := range numbers {
		message := s.shown[number]
		if message == nil {
			continue
		}
		// A citation counts the documents of the context that it was written in.
		if s.Node(number).Answered.Condensation != key.Condensation {
			message = s.Format().WithoutCitations(message)
		}
		isStale := message.HasSignedThinking() && s.hasStaleThinking(number, key)
		isStripped = isStripped || isStale || message != s.shown[number]
		handle := Handle(number)
		_, isCut := layer.Trims[handle]
		if !isCut {
			message = s.withReferents(number, message, lacks)
		}
		entries = s.withAdditions(append(entries, condense.Entry{Message: message, Handle: handle}), number, isCut, key.Condensation)
		for len(stale) < len(entries) {
			stale = append(stale, isStale)
		}
	}
	for _, number := range s.picturesLackedBy(layer) {
		layer.Carried = append(slices.Clip(layer.Carried), s.pinnedPictures[number].Raw)
	}
	rest := layer.Context(s.builder, entries, func(i int) bool { return stale[i] })
	if layer.Cut <= c.Leading {
		c.Instructions = condense.OpeningInstructions(entries)
	}
	for _, number := range s.volatile() {
		if message := s.shown[number]; message != nil && number > s.TipAt(c.Leading) {
			c.Instructions += message.Tokens()
		}
	}
	c.Fixed = s.head.Preamble.System + s.head.Preamble.Tools + s.head.Hosting.Hidden + chat.Tokens(c.Messages) + s.head.Preamble.loadedBy(rest)
	c.Messages, c.Total = append(c.Messages, rest...), c.Fixed+chat.Tokens(chat.Read(rest))
	c.Untouched = s.head.Active == 0 && s.head.Withdrawals == 0 && s.Briefing()+s.latePins == "" && !s.showsAddition() && (!isStripped || len(s.condensations) == 0)
	return c
}
