package condense

import (
	"strings"

	"condenser/condense/ledger"
	"condenser/internal/chat"
)

// HumanWords quotes, within a room, what the human said in a past that the agent's own compaction has replaced.
// It leaves out the turns that the agent kept, and is empty if there are no others.
func HumanWords(past []Entry, kept []*chat.Message, room int) string {
	var stillSaid strings.Builder
	for _, message := range kept {
		stillSaid.WriteString(oneLine(Redact(message.Said(chat.Human))) + "\n")
	}
	isKept := func(words string) bool { return strings.Contains("\n"+stillSaid.String(), "\n"+oneLine(words)+"\n") }
	return ledger.Read(past, chat.LeadingSystem(messagesOf(past))).HumanWords(room, isKept)
}
