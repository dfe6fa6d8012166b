package archive

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"condenser/condense"
	"condenser/condense/ledger"
	"condenser/internal/chat"
	"condenser/internal/tokens"
	"condenser/session/archive/internal/store"
)

// AllPins lists the pins of every branch.
func (s *Snapshot) AllPins() []Pin { return s.head.Pins }

// Pins lists the pins that hold on the current branch, which includes what the agent's own compaction took off it.
func (s *Snapshot) Pins() []Pin {
	if len(s.head.Pins) == 0 {
		return nil
	}
	inPast := s.InPast()
	return slices.DeleteFunc(slices.Clone(s.head.Pins), func(pin Pin) bool {
		number := max(pin.Node, pin.PastedIn)
		return number != 0 && !inPast(number)
	})
}

// PinHandles lists the handles of the Pins.
func (s *Snapshot) PinHandles() []string { return handlesOf(s.Pins()) }

// IsPinned reports whether a node is pinned.
func (s *Snapshot) IsPinned(number int) bool {
	return slices.ContainsFunc(s.head.Pins, func(pin Pin) bool { return pin.Node == number })
}

// LatePins is the text of the pins that the condensation in force lacks.
func (s *Snapshot) LatePins() string { return s.latePins }

func handlesOf(pins []Pin) (handles []string) {
	for _, pin := range pins {
		handles = append(handles, pin.Handle)
	}
	return handles
}

// uncutByPins names the messages that the condensation in force shortened, and that have been pinned since.
// They are sent whole in their place, unless the agent holds the context itself.
func (s *Snapshot) uncutByPins() (handles []string) {
	for _, pin := range s.head.Pins {
		if s.WasCutBefore(pin) && !s.IsHosted() {
			handles = append(handles, pin.Handle)
		}
	}
	return handles
}

// WasCutBefore reports whether the condensation in force shortened a message before it was pinned.
func (s *Snapshot) WasCutBefore(pin Pin) bool {
	return s.layer.Trims[pin.Handle] != nil && !slices.Contains(s.layer.Pins, pin.Handle)
}

// isCut reports whether the context has a node shortened.
func (s *Snapshot) isCut(number int) bool {
	return s.layer.Trims[Handle(number)] != nil && !slices.Contains(s.uncutByPins(), Handle(number))
}

// latePinList returns the pins that the context would lack: made after the condensation in force, or compacted away by the agent.
func (s *Snapshot) latePinList() []Pin {
	return slices.DeleteFunc(s.Pins(), func(pin Pin) bool {
		switch {
		case slices.Contains(s.layer.Pins, pin.Handle):
			return true
		case slices.Contains(s.LastHandover().Pins, pin.Handle) && !s.isCondensedSinceHandover():
			return true
		case pin.Note != "":
			return s.head.Active == 0 && s.LastCompaction() == 0
		case !s.Holds(pin.Node):
			return s.head.Active == 0 && s.hasCopyFrom(0, pin.Node)
		}
		return !s.Lacks(pin.Node)
	})
}

func (s *Snapshot) latePinsText(tx *store.Tx) (text string) {
	for _, pin := range s.latePinList() {
		if text == "" && s.head.Active == 0 {
			text = "The user pinned the following earlier in this task."
		}
		if pin.Note != "" {
			text += "\n" + ledger.PinnedNote(pin.Handle, chat.Human, pin.Note)
			continue
		}
		message := s.present(tx, pin.Node)
		if cut, err := s.Format().Restore(s.layer.Trims[pin.Handle]); err == nil && s.IsHosted() {
			text += "\nYou have " + pin.Handle + " with a stretch cut out. The user has pinned it, and this is that stretch:"
			message = cutFrom(message, cut)
		}
		text += "\n" + ledger.PinnedMessage(ledger.Message{Message: message, Handle: pin.Handle}, s.IsHosted())
	}
	return text
}

