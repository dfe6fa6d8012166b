package condense

import (
	"fmt"
	"slices"

	"condenser/condense/ledger"
	"condenser/internal/chat"
)

// pinnedMessages returns the indexes of the pinned messages. A pin on another branch has none.
func pinnedMessages(request Request) map[int]bool {
	handles := map[string]bool{}
	for _, pin := range request.Pins {
		handles[pin.Handle] = pin.Note == ""
	}
	pinned := map[int]bool{}
	for at, entry := range request.History {
		if handles[entry.Handle] {
			pinned[at] = true
		}
	}
	return pinned
}

// pins words the notes, and the pinned messages before a cut. Later ones stay in the tail, untrimmed.
func (p *planner) pins(cut int) []string {
	var texts []string
	for _, pin := range p.Pins {
		if pin.Note != "" {
			texts = append(texts, ledger.PinnedNote(pin.Handle, pin.Author, pin.Note))
		}
	}
	for at := p.start; at < cut; at++ {
		if p.pinned[at] {
			if text := ledger.PinnedMessage(p.History[at], p.TextOnly); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// tooSmall says why not even the least message fits.
func (p *planner) tooSmall(least int) error {
	if len(p.pins(len(p.History))) > 0 {
		return fmt.Errorf("%w: they take %d tokens and the window leaves %d; unpin some, or pin a shorter note", ErrPinsTooLarge, least, p.Ceiling)
	}
	return fmt.Errorf("%w: the window leaves %d tokens; use a larger one, or a shorter system prompt and fewer tools", ErrNoRoom, p.Ceiling)
}

// PinnedPictures makes the message that shows a pinned one's pictures while that is folded. It is nil if there are none.
func PinnedPictures(format chat.Editor, entry Entry) *chat.Message {
	images := entry.Images()
	if entry.BeforeHandover != nil {
		// A link may mean nothing to another provider.
		images = slices.DeleteFunc(images, func(image chat.Image) bool { return image.Data == "" })
	}
	if len(images) == 0 {
		return nil
	}
	return format.UserImages(fmt.Sprintf("[pinned: the pictures of %s, a message from the %s]", entry.Handle, entry.Author()), images)
}

// picturesSize is what the PinnedPictures of the messages before a cut take. They are no part of a layer: the archive adds them to each context.
func (p *planner) picturesSize(cut int) (size int) {
	// labelled holds the label, and a reply that mending may put after it.
	const labelled = 40
	for _, at := range keysBefore(cut, p.pinned) {
		if pictures := p.History[at].Size().Pictures; pictures > 0 && !p.TextOnly {
			size += pictures + labelled
		}
	}
	return size
}
