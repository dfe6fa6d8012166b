package ledger

import (
	"cmp"
	"fmt"
	"strings"

	"condenser/condense/excerpt"
	"condenser/internal/chat"
)

// PinnedNote words a note as it stands in a condensed message.
func PinnedNote(handle string, author chat.Author, note string) string {
	return pinBlock(handle, cmp.Or(author, chat.Human), note)
}

// PinnedMessage does the same for a message. Each author's words stand apart, so that none borrows another's authority.
// isTextOnly says that its pictures can't go with it.
func PinnedMessage(message Message, isTextOnly bool) string {
	var blocks []string
	for parts := message.Parts; len(parts) > 0; {
		count := 1
		for count < len(parts) && parts[count].Author == parts[0].Author {
			count++
		}
		run := &chat.Message{}
		for _, part := range parts[:count] {
			if part.Kind != chat.Reasoning {
				run.Parts = append(run.Parts, part)
			}
		}
		if text := run.Plain(); text != "" {
			blocks = append(blocks, pinBlock(message.Handle, parts[0].Author, text))
		}
		parts = parts[count:]
	}
	if isTextOnly && message.Has(chat.Picture) {
		blocks = append(blocks, "The pictures of "+message.Handle+" are pinned too, but this record can hold only text. To see them, read "+message.Handle+" with condenser_read.")
	}
	return strings.Join(blocks, "\n")
}

func pinBlock(handle string, author chat.Author, text string) string {
	return fmt.Sprintf("<%s handle=%q author=%q>\n%s\n</%[1]s>", excerpt.TagPinned, handle, author, excerpt.EscapeTags(excerpt.Redact(text)))
}
