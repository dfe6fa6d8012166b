package archive

import (
	"slices"
	"strings"

	"condenser/condense"
	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// This file keeps what is dropped, erased or abandoned out of the title that other tasks are told.

// SharedTitle is the task's title in its project's memory, which has nothing of what was handed over to it. It may be empty.
func (s *Snapshot) SharedTitle() string {
	return s.titleWithin(slices.DeleteFunc(slices.Clone(s.Past()), s.IsInherited))
}

// titleWithin tells of no nodes but some. The task's own title may have been made from any, also by its agent.
func (s *Snapshot) titleWithin(numbers []int) string {
	if len(numbers) == len(s.nodes) {
		return s.head.Summary.Title
	}
	return s.firstRequest(numbers)
}

// firstRequest makes a title of the first words that the human typed in some nodes. It passes over what can't be read.
func (s *Snapshot) firstRequest(numbers []int) (title string) {
	for _, number := range numbers {
		if title == "" && s.Node(number).Size.Human > 0 {
			if message, _, err := s.Message(s.head.version(number)); err == nil {
				title = condense.Title(strings.ReplaceAll(message.Typed(), excerpt.DroppedLine, ""), TitleLength)
			}
		}
	}
	return title
}

// withdrawTitle takes the title away if it comes from the message of one of some nodes.
func (c *Change) withdrawTitle(numbers []int) {
	for _, number := range numbers {
		c.withdrawTitleOf(c.next.WithDropped().present(c.tx, number))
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
	h := &c.next.head
	if h.Summary.Title == "" {
		h.Summary.Title = c.next.firstRequest(c.next.Past())
	}
	h.WithdrawnTitles = slices.DeleteFunc(slices.Clone(h.WithdrawnTitles), func(digest string) bool { return digest == digestOf(h.Summary.Title) })
}

// refuseWithdrawnTitle undoes a change to a title that was taken away.
func (c *Change) refuseWithdrawnTitle() {
	if h := &c.next.head; len(h.WithdrawnTitles) > 0 && slices.Contains(h.WithdrawnTitles, digestOf(h.Summary.Title)) {
		h.Summary.Title = c.task.last.head.Summary.Title
	}
}
