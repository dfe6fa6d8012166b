package archive

import (
	"slices"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// This file keeps what is dropped or erased out of a task's title, which other tasks are told.

// withdrawTitle takes the title away if it comes from the message of one of some nodes.
func (c *Change) withdrawTitle(numbers []int) {
	for _, number := range numbers {
		message, err := c.next.WithDropped().present(c.tx, number)
		if c.fail(err); err == nil {
			c.withdrawTitleOf(message)
		}
	}
}

// withdrawTitleOf takes the title away if it comes from a message, and reports whether it did. A client can't give it again.
func (c *Change) withdrawTitleOf(message *chat.Message) bool {
	h, title := &c.next.head, c.next.head.Summary.Title
	isEcho := title != "" && (title == condense.Title(message.Typed(), TitleLength) || excerpt.Echoes(title, message.Plain()))
	if isEcho {
		h.WithdrawnTitles, h.Summary.Title = append(slices.Clip(h.WithdrawnTitles), digestOf(title)), ""
	}
	return isEcho
}

// retitle gives a task that has no title the first words of the human's that are left.
func (c *Change) retitle() {
	s, h := c.next, &c.next.head
	for _, number := range s.Past() {
		if h.Summary.Title == "" && s.Node(number).Size.Human > 0 {
			message, err := s.present(c.tx, number)
			if c.fail(err); err == nil {
				h.Summary.Title = condense.Title(message.Typed(), TitleLength)
			}
		}
	}
	h.WithdrawnTitles = slices.DeleteFunc(slices.Clone(h.WithdrawnTitles), func(digest string) bool { return digest == digestOf(h.Summary.Title) })
}

// refuseWithdrawnTitle undoes a change to a title that was taken away.
func (c *Change) refuseWithdrawnTitle() {
	if h := &c.next.head; len(h.WithdrawnTitles) > 0 && slices.Contains(h.WithdrawnTitles, digestOf(h.Summary.Title)) {
		h.Summary.Title = c.task.last.head.Summary.Title
	}
}
