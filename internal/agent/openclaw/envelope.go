package openclaw

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"condenser/internal/agent/profile"
	"condenser/internal/chat"
)

// What OpenClaw puts before a message.
var (
	// systemLine is an event with its time. It may repeat the message that follows.
	systemLine = profile.Pattern(`^System(?: \(untrusted\))?: \[\d{4}-\d\d-\d\d[^\n]*`)
	// stamp is a time in brackets, after a weekday or the channel and the sender.
	stamp = profile.Pattern(`^\[(?:[A-Z][a-z]{2}|[A-Z][A-Za-z]+ ([^\]\n]{1,80}?)) \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\](?: |$)`)
	// metadataLabel stands above a fenced record.
	metadataLabel = profile.Pattern(`(?i)^[^\n]{0,80}(?:\([^)\n]*(?:untrusted|metadata)[^)\n]*\):|: ⟦[\w:]+⟧)[ \t]*\n` + metadataFence)
	// batchTitle stands above several messages, and batchItem above each of them.
	batchTitle = profile.Pattern(`^\[Queued messages[^\]\n]*\]`)
	batchItem  = profile.Pattern(`(?m)^---\nQueued #\d+(?: \(from ([^\n]*)\))?$`)
)

const metadataFence = "```json\n"

// envelopeEnd returns the length of the envelope that a text starts with.
func envelopeEnd(text string) int {
	end := 0
	for {
		rest := strings.TrimLeft(text[end:], " \r\n")
		length := envelopePiece(rest)
		if length == 0 {
			return end
		}
		end = len(text) - len(rest) + length
	}
}

func envelopePiece(text string) int {
	const longestLabel = 200
	start := text[:min(len(text), longestLabel)]
	switch {
	case strings.HasPrefix(text, "System"):
		return len(systemLine().FindString(text))
	case strings.HasPrefix(text, "["):
		return len(stamp().FindString(start)) + len(batchTitle().FindString(start))
	case strings.HasPrefix(text, "---\nQueued #"):
		if at := batchItem().FindStringIndex(start); at != nil && at[0] == 0 {
			return at[1]
		}
		return 0
	case !strings.Contains(start, metadataFence):
		return 0
	}
	label := len(metadataLabel().FindString(start))
	if label == 0 {
		return 0
	}
	record := strings.Index(text[label:], "\n```")
	if record < 0 {
		return 0
	}
	return label + record + len("\n```")
}

// readEnvelope finds the sender. An event with no metadata after it is news of its own.
func readEnvelope(text string) chat.Notice {
	text = text[:envelopeEnd(text)]
	if text == "" {
		return chat.Notice{}
	}
	notice := chat.Notice{Kind: chat.Passing, Text: text}
	pieces := strings.Split(text, metadataFence)
	if len(pieces) == 1 && strings.HasPrefix(text, "System") {
		notice.Kind = chat.Event
	}
	rest := text
	if match := batchItem().FindStringSubmatch(text); match != nil {
		notice.Sender, rest = match[1], strings.TrimSpace(strings.TrimPrefix(text, match[0]))
	}
	if match := stamp().FindStringSubmatch(rest); match != nil {
		notice.Sender = cmp.Or(match[1], notice.Sender)
	}
	for i, piece := range pieces[1:] {
		record, _, _ := strings.Cut(piece, "\n```")
		fields := []string{"sender.name", "sender.username", "sender_name", "sender"}
		label := pieces[i][strings.LastIndex(strings.TrimSpace(pieces[i]), "\n")+1:]
		if strings.HasPrefix(strings.TrimSpace(label), "Sender") {
			fields = []string{"name", "label", "username", "id"}
		} else if i > 0 {
			continue // a later record is of a message that this one replies to or forwards
		}
		if sender := chat.First(gjson.Parse(record), fields...).Str; sender != "" {
			notice.Sender = sender
		}
	}
	return notice
}

// unbatch splits the messages that came while the agent was busy. Each keeps its own envelope.
// In any other text an envelope counts only at the start, so that a sender can't add one in another's name.
func unbatch(text string) (messages []string) {
	if !strings.HasPrefix(text, "[") || !batchTitle().MatchString(text) {
		return []string{text}
	}
	const mostMessages = 200
	start := 0
	for _, at := range batchItem().FindAllStringIndex(text, mostMessages) {
		messages, start = append(messages, text[start:at[0]]), at[0]
	}
	return append(messages, text[start:])
}