// cutFrom is what a cut copy lacks of a message: the lines between the start and the end that the two share.
func cutFrom(whole, cut *chat.Message) *chat.Message {
	if len(whole.Parts) != len(cut.Parts) {
		return whole
	}
	rest := &chat.Message{Role: whole.Role}
	for at, part := range whole.Parts {
		// Redacting comes first: a key that has been cut in two is no longer recognised.
		lines, shown := slices.Collect(strings.Lines(condense.Redact(part.Text))), slices.Collect(strings.Lines(condense.Redact(cut.Parts[at].Text)))
		for len(lines) > 0 && len(shown) > 0 && lines[0] == shown[0] {
			lines, shown = lines[1:], shown[1:]
		}
		for len(lines) > 0 && len(shown) > 0 && lines[len(lines)-1] == shown[len(shown)-1] {
			lines, shown = lines[:len(lines)-1], shown[:len(shown)-1]
		}
		if part.Text = strings.Join(lines, ""); part.Text != "" || part.Kind == chat.Picture {
			rest.Parts = append(rest.Parts, part)
		}
	}
	return rest
}

// hasCopyFrom reports whether the history, from an index on, has a node's message.
func (s *Snapshot) hasCopyFrom(from, of int) bool {
	return slices.ContainsFunc(s.branch[from:], func(number int) bool { return bytes.Equal(s.Node(number).Identity, s.Node(of).Identity) })
}

// readPinnedPictures makes the messages that show the pins' pictures, unless the agent takes only text from us.
func (s *Snapshot) readPinnedPictures(tx *store.Tx) {
	s.pinnedPictures = map[int]*chat.Message{}
	for _, pin := range s.Pins() {
		if pin.Node == 0 || s.IsHosted() || s.PresentNode(pin.Node).Size.Pictures == 0 {
			continue
		}
		s.pinnedPictures[pin.Node] = s.builder.once(picturesKey(s.head.version(pin.Node)), func() *chat.Message {
			return condense.PinnedPictures(s.Format(), condense.Entry{Message: s.present(tx, pin.Node), Handle: pin.Handle})
		})
	}
}

// picturesLackedBy lists the pinned nodes whose pictures the context under a layer would lack.
func (s *Snapshot) picturesLackedBy(layer condense.Layer) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.pinnedPictures)), func(number int) bool {
		_, isCut := layer.Trims[Handle(number)]
		return s.pinnedPictures[number] == nil || (!isCut && s.hasCopyFrom(layer.Cut, number))
	})
}

// PinNote pins a text that is no message.
func (c *Change) PinNote(note string) {
	c.next.head.NoteCount++
	c.addPin(Pin{Handle: "p" + strconv.Itoa(c.next.head.NoteCount), Note: note, Preview: pinPreview(note), Tokens: tokens.Count(note), Redacted: condense.Redact(note) != note})
}

// pinPasted pins anew what was pinned in a handoff that the human has pasted.
func (c *Change) pinPasted(number int, message *chat.Message) {
	for _, note := range ledger.PastedPins(message.Typed()) {
		if !slices.ContainsFunc(c.next.Pins(), func(pin Pin) bool { return pin.Note == note }) {
			c.PinNote(note)
			c.next.head.Pins[len(c.next.head.Pins)-1].PastedIn = number
		}
	}
}

// PinMessage pins a message of the task's past, unless it is pinned already.
func (c *Change) PinMessage(handle string) error {
	s, number := c.next, HandleNumber(handle, "m")
	if !s.InPast()(number) {
		return s.UnknownHandle(handle, false)
	}
	if s.IsWithdrawn(number) {
		return fmt.Errorf("%s is dropped or erased, so it can't be pinned: a drop can be taken back", handle)
	}
	if !s.IsPinned(number) {
		c.addPin(s.pinOf(handle, s.present(c.tx, number)))
	}
	return nil
}

func (s *Snapshot) pinOf(handle string, message *chat.Message) Pin {
	text := message.Plain()
	pin := Pin{Handle: handle, Node: HandleNumber(handle, "m"), Preview: pinPreview(text), Tokens: tokens.Count(text), Pictures: len(message.Images())}
	pin.Redacted = condense.Redact(text) != text
	if !s.IsHosted() {
		pin.Tokens += message.Size().Pictures
	}
	return pin
}

func pinPreview(text string) string { return condense.Abridge(condense.Redact(text), PreviewLength) }

func (c *Change) addPin(pin Pin) {
	c.next.head.Pins, c.isStale = append(c.next.head.Pins, pin), true
}

// Unpin removes a pin.
func (c *Change) Unpin(handle string) error {
	h := &c.next.head
	at := slices.Index(handlesOf(h.Pins), handle)
	if at < 0 {
		return fmt.Errorf("%q is not pinned: the task's status lists its pins", handle)
	}
	h.Pins, c.isStale = slices.Delete(h.Pins, at, at+1), true
	return nil
}
